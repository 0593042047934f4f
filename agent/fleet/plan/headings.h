/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds a plan's columns by their headings. */
#pragma once

#include "agent/fleet/plan.h"

#define MOST_PLAN_COLUMNS 64

struct columns {
	int nodes[2], ports[2];
	enum numbering numbering;
	bool host_is_first;
};

/* Returns false, and leaves the columns alone, if the row is no header. */
bool headings_find(const struct str *cells, size_t count, struct columns *ret_columns);
