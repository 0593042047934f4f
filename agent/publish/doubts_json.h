/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Doubts and sites, as the files that are kept between runs hold them. */
#pragma once

#include "agent/publish/excuses.h"
#include "probes/base/json.h"

/* `least` where it is missing. The sum of two is an int. */
int kept_number(const json_t *object, const char *key, int least);

json_t *site_to_json(struct site site);
bool site_from_json(const json_t *object, struct site *ret_site);

/* They are members of the object, among its others. */
void doubts_put(json_t *object, const struct doubts *doubts);
struct doubts doubts_from_json(const json_t *object);
