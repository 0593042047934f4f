/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which function of one report stands for which of another. Pure. */
#pragma once

#include "policy/roles/rail_numbers.h"

enum side {
	OLD,
	NEW,
	SIDES
};

struct matching {
	const struct layout *layouts[SIDES];
	struct rail_numbers numbers[SIDES];
	bool is_one_node;
	const struct function *twins[SIDES][MAX_FUNCTIONS]; /* by place in that side's node */
};

/* The caller frees it. */
struct matching *matching_new(const struct layout *old, const struct layout *new);

/* On the other side, or NULL. */
static inline const struct function *twin_of(const struct matching *matching, enum side side,
					     const struct function *function)
{
	return matching->twins[side][function - matching->layouts[side]->node->functions];
}
