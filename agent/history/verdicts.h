/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The members "verdict" and "faults" of the history's state. No I/O. */
#pragma once

#include "agent/session/session.h"
#include "probes/base/json.h"

/* Adds an event if the verdict has changed, or a fault has begun or ended. */
void verdicts_update(json_t *state, const struct session *session, json_t *events);
