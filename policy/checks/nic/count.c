// SPDX-License-Identifier: GPL-2.0-or-later
/* Missing rails, and where their cards may have gone. */
#include "policy/findings/check.h"
#include "probes/facts/makers.h"
#include "probes/facts/models.h"

#define MOST_NAMED 2

/* The empty slots, wide enough for a rail, under the nearest switch that has any. */
static struct str empty_slots_beside(const struct node *node, const struct function *gpu)
{
	struct str slots = { "" };

	for (const struct function *above = function_parent(gpu); above && !slots.s[0];
	     above = function_parent(above))
		for_each_function(bridge, node)
			if (is_vacant(bridge) && known(bridge->slot) && is_below(bridge, above))
				str_join(&slots, " or ", "%.32s", bridge->slot.value);
	return slots;
}

/* Another GPU's second rail may be this one's first. */
static bool is_spare(const struct layout *layout, const struct fabric_port *port)
{
	for_each_pair(pair, layout)
		if (pair->rail == port && pair->gpu && pair->gpu->rails > layout->usual_rails)
			return true;
	return false;
}

static bool is_built_like_a_rail(const struct layout *layout, const struct function *card)
{
	for_each_rail(rail, layout)
		if (rail->function->subsystem.value == card->subsystem.value &&
		    !node_find(layout->node, address_card(rail->function->address) + 1) ==
			    !node_find(layout->node, card->address + 1))
			return true;
	return false;
}

static bool is_on_a_rails_card(const struct layout *layout, const struct fabric_port *port)
{
	for_each_rail(rail, layout)
		if (address_card(rail->function->address) == address_card(port->function->address))
			return true;
	return false;
}

static struct str misplaced_cards(const struct layout *layout)
{
	struct str cards = { "" };
	int named = 0;

	for_each_nic(port, layout)
		if (((port->stray && !is_on_a_rails_card(layout, port)) ||
		     is_spare(layout, port)) &&
		    address_function(port->function->address) == 0 &&
		    is_built_like_a_rail(layout, port->function) && named++ < MOST_NAMED)
			str_join(&cards, " or ", "%s", device_name(layout, port->function).s);
	return cards;
}

static void name_other_card(const struct layout *layout, const struct gpu *gpu,
			    struct finding *finding)
{
	for_each_nic(port, layout) {
		if (port->role == ROLE_OTHER &&
		    distance_between(gpu->function, port->dma) <= DISTANCE_PXB) {
			advise(finding,
			       "%s is beside the GPU, but is not the same kind of card as the "
			       "rails.",
			       device_name(layout, port->function).s);
			return;
		}
	}
}

static void advise_on_lack(const struct layout *layout, const struct gpu *gpu,
			   struct finding *finding)
{
	struct str slots = empty_slots_beside(layout->node, gpu->function),
		   cards = misplaced_cards(layout);

	if (cards.s[0] && slots.s[0])
		advise(finding,
		       "%s may be in the wrong slot: move it to the empty slot %s, beside the GPU.",
		       cards.s, slots.s);
	else if (cards.s[0])
		advise(finding, "%s may be in the wrong slot: move it to the GPU's switch.",
		       cards.s);
	else if (slots.s[0])
		advise(finding,
		       "Slot %s, beside the GPU, looks empty. Power-cycle the node; then reseat, "
		       "replace or fit the card.",
		       slots.s);
	else
		advise(finding, "Power-cycle the node; if the card does not come back, reseat or "
				"replace it.");
	if (!cards.s[0] && !slots.s[0])
		name_other_card(layout, gpu, finding);
	advise(finding, "If the node is built this way, say so with `rails.count` or `ports` in "
			"the policy.");
}

/* GPUs that share a card lose it together, which is one fault. */
static bool shares_lack(const struct layout *layout, const struct gpu *a, const struct gpu *b)
{
	return layout->rail_count < layout->gpu_count * layout->usual_rails &&
	       gpu_lacks_rail(layout, b) && layout->pair_count > layout->rail_count &&
	       distance_between(a->function, b->function) <=
		       (layout->switched ? DISTANCE_PXB : DISTANCE_NODE);
}

