/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Bounded strings and locale-free parsing. */
#pragma once

#include <string.h>

#include "probes/base/memory.h"

/* A short string returned by value: `name_of(x).s` lives to the end of the full expression. */
struct str {
	char s[256];
};

struct str str_format(const char *format, ...) PRINTF_LIKE(1);
/* Appends an item, after `separator` unless it is the first. */
void str_join(struct str *list, const char *separator, const char *format, ...) PRINTF_LIKE(3);

/* Of any length; the caller frees it. */
char *text_format(const char *format, ...) PRINTF_LIKE(1);

/* These cut at `size` and always terminate. */
void text_copy(char *to, size_t size, const char *from);
void text_append(char *to, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* Replaces all but printable ASCII, so that a device's text is safe in any output. */
void text_clean(char *text);
/* Cuts trailing white space in place and returns the first character that is none. */
char *text_trim(char *text);

static inline bool text_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

/* What follows `prefix` at the start of `text`, or NULL. */
const char *text_after(const char *text, const char *prefix);
/* What follows the first `marker` anywhere in `text`, or NULL. */
const char *text_behind(const char *text, const char *marker);
/* Of two host names with one short name: gpu1.east and gpu1.west do, but not plain gpu1. */
bool names_differ_in_domain(const char *a, const char *b);

/* The whole text is one integer. Returns 0, -EINVAL or -ERANGE. */
int text_to_integer(const char *text, int base, int64_t *ret_value);
/* The number that the text starts with, in thousandths ("2.5 GT/s" is 2500), or -1. */
int64_t text_leading_thousandths(const char *text);

/* Index in a NULL-terminated list, ignoring case, or -1. */
int text_index(const char *const *words, const char *word);
/* "a, b or c" */
struct str text_alternatives(const char *const *words);

/* Finds the nearest right spelling among the candidates offered. */
struct spelling {
	const char *typed;
	const char *nearest;
	size_t distance;
};

void spelling_offer(struct spelling *spelling, const char *candidate);
/* `; did you mean "x"?`, or nothing when no candidate came close. */
struct str spelling_hint(const struct spelling *spelling);

/* Splits `text` in place. */
#define for_each_line(line, text) \
	for (char *rest_ = (text), *(line); ((line) = strsep(&rest_, "\n"));)

static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}
