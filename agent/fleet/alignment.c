// SPDX-License-Identifier: GPL-2.0-or-later
/* Which groups are rail-aligned at all, and of which of their rails the leaf is sure. */
#include "agent/fleet/plan.h"
#include "agent/fleet/steps.h"

#define LEAVES_BEYOND_CHANCE 6
#define WIRINGS_BEYOND_CHANCE 256 /* as of four rails on four leaves, or eight on two */
#define LEAST_RISING_STEPS 3	  /* fewer names are in order by chance */
#define SURE_LEAD 3		  /* to one */

static struct leaf *island_of(struct leaf *leaf)
{
	while (leaf->island) {
		if (leaf->island->island)
			leaf->island = leaf->island->island;
		leaf = leaf->island;
	}
	return leaf;
}

/* Joins the leaves of the group's nodes in one island, and returns it. */
static struct leaf *join_leaves(const struct group *group)
{
	struct leaf *island = NULL;

	for_each_entry(member, group->members, group->count) {
		for_each_member_rail(rail, *member) {
			struct leaf *other = rail->leaf ? island_of(rail->leaf) : NULL;

			if (island && other && other != island)
				other->island = island;
			island = island ? island : other;
		}
	}
	return island;
}

/* On only two leaves, nodes often agree by chance. */
static bool has_many_leaves(const struct group *group)
{
	const struct leaf *first = NULL, *second = NULL;

	for_each_entry(leaf, group->leaves, group->width) {
		if (!*leaf || *leaf == first || *leaf == second)
			continue;
		if (second)
			return true;
		second = first;
		first = *leaf;
	}
	return false;
}

static bool is_flawless(const struct member *member)
{
	for_each_member_rail(rail, member)
		if (rail->leaf && rail->leaf != group_leaf(member->group, rail->number))
			return false;
	return true;
}

static void take_census(struct census *census, const struct group *group)
{
	/* Then one side of a divided rail is right, though it is not known which. */
	bool one_side_is_right = group->count > 1 && has_many_leaves(group);

	for_each_entry(tally, group->tallies, group->width) {
		if (tally->total == 1 && group->count > 1)
			continue;
		census->cables += tally->total;
		census->strays += tally->total;
		if (tally_winner(*tally) || one_side_is_right)
			census->strays -= tally->most;
	}
	census->nodes += group->count;
	for_each_entry(member, group->members, group->count)
		census->flawless += is_flawless(*member);
}

/*
 * Tells slips from another design. One swap is always a slip. Slips touch few cables, or few nodes,
 * as when some are cabled in reverse; where chance could give one of these signs, it takes both.
 */
static bool is_orderly(struct census census, const struct group *group)
{
	bool few_cables = 4 * census.strays <= census.cables;
	bool few_nodes = outnumbers(census.flawless, census.nodes - census.flawless);

	if (8 * census.strays <= census.cables ||
	    (census.strays <= 2 && 2 * census.strays < census.cables))
		return true;
	return has_many_leaves(group) ? few_cables || few_nodes : few_cables && few_nodes;
}

static bool has_one_switch(const struct group *group)
{
	const struct leaf *only = NULL;

	for_each_entry(leaf, group->leaves, group->width) {
		if (!*leaf || (only && *leaf != only))
			return false;
		only = *leaf;
	}
	return true;
}

/* How often the leaves' names rise from rail to rail, or UNSET if they ever fall. */
static int rising_steps(struct leaf *const *leaves, int width)
{
	const struct leaf *last = NULL;
	int steps = 0;

	for_each_entry(leaf, leaves, width) {
		if (!*leaf || *leaf == last)
			continue;
		if (last && strverscmp(last->label, (*leaf)->label) > 0)
			return UNSET;
		steps += last != NULL;
		last = *leaf;
	}
	return steps;
}

/* In how many ways a node's rails could be spread over that many leaves, up to the limit. */
static int count_wirings(int rails, int leaves)
{
	int wirings = 1;

	for (int rail = 0; rail < rails && wirings < WIRINGS_BEYOND_CHANCE; rail++)
		wirings *= leaves;
	return wirings;
}

/*
 * Three nodes on a few leaves agree by chance, unless their leaves look laid out by design. With no
 * other node to show that design, chance can give its look too.
 */
static bool could_be_chance(const struct group *group, bool has_no_witness)
{
	int leaves = 0, least = group->width, most = 0;
	bool are_named = true;

	for (int number = 0; number < group->width; number++) {
		const struct leaf *leaf = group->leaves[number];
		int rails = 0, earlier = 0;

		if (!leaf)
			continue;
		are_named &= leaf->label != leaf->id;
		for (int other = 0; other < group->width; other++) {
			rails += group->leaves[other] == leaf;
			earlier += group->leaves[other] == leaf && other < number;
		}
		leaves += !earlier;
		least = MIN(least, rails);
		most = MAX(most, rails);
	}
	if (leaves >= LEAVES_BEYOND_CHANCE)
		return false;
	if (has_no_witness && count_wirings(group->width, leaves) < WIRINGS_BEYOND_CHANCE)
		return true;
	if (least != most)
		return true;
	return are_named && rising_steps(group->leaves, group->width) == UNSET;
}

