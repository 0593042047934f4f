/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An event is a JSON object with "time", "kind" and "text"; docs/history.md lists the rest. Its
 * members and kinds are a stored format: add freely, rename none.
 */
#pragma once

#include "probes/base/json.h"
#include "probes/base/timestamp.h"

#define EVENT_TEXT_SIZE 1200

/* Returns the event, which the list owns. */
json_t *event_add(json_t *events, const char *kind, const char *format, ...) PRINTF_LIKE(3);

/* A timestamp as "2026-01-05 03:02", whatever a damaged file holds. */
struct str time_text_short(const char *time);

static inline bool event_is(const json_t *event, const char *kind)
{
	return text_equal(json_get_text(event, "kind"), kind);
}

/* Of a list of faults, the one with that check and subject, or NULL. */
json_t *faults_find(const json_t *faults, const char *check, const char *subject);
