/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The last verdict of this boot. It is kept apart from the report, which an apply withdraws. */
#pragma once

#include "agent/session/session.h"
#include "probes/base/json.h"

/* Returns whether the verdict or its causes have changed. */
bool verdict_remember(const struct session *session, const json_t *report);
/* Whether its check failed on its subject then too. */
bool last_verdict_has_failure(const struct session *session, const struct finding *finding);
/* Whether a check that asks the fabric had a fault. */
bool last_verdict_blames_fabric(const struct session *session);
/* "time" and "started_ms" of the first report in a row with this one's verdict, or NULL. */
json_t *verdict_first_report(const struct machine *machine, const json_t *report);
