/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The last that was known of the node and of each part (agent/report/parts.h): the members "host"
 * and "parts" of the history's state. A fact that a run lacks keeps its value. A part that has
 * left stays, with the time in "gone", and with "replaced" once another has taken its place. No
 * I/O.
 */
#pragma once

#include "policy/roles/layout.h"
#include "probes/base/json.h"

/* Brings the state up to date, and adds what changed to `events`. */
void inventory_update(json_t *state, const struct layout *layout, json_t *events);

static inline bool part_is_gone(const json_t *part)
{
	return json_object_get(part, "gone");
}

static inline bool part_is_replaced(const json_t *part)
{
	return json_object_get(part, "replaced");
}
