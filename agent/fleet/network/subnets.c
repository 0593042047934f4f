// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A rail in the wrong subnet. Sites give a subnet to each rail, each leaf or each link, or one to
 * all, so a subnet is called wrong only against a pattern that the other nodes show.
 */
#include "agent/fleet/steps.h"

#define LEAST_PATTERN 3 /* nodes */

struct tenant {
	struct member *member;
	struct rail *rail;
	size_t company; /* like nodes that have this rail in this subnet, with its own */
	size_t owners;	/* where the subnet is another rail's: the nodes that use it so */
	int owners_rail;
	bool is_alone; /* no like node has a rail in its subnet */
	bool judged_by_leaf;
};

static int compare_numbers(const void *a, const void *b)
{
	return ORDER(((const struct tenant *)a)->rail->number,
		     ((const struct tenant *)b)->rail->number);
}

static int compare_kinds(const void *a, const void *b)
{
	return compare_member_kinds(&((const struct tenant *)a)->member,
				    &((const struct tenant *)b)->member);
}

static int compare_leaves(const void *a, const void *b)
{
	const struct tenant *left = a, *right = b;
	int order = ORDER((uintptr_t)left->rail->leaf, (uintptr_t)right->rail->leaf);

	if (!order)
		order = compare_numbers(a, b);
	return order ? order : compare_kinds(a, b);
}

static int compare_subnets(const void *a, const void *b)
{
	const struct tenant *left = a, *right = b;

	return strcmp(left->rail->subnet, right->rail->subnet) ?: compare_kinds(a, b);
}

static int compare_subnets_then_numbers(const void *a, const void *b)
{
	return compare_subnets(a, b) ?: compare_numbers(a, b);
}

static int compare_hosts(const void *a, const void *b)
{
	return ORDER(((const struct tenant *)a)->member, ((const struct tenant *)b)->member);
}

static int compare_hosts_then_numbers(const void *a, const void *b)
{
	return compare_hosts(a, b) ?: compare_numbers(a, b);
}

static void tell(struct fleet *fleet, struct tenant *tenant, const char *contrast)
{
	fleet_add_fault(fleet, tenant->member, tenant->rail, STATUS_WARN, "fleet.subnet",
			fleet_keep(fleet, "%s is in the subnet %s, %s", rail_name(tenant->rail).s,
				   tenant->rail->subnet, contrast),
			"Compare its address with the site's address plan, and correct it.");
}

static void judge_leaf(struct fleet *fleet, struct tenant *tenants, size_t count)
{
	AUTO_FREE const void **votes = alloc_zeroed(count * sizeof(*votes));
	struct tally tally;

	if (!tenants->rail->leaf || count < LEAST_PATTERN)
		return;
	for (size_t i = 0; i < count; i++)
		votes[i] = tenants[i].rail->subnet;
	tally = tally_votes(votes, count);
	if (3 * tally.most < 2 * count)
		return;
	for_each_entry(tenant, tenants, count) {
		tenant->judged_by_leaf = true;
		/* A cable on the wrong leaf has been told already. */
		if (tenant->rail->subnet != tally.leader && !tenant->rail->miscable)
			tell(fleet, tenant,
			     str_format("and on %zu other nodes of its leaf it is in %s",
					tally.most, (const char *)tally.leader)
				     .s);
	}
}

static bool is_rare(const struct tenant *tenant, const struct tenant *owner)
{
	return tenant->company == 1 ? owner->company > 1
				    : LEAST_PATTERN * tenant->company <= owner->company;
}

/* A subnet that is mostly one rail's is wrong on another. */
static void survey_subnet(struct tenant *tenants, size_t count)
{
	const struct tenant *owner = tenants;
	size_t rare = 0;

	tenants->is_alone = count == 1;
	for_each_run(first, length, tenants, count, compare_numbers) {
		for_each_entry(tenant, tenants + first, length)
			tenant->company = length;
		if (length > owner->company)
			owner = &tenants[first];
	}
	for_each_entry(tenant, tenants, count)
		rare += is_rare(tenant, owner);
	/* Where rails share a subnet, only a very few strays stand out. */
	if (3 * owner->company < 2 * count && 16 * rare > count)
		return;
	for_each_entry(tenant, tenants, count) {
		if (!is_rare(tenant, owner))
			continue;
		tenant->owners = owner->company;
		tenant->owners_rail = owner->rail->number;
	}
}

/* Chance gives one rail's subnet a pattern, but not most of a node's. */
static void judge_node(struct fleet *fleet, struct tenant *tenants, size_t count)
{
	size_t patterned = 0;

	for_each_entry(tenant, tenants, count)
		patterned += tenant->company >= LEAST_PATTERN || tenant->owners;
	if (4 * patterned < 3 * count)
		return;
	for_each_entry(tenant, tenants, count) {
		if (tenant->judged_by_leaf)
			continue;
		if (tenant->owners)
			tell(fleet, tenant,
			     str_format("which %zu other nodes use for rail %d", tenant->owners,
					tenant->owners_rail)
				     .s);
		else if (tenant->is_alone)
			tell(fleet, tenant, "in which no like node has a rail");
	}
}

void fleet_judge_subnets(struct fleet *fleet)
{
	AUTO_FREE struct tenant *tenants = NULL;
	size_t count = 0;

	for_each_member(member, fleet)
		for_each_member_rail(rail, member)
			if (rail->subnet && rail->number != UNSET)
				append(tenants, count,
				       (struct tenant){ .member = member, .rail = rail });
	sort_array(tenants, count, compare_leaves);
	for_each_run(first, length, tenants, count, compare_leaves)
		judge_leaf(fleet, tenants + first, length);
	sort_array(tenants, count, compare_subnets_then_numbers);
	for_each_run(first, length, tenants, count, compare_subnets)
		survey_subnet(tenants + first, length);
	sort_array(tenants, count, compare_hosts_then_numbers);
	for_each_run(first, length, tenants, count, compare_hosts)
		judge_node(fleet, tenants + first, length);
}