/* In a random fabric a few nodes agree by chance, so the group's whole island is judged too. */
static enum alignment alignment_of(const struct group *group, size_t wired_nodes)
{
	const struct leaf *island = join_leaves(group);
	bool is_lone_three = group->count == 3 && island->census.nodes == 3;
	struct census own = { 0 };

	take_census(&own, group);
	if (island->census.cables > own.cables && !is_orderly(island->census, group))
		return SCATTERED;
	if (group->count > 1 && !is_orderly(own, group))
		return SCATTERED;
	if (own.strays && group->count > 1 && (is_lone_three || wired_nodes == 3) &&
	    could_be_chance(group, wired_nodes == 3))
		return SCATTERED;
	if (has_one_switch(group))
		return TOP_OF_RACK;
	return group->count > 1 ? ALIGNED : ALONE;
}

static bool overlaps_another(const struct group *group)
{
	for (int number = 0; number < group->width; number++) {
		const struct leaf *leaf = group_leaf(group, number);

		for (size_t i = 0; leaf && i < leaf->group_count; i++) {
			const struct group *other = leaf->groups[i];

			if (other != group && other->alignment == ALIGNED &&
			    other->width == group->width && group_leaf(other, number) == leaf)
				return true;
		}
	}
	return false;
}

/* Doubts the rails on which a node that follows the names of the group's leaves is outvoted. */
static void heed_orderly_node(struct group *group, const struct member *member)
{
	AUTO_FREE struct leaf **leaves = alloc_zeroed(group->width * sizeof(struct leaf *));

	for (int number = 0; number < group->width; number++) {
		const struct rail *rail = member_rail(member, number);

		if (!rail || !rail->leaf || !group_has_leaf(group, rail->leaf))
			return;
		leaves[number] = rail->leaf;
	}
	if (rising_steps(leaves, group->width) < LEAST_RISING_STEPS)
		return;
	for (int number = 0; number < group->width; number++)
		group->tallies[number].doubted |= leaves[number] != group->tallies[number].leader;
}

/*
 * One installer can make one mistake on most of a group. So a narrow majority wins only where the
 * leaves' names bear it out, and no majority wins against them.
 */
static void doubt_majorities(struct group *group)
{
	if (rising_steps(group->leaves, group->width) >= LEAST_RISING_STEPS)
		return;
	for_each_entry(tally, group->tallies, group->width)
		tally->doubted = tally->next_most > 1 && tally->most < SURE_LEAD * tally->next_most;
	for_each_entry(member, group->members, group->count)
		heed_orderly_node(group, *member);
}

/* Where the plan refutes most of a majority, the nodes outside the plan must not follow it. */
static void heed_plan(struct group *group, int number)
{
	struct tally *tally = &group->tallies[number];
	size_t refuted = 0, confirmed = 0, dissenters = 0;

	for_each_entry(member, group->members, group->count) {
		const struct rail *rail = member_rail(*member, number);

		if (!rail || !rail->leaf)
			continue;
		if (rail->leaf != tally->leader)
			dissenters += !(*member)->planned;
		else if (rail->planned && rail->planned->leaf == rail->leaf)
			confirmed++;
		else if (rail->planned && rail->planned->outcome == CABLE_WRONG)
			refuted++;
	}
	tally->doubted |= dissenters && refuted > confirmed;
}

void fleet_judge_groups(struct fleet *fleet)
{
	size_t wired_nodes = 0;

	for_each_entry(group, fleet->groups, fleet->group_count) {
		join_leaves(*group);
		wired_nodes += (*group)->count;
	}
	for_each_entry(group, fleet->groups, fleet->group_count)
		if ((*group)->count)
			take_census(&join_leaves(*group)->census, *group);
	for_each_entry(group, fleet->groups, fleet->group_count)
		(*group)->alignment = (*group)->count ? alignment_of(*group, wired_nodes) : ALONE;
	for_each_member(member, fleet) {
		if (!member_is_aligned(member))
			continue;
		if (member_leads_group(member)) {
			member->group->number = (int)++fleet->aligned_groups;
			member->group->overlaps = overlaps_another(member->group);
		}
		fleet->aligned_nodes++;
	}
	for_each_entry(group, fleet->groups, fleet->group_count) {
		if ((*group)->alignment != ALIGNED)
			continue;
		doubt_majorities(*group);
		for (int number = 0; fleet->terms.plan && number < (*group)->width; number++)
			heed_plan(*group, number);
	}
}