static void note_lack(struct judge *judge, const struct gpu *gpu)
{
	const struct layout *layout = judge->layout;
	struct str others = { "" };
	struct finding *finding;

	for_each_gpu(other, layout) {
		if (other < gpu && shares_lack(layout, gpu, other))
			return;
		if (other > gpu && shares_lack(layout, gpu, other))
			str_join(&others, ", ", "%s", device_label(layout, other->function).s);
	}
	if (gpu->rails)
		finding = note(judge, STATUS_FAIL, gpu->function,
			       "has %d of the %d rails that most GPUs here have", gpu->rails,
			       layout->usual_rails);
	else
		finding = note(judge, STATUS_FAIL, gpu->function,
			       "lacks the rail that most GPUs here have%s%s",
			       others.s[0] ? "; so does " : "", others.s);
	contrast(finding, str_format("%d", gpu->rails), str_format("%d", layout->usual_rails));
	advise_on_lack(layout, gpu, finding);
	finding->is_local = true;
}

/* An Ethernet card that was passed over for want of an RDMA device. */
static void name_plain_card(const struct layout *layout, struct finding *finding)
{
	for_each_nic(port, layout) {
		const struct function *card = port->function;

		if (port->role == ROLE_OTHER && nic_is_often_plain(card) &&
		    absent(card->nic.rdma)) {
			advise(finding, "If %s is meant to be a rail, run `modprobe %s`.",
			       device_name(layout, card).s, nic_drivers_of(card).rdma);
			return;
		}
	}
}

static void note_widespread_lack(struct judge *judge, size_t lacking)
{
	const struct layout *layout = judge->layout;
	struct finding *finding;

	if (layout->rail_count)
		finding = note(judge, STATUS_WARN, NULL, "%zu of %zu GPUs have %s", lacking,
			       layout->gpu_count,
			       layout->usual_rails > 1 ? "fewer rails than the others"
						       : "no rail of their own");
	else
		finding = note(judge, STATUS_WARN, NULL, "found no RDMA NIC that could be a rail");
	contrast(finding, str_format("%zu", layout->rail_count),
		 str_format("%zu", MAX(layout->gpu_count, 1) * MAX(layout->usual_rails, 1)));
	name_plain_card(layout, finding);
	advise(finding,
	       "If the node is built this way, say `rails = { count = %zu; };` in the policy. "
	       "Otherwise cards are missing or in the wrong slots.",
	       layout->rail_count);
}

static void note_below_policy(struct judge *judge, size_t lacking)
{
	const struct layout *layout = judge->layout;
	int wanted = judge->policy->rail_count;
	struct finding *finding =
		note(judge, STATUS_FAIL, NULL, "found %zu rail%s, and the policy wants %d",
		     layout->rail_count, plural(layout->rail_count), wanted);

	contrast(finding, str_format("%zu", layout->rail_count), str_format("%d", wanted));
	for_each_gpu(gpu, layout) {
		if (lacking < layout->gpu_count && gpu_lacks_rail(layout, gpu)) {
			advise(finding, "%s is the first without its rail.",
			       device_name(layout, gpu->function).s);
			advise_on_lack(layout, gpu, finding);
			return;
		}
	}
	name_plain_card(layout, finding);
	advise(finding, "Compare `railhead topo` with a good node; power-cycle, then reseat or "
			"replace the missing card.");
}

static const char *sign_of_rails(const struct layout *layout)
{
	if (!layout->gpu_count)
		return "the policy has settings for RDMA ports";
	if (rails_are_built_in(layout))
		return "this kind of machine is built with them";
	return "every GPU has an empty slot for one";
}

static void note_all_lost(struct judge *judge)
{
	const struct layout *layout = judge->layout;
	struct finding *finding =
		note(judge, STATUS_FAIL, NULL, "found no rail, though %s", sign_of_rails(layout));

	finding->is_local = rails_are_built_in(layout);
	contrast(finding, str_format("0"), str_format("%zu", MAX(layout->gpu_count, 1)));
	advise(finding,
	       "If the node has none by design, say `rails = { count = 0; };` in the policy.");
	if (layout->port_count)
		advise(finding, "If one of its other cards carries GPU traffic, give that the role "
				"\"rail\" under `ports`.");
	advise(finding, "Otherwise power-cycle the node and read the BMC's log; then reseat or "
			"replace the cards.");
}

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

static const struct port_rule *first_unmet_demand(const struct layout *layout)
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

