/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rails' numbers, as far as one node tells them. They follow the GPUs' order, and a GPU that
 * has lost its rails leaves a gap, so that the others do not shift. Pure.
 */
#pragma once

#include "policy/roles/layout.h"

/* A rail with one of its GPUs. A rail that serves several has one `number` for all. */
struct rail_tie {
	const struct function *gpu; /* NULL on a CPU node, and where the GPU has vanished */
	const struct function *dma; /* where the rail lies in the tree */
	int *number;		    /* UNSET until it is given */
};

/* The rule itself, also for rails that a report states. Returns the count of rails and gaps. */
int rail_ties_number(const struct rail_tie *ties, size_t tie_count,
		     const struct function *const *gpus, size_t gpu_count);

struct rail_numbers {
	const struct layout *layout;
	int width;	       /* the rails and the gaps */
	int of_port[MAX_NICS]; /* by place in the layout */
};

struct rail_numbers rail_numbers_of(const struct layout *layout);
/* UNSET for anything but a rail. */
int rail_number(const struct rail_numbers *numbers, const struct function *function);
