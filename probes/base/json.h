/* SPDX-License-Identifier: GPL-2.0-or-later */
/* jansson, with scope-bound references and no silently dropped members. */
#pragma once

#include <jansson.h>

#include "probes/base/error.h"

#define JSON_FILE_LIMIT (32 << 20)
#define AUTO_JSON AUTO(release_json)

static inline void release_json(json_t **value)
{
	json_decref(*value);
}

/* Anything but an array has no elements. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `it` is a declarator */
#define for_each_element(it, array)                                          \
	for (size_t it##_place = 0, it##_once = 1; it##_once; it##_once = 0) \
		for (json_t * it; (it = json_array_get(array, it##_place)); it##_place++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Both take over the reference to `value`. */
void json_put(json_t *object, const char *key, json_t *value);
void json_push(json_t *array, json_t *value);

/* Never NULL: text that is not UTF-8 loses its non-ASCII bytes, and NULL gives null. */
json_t *json_text(const char *text);
/* "" where the member is missing or no string. */
const char *json_get_text(const json_t *object, const char *key);
/* Brought into the range from 0 to `most`. Anything but an integer is 0. */
int64_t json_bounded(const json_t *value, int64_t most);

/* Indented, with a final newline; the caller frees it. */
char *json_format(const json_t *value);
void json_print(const json_t *value);

int json_parse(const char *text, json_t **ret_value, struct error *err);
int json_read_file(const char *path, json_t **ret_value, struct error *err);
