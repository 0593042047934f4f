// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/checks/nic/port_entries.h"

static bool is_unmet(const struct layout *layout, const struct port_rule *rule)
{
	return layout_ports_fitting(layout, rule) < MAX(rule->count, 1);
}

/* An entry for a whole model may be meant for other nodes, unless it counts its ports. */
static bool demands_its_port(const struct port_rule *rule)
{
	bool names_one = port_rule_names_a_card(rule) || rule->count != UNSET;
	bool is_judged =
		rule->role != ROLE_UNUSED && (rule->rate != UNSET || rule->link_type != UNSET);

	return rule->role == ROLE_RAIL || (names_one && is_judged);
}

const struct port_rule *first_unmet_demand(const struct layout *layout)
{
	for_each_entry(rule, layout->policy->ports, layout->policy->port_count)
		if (demands_its_port(rule) && is_unmet(layout, rule))
			return rule;
	return NULL;
}

static struct str place_text(const struct port_rule *rule)
{
	struct str place = { "" };

	if (rule->address != UNSET)
		place = address_text(rule->address);
	if (rule->slot[0])
		str_join(&place, ", ", "slot %s", rule->slot);
	if (rule->model[0])
		str_join(&place, ", ", "model %s", rule->model);
	if (rule->function != UNSET)
		str_join(&place, ", ", "function %d", rule->function);
	text_clean(place.s);
	return place;
}

void note_unmet_entry(struct judge *judge, enum status status, const struct port_rule *rule)
{
	int found = layout_ports_fitting(judge->layout, rule);
	struct str place = place_text(rule);
	struct finding *finding;

	if (found) {
		finding = note(judge, status, NULL,
			       "the policy counts %d ports (%s), and the node has %d", rule->count,
			       place.s, found);
		contrast(finding, str_format("%d", found), str_format("%d", rule->count));
	} else {
		finding = note(judge, status, NULL,
			       "the policy names a port (%s), and no RDMA NIC fits", place.s);
		contrast(finding, str_format("none"), place);
	}
	advise(finding, "Compare the entry with `railhead topo`. If the card has vanished, "
			"power-cycle the node, then reseat or replace it.");
	finding->may_be_normal = status == STATUS_WARN;
	if (status == STATUS_WARN)
		advise(finding, "An entry protects only the cards that it matches. Correct it, or "
				"move it to a profile for the nodes that have the card.");
}

/* A port that the entry fits, where the entry holds for none and so cannot give its role. */
static const struct fabric_port *port_denied_role(const struct layout *layout,
						  const struct port_rule *rule)
{
	const struct fabric_port *denied = NULL;

	for_each_nic(port, layout) {
		if (port->rule == rule)
			return NULL;
		if (rule->role != UNSET && (int)port->role != rule->role &&
		    port_rule_fits(rule, port->function))
			denied = port;
	}
	return denied;
}

static void note_if_overridden(struct judge *judge, const struct port_rule *rule)
{
	const struct fabric_port *port = port_denied_role(judge->layout, rule);
	struct finding *finding;

	/* An entry for a whole model may follow the exceptions to it. */
	if (!port || !port_rule_names_a_card(rule))
		return;
	finding = note(judge, STATUS_WARN, port->function,
		       "does not get the role %s, as an earlier entry under `ports` fits it",
		       role_names[rule->role]);
	finding->may_be_normal = true;
	contrast(finding, str_format("%s", role_names[port->role]),
		 str_format("%s", role_names[rule->role]));
	advise(finding, "A port follows the first entry that matches it. Move this port's entry to "
			"the top.");
}

void note_idle_entries(struct judge *judge)
{
	/* A job's topology leaves out the other cards, and an unidentified one may be the card. */
	if (judge->node->host.origin.value == ORIGIN_NCCL || judge->node->host.unidentified.value)
		return;
	for_each_entry(rule, judge->policy->ports, judge->policy->port_count)
		if (!demands_its_port(rule) && is_unmet(judge->layout, rule))
			note_unmet_entry(judge, STATUS_WARN, rule);
		else
			note_if_overridden(judge, rule);
}
