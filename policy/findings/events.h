/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the checks of the kernel log's events share. */
#pragma once

#include "policy/findings/check.h"

/* Whether it is still worth a warning: it is not over, and at most a day old. */
bool event_is_recent(const struct host *host, const struct event *event);
/* " 10 min ago", or " 3 times, the last 10 min ago", to follow a verb. */
struct str event_time_text(const struct host *host, const struct event *event);
/* Says how a warning of an event ends. */
void advise_on_expiry(struct finding *finding);
