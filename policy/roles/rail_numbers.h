/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rails' numbers, as far as one node tells them. They follow the GPUs' order, and a GPU that
 * has lost its rails leaves a gap, so that the others do not shift. Pure.
 */
#pragma once

#include "policy/roles/layout.h"

struct rail_numbers {
	const struct layout *layout;
	int width;	       /* the rails and the gaps */
	int of_port[MAX_NICS]; /* by place in the layout */
};

struct rail_numbers rail_numbers_of(const struct layout *layout);
/* UNSET for anything but a rail. */
int rail_number(const struct rail_numbers *numbers, const struct function *function);
