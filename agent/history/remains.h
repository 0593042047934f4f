/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a part that has gone left behind: "remains", with its last "counters" and its
 * "kernel_lines". Their sources last only for the boot in which it went, so the history keeps them.
 */
#pragma once

#include "agent/session/session.h"
#include "probes/base/json.h"

/* After inventory_update(), for each part that was found gone in this boot. */
void remains_update(json_t *state, const struct session *session);
