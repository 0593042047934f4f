// SPDX-License-Identifier: GPL-2.0-or-later
/* Each planned cable against what its host reports. Only a neighbour that is seen can be wrong. */
#include "agent/fleet/host_names.h"
#include "agent/fleet/plan/switches.h"
#include "agent/fleet/steps.h"
#include "agent/report/parts.h"

#define DIGITS "0123456789"
#define NO_SUCH_RAIL "the node has no such rail"

struct matching {
	struct fleet *fleet;
	struct plan *plan;
	struct host_index hosts;
	struct switch_index switches;
	const struct planned_cable *beyond; /* the first whose rail is one past its host's last */
	bool has_rail_zero;
	size_t on_hosts, on_rails, seen, on_known_switches;
};

static void matching_free(struct matching *matching)
{
	host_index_free(&matching->hosts);
	switch_index_free(&matching->switches);
}

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, DIGITS)];
}

/* A spreadsheet may write 7 as 7.0, 7,0 or 7E+00. */
static const char *without_decimals(struct fleet *fleet, const char *text)
{
	struct str plain = str_format("%s", text);
	char *comma = strchr(plain.s, ','), *end;
	double value;

	if (!*text || is_number(text) || text[strspn(text, DIGITS ".,E+")])
		return text;
	if (comma)
		*comma = '.';
	value = strtod(plain.s, &end);
	if (*end || value > NUMBER_MAX || value != (int)value)
		return text;
	return fleet_keep(fleet, "%d", (int)value);
}

/* Of "3" under the heading "rail", or of "rail 3" under any; else UNSET. */
static int rail_number_in(const struct plan *plan, const char *text)
{
	if (plan->numbering == NUMBERS_ARE_RAILS && is_number(text))
		return rail_name_parse(str_format("rail %s", text).s);
	return rail_name_parse(text);
}

static bool is_called(const char *name, const char *text)
{
	return name && strcasecmp(name, text) == 0;
}

static struct rail *find_rail(const struct plan *plan, const struct member *member,
			      const char *text)
{
	/* "mlx5_0/1" and "mlx5_0:1" add the device's only port. */
	struct str device = str_format("%.*s", (int)strcspn(text, "/:"), text);
	int number = rail_number_in(plan, text);
	pci_address address = UNSET;

	if (number != UNSET)
		return (struct rail *)member_rail(member, number);
	if (plan->numbering == NUMBERS_ARE_HCAS && is_number(text))
		device = str_format("mlx5_%ld", strtol(text, NULL, 10) - 1);
	if (!address_parse(text, &address))
		address = UNSET;
	for_each_member_rail(rail, member)
		if (is_called(rail->rdma, device.s) || is_called(rail->netdev, text) ||
		    rail->nic == address)
			return rail;
	return NULL;
}

static void set_unseen(struct planned_cable *cable, const char *reason)
{
	cable->outcome = CABLE_UNSEEN;
	cable->reason = reason;
	cable->member->unseen_count++;
	cable->member->planned = true;
}

static void judge_cable(struct matching *matching, struct planned_cable *cable)
{
	const struct rail *rail = cable->rail;
	enum agreement ports =
		cable->port ? ports_agree(cable->port, rail->switch_port) : PORTS_SAME;

	cable->outcome = CABLE_WRONG;
	if (rail->switchless)
		return;
	if (!rail->leaf) {
		set_unseen(cable,
			   rail->down_shape ? "the link is down" : "the report names no switch");
		return;
	}
	matching->seen++;
	matching->on_known_switches += cable->leaf->id != NULL;
	if (switch_answers_to(&matching->switches, rail->leaf, cable->ends[1].node))
		cable->leaf = rail->leaf;
	if (cable->leaf != rail->leaf && !cable->leaf->id && rail->leaf->label == rail->leaf->id)
		set_unseen(cable,
			   "the switch has no name of its own, so the plan must give its ID");
	else if (cable->leaf == rail->leaf && ports == PORTS_UNLIKE)
		set_unseen(cable,
			   "the switch is right, but it does not name its ports as the plan does");
	else if (cable->leaf == rail->leaf && ports == PORTS_SAME)
		cable->outcome = CABLE_RIGHT;
}

