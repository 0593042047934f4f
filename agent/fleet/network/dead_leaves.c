// SPDX-License-Identifier: GPL-2.0-or-later
/* When the rails that share a leaf have all lost their links, the leaf is the cause. */
#include "agent/fleet/plan.h"
#include "agent/fleet/steps.h"

#define LEAST_ON_A_LEAF 3
/* Where no switch is known, so many nodes with one rail down are no chance either. */
#define LEAST_WITHOUT_LEAVES 8

/* Rails that belong on one switch agree in `leaf`, or else in `group` and `number`. */
struct link {
	struct member *member;
	struct rail *rail;
	const struct leaf *leaf;
	int group, number; /* group 0 is the nodes whose switches are not known */
};

static int compare_switches(const void *a, const void *b)
{
	const struct link *left = a, *right = b;
	int order = ORDER((uintptr_t)left->leaf, (uintptr_t)right->leaf);

	if (order || left->leaf)
		return order;
	return ORDER(left->group, right->group) ?: ORDER(left->number, right->number);
}

static struct link link_of(struct member *member, struct rail *rail)
{
	struct link link = {
		.member = member, .rail = rail, .leaf = rail->leaf, .number = rail->number
	};

	if (member_is_aligned(member)) {
		link.group = member->group->number;
		if (!link.leaf && !group_is_divided(member->group, rail->number))
			link.leaf = member->group->tallies[rail->number].leader;
	}
	if (!rail->leaf && rail->planned)
		link.leaf = rail->planned->leaf;
	return link;
}

/* Takes the rail's finding out of the node's own, whose advice is to check the cable. */
static void withdraw_finding(struct member *member, struct rail *rail)
{
	for_each_entry(fault, member->faults, member->fault_count) {
		if (fault->shape != rail->down_shape || fault->status != STATUS_FAIL)
			continue;
		rail->down_shape = NULL;
		for_each_member_rail(other, member)
			if (other->down_shape == fault->shape)
				fault->message = other->down_message;
		if (--fault->count == 0)
			*fault = member->faults[--member->fault_count];
		return;
	}
}

static struct member_fault fault_of_leaf(struct fleet *fleet, const struct link *link, size_t down,
					 size_t count)
{
	struct member_fault fault = {
		.status = STATUS_FAIL,
		.check = check_names[CHECK_port_state],
		.count = 1,
		.is_shared = true,
	};
	struct str leaf = str_format("the leaf switch that they share");

	if (link->leaf) {
		leaf = str_format("the leaf switch %s", link->leaf->label);
		fault.message = fleet_keep(fleet, "%zu of the %zu rails that belong on %s are down",
					   down, count, link->leaf->label);
	} else if (link->group) {
		fault.message =
			fleet_keep(fleet, "rail %d is down on %zu of the %zu nodes of group %d",
				   link->number, down, count, link->group);
	} else {
		fault.message =
			fleet_keep(fleet, "rail %d is down on %zu nodes", link->number, down);
	}
	fault.shape = fault.message;
	fault.advice =
		fleet_keep(fleet,
			   "So many cables do not fail at once. Look first at %s: its power, "
			   "and whether its ports are enabled.",
			   leaf.s);
	return fault;
}

static void judge_switch(struct fleet *fleet, const struct link *links, size_t count)
{
	const struct link *last = NULL;
	bool several_nodes = false, nearly_all;
	struct member_fault fault;
	size_t down = 0;

	for_each_entry(link, links, count) {
		if (!link->rail->down_shape)
			continue;
		down++;
		several_nodes |= last && last->member != link->member;
		last = link;
	}
	nearly_all = down >= LEAST_ON_A_LEAF && 4 * down >= 3 * count;
	if (!several_nodes)
		return;
	if (!nearly_all &&
	    (links->leaf || links->group || down < LEAST_WITHOUT_LEAVES || 16 * down < count))
		return;
	fault = fault_of_leaf(fleet, links, down, count);
	for_each_entry(link, links, count) {
		if (!link->rail->down_shape)
			continue;
		withdraw_finding(link->member, link->rail);
		member_add_fault(link->member, fault);
	}
}

void fleet_find_dead_leaves(struct fleet *fleet)
{
	AUTO_FREE struct link *links = NULL;
	size_t count = 0;

	for_each_member(member, fleet)
		for_each_member_rail(rail, member)
			if (rail->number != UNSET)
				append(links, count, link_of(member, rail));
	sort_array(links, count, compare_switches);
	for_each_run(first, length, links, count, compare_switches)
		judge_switch(fleet, links + first, length);
}
