/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A fact as JSON. A known one is its value, an absent one null, an unreadable one
 * {"unreadable": reason, "errno": number}, and one that the source does not hold is left out.
 */
#pragma once

#include "probes/base/json.h"
#include "probes/facts/block.h"

/* Adds the owner's facts to `object`, and returns it. */
json_t *facts_to_json(json_t *object, const struct block *const *blocks, const void *owner);
/*
 * A later version may write a word or a number that this one cannot hold, so such a fact becomes
 * unreadable. A value of the wrong type is refused. Members that no row names are ignored.
 */
int facts_from_json(const json_t *object, const struct block *const *blocks, void *owner,
		    struct error *err);

json_t *event_to_json(const struct event *event);
/* -EBADMSG or -ERANGE for one that cannot be. */
int event_from_json(const json_t *object, struct event *ret_event);