static int match_no_rail(struct matching *matching, struct planned_cable *cable, struct error *err)
{
	const struct cable_end *host = &cable->ends[0];
	const struct member *member = cable->member;
	enum numbering numbering = matching->plan->numbering;
	int number = rail_number_in(matching->plan, host->port);
	bool is_whole =
		(int)member->rail_count == member->width && member->verdict <= VERDICT_DEGRADED;

	if (number == member->width && !matching->beyond)
		matching->beyond = cable;
	if (numbering == NUMBERS_UNKNOWN && is_number(host->port))
		return error_set(
			err, -EBADMSG,
			"line %zu: port %s of %s could be counted in several ways; write its "
			"name, such as mlx5_0, or \"rail %s\"",
			cable->line, host->port, host->node, host->port);
	if (number == UNSET && numbering == NUMBERS_ARE_RAILS &&
	    (is_whole || !strpbrk(host->port, DIGITS)))
		return error_set(
			err, -EBADMSG,
			"line %zu: \"%s\" is no rail of %s; write its number, from 0, or its "
			"device's name",
			cable->line, host->port, host->node);
	if (number != UNSET || numbering == NUMBERS_ARE_RAILS)
		set_unseen(cable, NO_SUCH_RAIL);
	else
		cable->names_no_rail = true;
	return 0;
}

static int match_rail(struct matching *matching, struct planned_cable *cable, struct error *err)
{
	const struct cable_end *host = &cable->ends[0];
	struct rail *rail = find_rail(matching->plan, cable->member, host->port);
	const struct planned_cable *earlier = rail ? rail->planned : NULL;

	if (!rail)
		return match_no_rail(matching, cable, err);
	if (earlier &&
	    switch_index_find(&matching->switches, earlier->ends[1].node) == cable->leaf &&
	    ports_agree(earlier->ends[1].port, cable->ends[1].port) == PORTS_SAME)
		return 0;
	if (earlier)
		return error_set(err, -EBADMSG, "line %zu: %s %s has another cable on line %zu",
				 cable->line, host->node, rail_name(rail).s, earlier->line);
	rail->planned = cable;
	cable->rail = rail;
	cable->member->planned = true;
	matching->on_rails++;
	judge_cable(matching, cable);
	return 0;
}

/* A host without a report is told from a switch by the look of its name. */
static int host_likeness(const struct matching *matching, const struct cable_end *end)
{
	return host_index_has(&matching->hosts, end->node) +
	       host_index_resembles(&matching->hosts, end->node);
}

static int match_cable(struct matching *matching, struct planned_cable *cable, struct error *err)
{
	struct cable_end *host = &cable->ends[0], *far = &cable->ends[1], first = *host;
	const struct host_key *keys;
	size_t count;

	if (host_likeness(matching, far) > host_likeness(matching, host)) {
		*host = *far;
		*far = first;
	}
	host->port = without_decimals(matching->fleet, host->port);
	far->port = without_decimals(matching->fleet, far->port);
	cable->port = *far->port ? far->port : NULL;
	cable->outcome = CABLE_OTHER;
	count = host_index_find(&matching->hosts, host->node, &keys);
	if (!count && !matching->plan->host_is_first && !host_likeness(matching, host))
		return 0;
	if (!*host->port)
		return error_set(err, -EBADMSG, "line %zu names no rail or port of %s", cable->line,
				 host->node);
	matching->has_rail_zero |= rail_number_in(matching->plan, host->port) == 0;
	cable->leaf = switch_index_find(&matching->switches, far->node);
	if (!count) {
		cable->outcome = CABLE_UNREPORTED;
		return 0;
	}
	matching->on_hosts++;
	cable->member = keys->member;
	if (count > 1)
		set_unseen(cable, "several nodes have this name");
	else if (!host_index_has(&matching->hosts, far->node))
		return match_rail(matching, cable, err);
	return 0;
}

