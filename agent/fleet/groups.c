// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Infers the groups from the switches alone. Nodes that are wired alike found a group, the most
 * common wiring first, unless a group that is already there explains them as its own with some
 * cables astray. Then each group votes on the leaf of each rail, and the nodes choose again.
 */
#include "agent/fleet/steps.h"

/* Bounds the work for a node. No real leaf has ports for more. */
#define MOST_GROUPS_OF_LEAF 64
#define VOTING_ROUNDS 2

/* A member's leaves by rail number. */
struct wiring {
	struct member *member;
	struct leaf **leaves;
	int known;
	size_t twins;	/* nodes wired just so */
	size_t company; /* the sum of its rails' company */
};

static struct leaf **new_leaves(int width)
{
	return alloc_zeroed(width * sizeof(struct leaf *));
}

static struct wiring wiring_of(struct member *member)
{
	struct wiring wiring = { .member = member, .leaves = new_leaves(member->width) };

	for_each_member_rail(rail, member) {
		if (rail->leaf && rail->number != UNSET) {
			wiring.leaves[rail->number] = rail->leaf;
			wiring.known++;
			wiring.company += rail->company;
		}
	}
	return wiring;
}

static int compare_leaves(const void *a, const void *b)
{
	const struct wiring *left = a, *right = b;
	int order = ORDER(left->member->width, right->member->width);

	for (int rail = 0; !order && rail < left->member->width; rail++)
		order = ORDER((uintptr_t)left->leaves[rail], (uintptr_t)right->leaves[rail]);
	return order;
}

static int compare_commonest_first(const void *a, const void *b)
{
	const struct wiring *left = a, *right = b;
	int order = ORDER(right->twins, left->twins);

	if (!order)
		order = ORDER(right->company, left->company);
	if (!order)
		order = compare_leaves(a, b);
	return order;
}

static int compare_hosts(const void *a, const void *b)
{
	return ORDER(((const struct wiring *)a)->member, ((const struct wiring *)b)->member);
}

static void set_leaf(struct group *group, int rail, struct leaf *leaf)
{
	group->leaves[rail] = leaf;
	for_each_entry(served, leaf->groups, leaf->group_count)
		if (*served == group)
			return;
	if (leaf->group_count < MOST_GROUPS_OF_LEAF)
		append(leaf->groups, leaf->group_count, group);
}

bool group_has_leaf(const struct group *group, const struct leaf *leaf)
{
	for (int rail = 0; rail < group->width; rail++)
		if (group->leaves[rail] == leaf)
			return true;
	return false;
}

/* A cable on the leaf of another of the group's rails counts too, though less. */
static int affinity(const struct wiring *wiring, const struct group *group)
{
	int score = 0;

	if (!group || group->width != wiring->member->width)
		return 0;
	for (int rail = 0; rail < group->width; rail++) {
		const struct leaf *leaf = wiring->leaves[rail];

		if (leaf && leaf == group->leaves[rail])
			score += 3;
		else if (leaf && group_has_leaf(group, leaf))
			score += 2;
	}
	return score;
}

/* On a tie the first rail decides, so that both ends of a swap blame the same rail. */
static struct group *nearest_group(const struct wiring *wiring)
{
	struct group *best = NULL;
	int best_score = 0;

	for (int rail = 0; rail < wiring->member->width; rail++) {
		const struct leaf *leaf = wiring->leaves[rail];

		for (size_t i = 0; leaf && i < leaf->group_count; i++) {
			int score = leaf->groups[i] == best ? 0 : affinity(wiring, leaf->groups[i]);

			if (score > best_score) {
				best = leaf->groups[i];
				best_score = score;
			}
		}
	}
	return best;
}

enum use {
	USE_NONE,
	USE_SAME_RAIL,
	USE_OTHER_RAIL
};

static enum use use_of(const struct leaf *leaf, int rail, int width)
{
	enum use use = USE_NONE;

	for_each_entry(group, leaf->groups, leaf->group_count) {
		if ((*group)->width != width)
			continue;
		if ((*group)->leaves[rail] == leaf)
			return USE_SAME_RAIL;
		use = USE_OTHER_RAIL;
	}
	return use;
}

