/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys as `explain` and the manual describe them. Code is in backticks. */
#pragma once

#include "policy/file/keys.h"
#include "probes/base/text.h"

/* `name` is dotted, as in "rails.mtu". */
typedef void key_visitor(const struct key *key, const char *name, void *context);

/* Visits `key`, whose dotted name is `name`, and then all the keys within it. */
void key_walk(const struct key *key, const char *name, key_visitor *visit, void *context);
/*
 * Finds the key that `spelling` has as typed, in any case. If there is none, every name has been
 * offered to `spelling`, which may then point into `ret_name`.
 */
const struct key *key_find(struct spelling *spelling, struct str *ret_name);

/* Such as "0 to 63". */
struct str key_values(const struct key *key);
/* Empty for a key that has none. */
struct str key_default(const struct key *key);