/* A plan that fits nothing is the wrong plan, and no reason to move every cable. */
static int check_fit(const struct matching *matching, struct error *err)
{
	const struct planned_cable *first = matching->plan->cables;

	if (!matching->on_hosts)
		return error_set(
			err, -EBADMSG,
			"no host of the plan has a report: line %zu has %s, and the reports "
			"have names such as %s",
			first->line, first->ends[0].node, matching->fleet->members->host);
	if (matching->beyond && !matching->has_rail_zero)
		return error_set(
			err, -EBADMSG,
			"line %zu: %s has no rail %d, and the plan has no rail 0; rails are "
			"numbered from 0",
			matching->beyond->line, matching->beyond->member->host,
			matching->beyond->member->width);
	if (!matching->on_rails && !matching->plan->counts[CABLE_UNSEEN])
		return error_set(
			err, -EBADMSG,
			"no port of the plan is a rail; name them as the hosts do, such as "
			"mlx5_0, or as \"rail 0\"");
	if (matching->seen && !matching->on_known_switches)
		return error_set(err, -EBADMSG,
				 "no switch of the plan is in a report, and the reports have names "
				 "such as %s; --as-built writes them all",
				 matching->fleet->leaves->label);
	return 0;
}

static bool has_unplanned_rail(const struct member *member)
{
	for_each_member_rail(rail, member)
		if (!rail->planned)
			return true;
	return false;
}

/* A port that is no rail may be for storage. But if a rail has no row, it may be misspelt. */
static void count_outcomes(struct plan *plan)
{
	for_each_planned_cable(cable, plan) {
		if (cable->names_no_rail && cable->member->planned &&
		    has_unplanned_rail(cable->member))
			set_unseen(cable, NO_SUCH_RAIL);
		plan->counts[cable->outcome]++;
	}
}

static void list_unreported(struct plan *plan)
{
	AUTO_HOSTS struct hosts rows = { 0 };

	for_each_planned_cable(cable, plan)
		if (cable->outcome == CABLE_UNREPORTED)
			hosts_add(&rows, cable->ends[0].node);
	hosts_sort(&rows);
	for_each_entry(name, rows.names, rows.count)
		hosts_add(&plan->unreported, *name);
}

static void note_unplanned(struct fleet *fleet)
{
	AUTO_HOSTS struct hosts wholly = { 0 };
	AUTO_HOSTS struct hosts partly = { 0 };

	for_each_member(member, fleet)
		for_each_member_rail(rail, member)
			if (rail->leaf && !rail->planned && !member->has_twin)
				hosts_add(member->planned ? &partly : &wholly, member->host);
	fleet_note(fleet, &wholly, "not in the plan, so the cables are compared with other nodes'");
	fleet_note(fleet, &partly,
		   "some rails are not in the plan, and their cables are not checked");
}

static void note_other_rows(struct fleet *fleet, const struct plan *plan)
{
	size_t count = plan->counts[CABLE_OTHER];

	for_each_planned_cable(cable, plan) {
		if (cable->outcome != CABLE_OTHER)
			continue;
		fleet_note(fleet, NULL,
			   "Passed over %zu row%s of the plan for naming no rail or repeating "
			   "another; the first is line %zu, %s %s",
			   count, plural(count), cable->line, cable->ends[0].node,
			   cable->ends[0].port);
		return;
	}
}

int fleet_match_plan(struct fleet *fleet, struct error *err)
{
	AUTO(matching_free)
	struct matching matching = { .fleet = fleet, .plan = fleet->terms.plan };
	struct plan *plan = fleet->terms.plan;

	if (!plan || !fleet->member_count)
		return 0;
	matching.hosts = host_index_of(fleet);
	matching.switches = switch_index_of(fleet, plan);
	for_each_planned_cable(cable, plan) {
		if (match_cable(&matching, cable, err) < 0)
			return error_wrap(err, -EBADMSG, "%s", plan->name);
		/* With --hosts, the rest of the plan was not asked about. */
		if (cable->outcome == CABLE_UNREPORTED && fleet->terms.only_expected)
			cable->outcome = CABLE_LEFT_OUT;
	}
	count_outcomes(plan);
	if (check_fit(&matching, err) < 0)
		return error_wrap(err, -EBADMSG, "%s", plan->name);
	list_unreported(plan);
	note_unplanned(fleet);
	note_other_rows(fleet, plan);
	return 0;
}