/* Leaves can serve several groups, so sharing some with a group does not make a node its own. */
static bool stands_apart(const struct wiring *wiring, const struct group *group)
{
	int differing[USE_OTHER_RAIL + 1] = { 0 };
	size_t twins = wiring->twins, company = 0;

	for_each_member_rail(rail, wiring->member) {
		const struct leaf *usual =
			rail->number == UNSET ? NULL : group->leaves[rail->number];

		if (!rail->leaf || !usual || rail->leaf == usual)
			continue;
		differing[use_of(rail->leaf, rail->number, group->width)]++;
		company = MAX(company, rail->company);
	}
	if (2 * differing[USE_NONE] > wiring->known)
		return true;
	if (differing[USE_OTHER_RAIL] || twins < 2)
		return false;
	/* Other groups' leaves: by design only if these nodes take half of such a leaf's ports. */
	if (!differing[USE_NONE])
		return company && twins > 2 && 2 * twins >= company;
	/* One leaf of their own may be a wrong switch, unless they are many. */
	return differing[USE_NONE] > 1 || 2 * twins > group->founders ||
	       (group->width == 2 && twins > 2 && 4 * twins > group->founders);
}

static void found_or_join(struct fleet *fleet, const struct wiring *wiring)
{
	struct group *group = nearest_group(wiring);
	int width = wiring->member->width;

	if (!group || stands_apart(wiring, group)) {
		group = alloc_zeroed(sizeof(*group));
		*group = (struct group){ .width = width,
					 .founders = wiring->twins,
					 .leaves = new_leaves(width),
					 .tallies = alloc_zeroed(width * sizeof(struct tally)) };
		append(fleet->groups, fleet->group_count, group);
	}
	for (int rail = 0; rail < width; rail++)
		if (wiring->leaves[rail] && !group->leaves[rail])
			set_leaf(group, rail, wiring->leaves[rail]);
}

static void found_groups(struct fleet *fleet, struct wiring *wirings, size_t count)
{
	sort_array(wirings, count, compare_leaves);
	for_each_run(first, length, wirings, count, compare_leaves)
		for_each_entry(wiring, wirings + first, length)
			wiring->twins = length;
	sort_array(wirings, count, compare_commonest_first);
	for_each_run(first, length, wirings, count, compare_leaves)
		found_or_join(fleet, &wirings[first]);
	sort_array(wirings, count, compare_hosts);
}

/* Half in one group and half in another, a node belongs where the hosts next to it are. */
static struct group *neighbours_group(const struct wiring *wirings, size_t count, size_t place)
{
	const struct wiring *wiring = &wirings[place];
	struct group *own = wiring->member->group;
	struct group *before = place ? wirings[place - 1].member->group : NULL;
	struct group *after = place + 1 < count ? wirings[place + 1].member->group : NULL;
	int score = affinity(wiring, own);

	if (before == own || after == own)
		return own;
	if (affinity(wiring, before) == score)
		return before;
	return affinity(wiring, after) == score ? after : own;
}

static void assign(struct fleet *fleet, struct wiring *wirings, size_t count)
{
	for_each_entry(group, fleet->groups, fleet->group_count)
		(*group)->count = 0;
	for_each_entry(wiring, wirings, count)
		wiring->member->group = nearest_group(wiring);
	for (size_t i = 0; i < count; i++) {
		struct member *member = wirings[i].member;
		struct group *group = member->group ? neighbours_group(wirings, count, i) : NULL;

		member->group = group;
		if (group)
			append(group->members, group->count, member);
	}
}

static void vote(struct group *group)
{
	AUTO_FREE const void **votes = alloc_zeroed(group->count * sizeof(*votes));

	for (int number = 0; number < group->width; number++) {
		size_t count = 0;

		for_each_entry(member, group->members, group->count) {
			const struct rail *rail = member_rail(*member, number);

			if (rail && rail->leaf)
				votes[count++] = rail->leaf;
		}
		group->tallies[number] = tally_votes(votes, count);
		if (group->tallies[number].leader)
			set_leaf(group, number, (struct leaf *)group->tallies[number].leader);
	}
}

void fleet_find_groups(struct fleet *fleet)
{
	AUTO_FREE struct wiring *wirings = NULL;
	size_t count = 0;

	for_each_member(member, fleet) {
		struct wiring wiring = wiring_of(member);

		/* A lone rail has no other that it could be out of line with. */
		if (wiring.known && member->width > 1)
			append(wirings, count, wiring);
		else
			free(wiring.leaves);
	}
	found_groups(fleet, wirings, count);
	for (int round = 0; round < VOTING_ROUNDS; round++) {
		assign(fleet, wirings, count);
		for_each_entry(group, fleet->groups, fleet->group_count)
			vote(*group);
	}
	for_each_entry(wiring, wirings, count)
		free(wiring->leaves);
}