static void note_unmet_entry(struct judge *judge, enum status status, const struct port_rule *rule)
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

static void note_idle_entries(struct judge *judge)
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

static bool card_may_be_off(const struct layout *layout)
{
	return layout->platform->traits & PLATFORM_SPLIT_CARD && !layout->port_count &&
	       layout->policy->rail_count != 0;
}

static void note_card_off(struct judge *judge)
{
	int wanted = judge->policy->rail_count;
	struct finding *finding = note(
		judge, wanted > 0 || first_unmet_demand(judge->layout) ? STATUS_FAIL : STATUS_WARN,
		NULL,
		"found no RDMA NIC: this machine turns its ConnectX off while no cable is plugged "
		"in");

	contrast(finding, str_format("0"), str_format("%d", wanted > 0 ? wanted : 2));
	advise(finding, "Plug in the cable, and see that its other end is on. To keep the card on, "
			"remove /etc/nvidia/cx7-hotplug-enabled and reboot. If the node runs "
			"alone, say `rails = { count = 0; };` in the policy.");
}

static void note_lost_half(struct judge *judge)
{
	const struct layout *layout = judge->layout;
	struct finding *finding =
		note(judge, STATUS_FAIL, NULL, "found only one of the two halves of the card: %s",
		     device_name(layout, layout->ports[0].function).s);

	finding->is_local = true;
	contrast(finding, str_format("1 half"), str_format("2 halves"));
	advise(finding, "Each half carries half of a port's rate. Power-cycle the node with the "
			"cable plugged in.");
}

static void judge_rail_count(struct judge *judge)
{
	const struct layout *layout = judge->layout;
	int64_t unidentified = judge->node->host.unidentified.value;
	size_t lacking = gpus_lacking_rails(layout);

	if (!layout->gpu_count && judge->policy->gpu_count != 0) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL,
			  "the node has no GPUs, so railhead cannot tell which NICs are rails");
	} else if (unidentified && (lacking || rails_fall_short(layout))) {
		note_unidentified(judge,
				  str_format("found only %zu rails, and ", layout->rail_count).s);
	} else if (card_may_be_off(layout)) {
		note_card_off(judge);
	} else if (half_is_lost(layout)) {
		note_lost_half(judge);
	} else if (few_gpus_lack_rails(layout)) {
		for_each_gpu(gpu, layout)
			if (gpu_lacks_rail(layout, gpu))
				note_lack(judge, gpu);
	} else if (first_unmet_demand(layout)) {
		note_unmet_entry(judge, STATUS_FAIL, first_unmet_demand(layout));
	} else if (rails_below_policy(layout)) {
		note_below_policy(judge, lacking);
	} else if (all_rails_are_lost(layout)) {
		note_all_lost(judge);
	} else if ((lacking || !layout->rail_count) && judge->policy->rail_count == UNSET) {
		note_widespread_lack(judge, lacking);
	} else {
		note(judge, STATUS_PASS, NULL, "found %zu rail%s", layout->rail_count,
		     plural(layout->rail_count));
	}
}

static void judge_nic_count(struct judge *judge)
{
	judge_rail_count(judge);
	if (!card_may_be_off(judge->layout))
		note_idle_entries(judge);
}

const struct check check_nic_count = {
	.id = CHECK_nic_count,
	.judge_node = judge_nic_count,
	.can_fail = true,
	.is_hardware = true,
	.rests_on_pairs = true,
	.settles = true,
	.step = IN_STEP(STEP_PORTS),
	.finds = "Fails if a rail is missing: the node has fewer than the policy asks for, or one "
		 "GPU lacks the rail that most other GPUs have. Fails if there is no rail at all, "
		 "although the platform, empty slots or the policy show that there should be "
		 "some. Also fails if a port that the policy requires is missing. Warns if half "
		 "or more of the GPUs have no rail. Warns of any other entry under `ports` that "
		 "matches no port, or that an earlier entry overrides.",
	.reads = "The PCIe tree, which shows which card sits beside which GPU.",
	.matters = "A GPU without its own card sends through a neighbour's, and the whole job "
		   "slows down to that pace.",
	.mend = "Reseat or replace the missing card, or move it to the slot that the finding "
		"names. If the node is built this way, set `rails.count`.",
};
