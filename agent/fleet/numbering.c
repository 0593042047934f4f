// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Rail numbers that mean the same on every node. They follow the GPUs' order, since addresses
 * differ between nodes, and a missing device keeps its number, so that the others do not shift.
 */
#include "agent/fleet/steps.h"
#include "agent/fleet/summary.h"
#include "policy/roles/rail_numbers.h"

/* Whole nodes tried as the pattern for a broken one. */
#define MOST_PATTERNS 32
#define LEAST_OF_A_BUILD 4
/* Gaps stop at MAX_NICS, and as many rails may follow. */
#define MOST_WIDTH (2 * MAX_NICS)

static bool has_rail(const struct summary *summary, const struct function *gpu)
{
	for_each_pairing(pairing, summary)
		if (pairing->gpu == gpu)
			return true;
	return false;
}

/* Where a GPU without a rail is as near to another's, either might be the one that lost it. */
static bool could_use_another_rail(const struct summary *summary, const struct function *gpu)
{
	for_each_pairing(pairing, summary) {
		const struct function *dma = dma_function_of(summary->node, pairing->nic);

		if (pairing->gpu &&
		    distance_between(gpu, dma) <= distance_between(pairing->gpu, dma))
			return true;
	}
	return false;
}

void summary_number_rails(struct summary *summary)
{
	struct member *member = summary->member;
	AUTO_FREE const struct function **gpus = NULL;
	AUTO_FREE struct rail_tie *ties = NULL;
	size_t gpu_count = 0, tie_count = 0;

	member->gaps_are_sure = true;
	for_each_function(gpu, summary->node) {
		if (!summary_is_gpu(summary, gpu))
			continue;
		append(gpus, gpu_count, gpu);
		if (!has_rail(summary, gpu) && could_use_another_rail(summary, gpu))
			member->gaps_are_sure = false;
	}
	for_each_pairing(pairing, summary)
		append(ties, tie_count,
		       (struct rail_tie){ .gpu = pairing->gpu,
					  .dma = dma_function_of(summary->node, pairing->nic),
					  .number = &member->rails[pairing->rail].number });
	member->width = rail_ties_number(ties, tie_count, gpus, gpu_count);
}

static bool has_same_slot(const struct rail *a, const struct rail *b)
{
	return a->slot && a->slot == b->slot &&
	       address_function(a->nic) == address_function(b->nic);
}

static bool has_same_address(const struct rail *a, const struct rail *b)
{
	return a->nic == b->nic;
}

/* Takes the pattern's numbers if all the rails of one of the two have a twin in the other. */
static bool copy_numbers(struct member *member, const struct member *pattern,
			 bool (*are_twins)(const struct rail *, const struct rail *))
{
	int numbers[MAX_NICS];
	bool taken[MAX_NICS] = { false };
	size_t found = 0;

	for (size_t i = 0; i < member->rail_count; i++) {
		numbers[i] = UNSET;
		for_each_member_rail(twin, pattern) {
			if (!are_twins(&member->rails[i], twin))
				continue;
			if (numbers[i] != UNSET || taken[twin - pattern->rails])
				return false;
			taken[twin - pattern->rails] = true;
			numbers[i] = twin->number;
			found++;
		}
	}
	if (found < MIN(member->rail_count, pattern->rail_count))
		return false;
	for (size_t i = 0; i < member->rail_count; i++)
		member->rails[i].number = numbers[i];
	return true;
}

/* Slots come first: the loss of a PCIe switch can renumber the buses behind it. */
static void number_like(struct member *member, struct member **patterns, size_t count)
{
	for_each_entry(pattern, patterns, count)
		if (copy_numbers(member, *pattern, has_same_slot) ||
		    copy_numbers(member, *pattern, has_same_address))
			return;
	for_each_member_rail(rail, member)
		rail->number = UNSET;
}

static bool is_whole(const struct member *member)
{
	return (int)member->rail_count == member->width;
}

static void number_kind(struct member **members, size_t count)
{
	size_t shares[MOST_WIDTH + 1] = { 0 }, pattern_count = 0;
	struct member *patterns[MOST_PATTERNS];
	int usual = 0;

	for_each_entry(member, members, count)
		shares[(*member)->width] += (*member)->width > 0;
	/* The greater on a tie, as devices vanish more often than they appear. */
	for (int width = 1; width <= MOST_WIDTH; width++)
		if (shares[width] && shares[width] >= shares[usual])
			usual = width;
	for_each_entry(member, members, count)
		if ((*member)->width == usual && is_whole(*member) && pattern_count < MOST_PATTERNS)
			patterns[pattern_count++] = *member;
	for_each_entry(entry, members, count) {
		struct member *member = *entry;

		/* With no whole node among them, the gaps are the design. */
		if (member->width == usual && (member->gaps_are_sure || !pattern_count))
			continue;
		/* One product may be built in two ways. */
		if (is_whole(member) && member->verdict <= VERDICT_DEGRADED &&
		    shares[member->width] >= LEAST_OF_A_BUILD)
			continue;
		number_like(member, patterns, pattern_count);
		member->width = usual;
	}
}

void fleet_number_rails(struct fleet *fleet)
{
	AUTO_FREE struct member **members = fleet_members_by_kind(fleet);

	for_each_run(first, length, members, fleet->member_count, compare_member_kinds)
		number_kind(members + first, length);
}
