/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding a leaf by what a plan calls it: its name, short or full, its GUID or its chassis ID. */
#pragma once

#include "agent/fleet/plan.h"

struct switch_index {
	struct fleet *fleet;
	struct plan *plan;
	void *keys; /* a search tree */
};

struct switch_index switch_index_of(struct fleet *fleet, struct plan *plan);
void switch_index_free(struct switch_index *index);

/* For a switch that no report names, the plan gets a leaf that has no `id`. */
const struct leaf *switch_index_find(struct switch_index *index, const char *name);
/* Two switches can answer to one name. */
bool switch_answers_to(const struct switch_index *index, const struct leaf *leaf, const char *name);
