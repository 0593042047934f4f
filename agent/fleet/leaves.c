// SPDX-License-Identifier: GPL-2.0-or-later
/* The switches that the reports name, each once, and what each is called. */
#include "agent/fleet/steps.h"

static int compare_switches(const void *a, const void *b)
{
	return strcmp((*(struct rail *const *)a)->switch_id, (*(struct rail *const *)b)->switch_id);
}

static int compare_switches_then_numbers(const void *a, const void *b)
{
	struct rail *const *left = a, *const *right = b;

	return compare_switches(a, b) ?: ORDER((*left)->number, (*right)->number);
}

static int compare_labels(const void *a, const void *b)
{
	return strcmp((*(struct leaf *const *)a)->label, (*(struct leaf *const *)b)->label);
}

/* Switches that nobody has named all give their maker's text. */
static void label_leaves(struct fleet *fleet)
{
	AUTO_FREE struct leaf **leaves = NULL;
	size_t count = 0;

	for_each_entry(leaf, fleet->leaves, fleet->leaf_count) {
		leaf->label = leaf->name ? leaf->name : leaf->id;
		append(leaves, count, leaf);
	}
	sort_array(leaves, count, compare_labels);
	for_each_run(first, length, leaves, count, compare_labels)
		for_each_entry(leaf, leaves + first, length)
			if (length > 1)
				(*leaf)->label = (*leaf)->id;
}

void fleet_find_leaves(struct fleet *fleet)
{
	AUTO_FREE struct rail **rails = NULL;
	size_t count = 0, leaves = 0;

	for_each_member(member, fleet)
		for_each_member_rail(rail, member)
			if (rail->switch_id)
				append(rails, count, rail);
	sort_array(rails, count, compare_switches_then_numbers);
	for_each_run(first, length, rails, count, compare_switches_then_numbers)
		for_each_entry(rail, rails + first, length)
			(*rail)->company = length;
	for_each_run(first, length, rails, count, compare_switches)
		leaves++;
	fleet->leaves = alloc_zeroed(leaves * sizeof(*fleet->leaves));
	for_each_run(first, length, rails, count, compare_switches) {
		struct leaf *leaf = &fleet->leaves[fleet->leaf_count++];

		leaf->id = rails[first]->switch_id;
		for_each_entry(rail, rails + first, length) {
			(*rail)->leaf = leaf;
			leaf->name = leaf->name ? leaf->name : (*rail)->switch_name;
		}
	}
	label_leaves(fleet);
}
