// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/fleet/tally.h"

size_t run_length(const void *array, size_t count, size_t size,
		  int (*compare)(const void *, const void *))
{
	size_t length = 1;

	while (length < count && compare(array, (const char *)array + length * size) == 0)
		length++;
	return length;
}

static int compare_votes(const void *a, const void *b)
{
	const void *const *left = a, *const *right = b;

	return ORDER((uintptr_t)*left, (uintptr_t)*right);
}

struct tally tally_votes(const void **votes, size_t count)
{
	struct tally tally = { .total = count };

	sort_array(votes, count, compare_votes);
	for_each_run(first, length, votes, count, compare_votes) {
		tally.next_most = MAX(tally.next_most, MIN(length, tally.most));
		if (length >= tally.most)
			tally.leader = length > tally.most ? votes[first] : NULL;
		tally.most = MAX(tally.most, length);
	}
	return tally;
}
