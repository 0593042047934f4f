/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding what most agree on, in n log n. */
#pragma once

#include "probes/base/memory.h"

/* Visits each stretch of a sorted array whose entries `compare` finds equal. */
#define for_each_run(first, length, array, count, compare)                                     \
	for (size_t first = 0, length;                                                         \
	     (first) < (count) && ((length) = run_length((array) + (first), (count) - (first), \
							 ENTRY_SIZE(array), compare));         \
	     (first) += (length))

size_t run_length(const void *array, size_t count, size_t size,
		  int (*compare)(const void *, const void *));

struct tally {
	const void *leader; /* NULL where two share the lead */
	size_t most, next_most, total;
	bool doubted; /* the leader has not won, whatever its lead */
};

/* Votes are equal when they are the same pointer. Reorders them. */
struct tally tally_votes(const void **votes, size_t count);

/* Three to two. Anything nearer is a split, in which neither side is the odd one. */
static inline bool outnumbers(size_t many, size_t few)
{
	return many >= 2 && 2 * many >= 3 * few;
}

static inline const void *tally_winner(struct tally tally)
{
	return !tally.doubted && outnumbers(tally.most, tally.next_most) ? tally.leader : NULL;
}
