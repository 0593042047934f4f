/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of roce.loss that is about PFC pauses. Each returns its finding, or NULL for none. */
#pragma once

#include "policy/findings/check.h"

/* The card stalled, and held up its switch. */
struct finding *note_storm(struct judge *judge, const struct function *function);
/* For an undue share of the time, the rail paused its switch, or was paused by it. */
struct finding *note_pausing(struct judge *judge, const struct function *function);
struct finding *note_paused(struct judge *judge, const struct function *function);
