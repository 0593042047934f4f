/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The wall clock, as reports and the history write it. Ages on one node go by clock.h. */
#pragma once

#include "probes/base/text.h"

/* "2026-01-05T10:00:00Z", of seconds since 1970. */
struct str timestamp_text(int64_t instant);
struct str timestamp_now(void);
/* Also as a tool that rewrites JSON leaves it, in its own zone. -1 for any other text. */
int64_t timestamp_parse(const char *text);
