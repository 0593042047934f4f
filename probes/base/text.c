// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#define LONGEST_WORD 64

struct str str_format(const char *format, ...)
{
	struct str result;
	va_list args;

	va_start(args, format);
	vsnprintf(result.s, sizeof(result.s), format, args);
	va_end(args);
	return result;
}

void str_join(struct str *list, const char *separator, const char *format, ...)
{
	va_list args;
	size_t used;

	if (list->s[0])
		text_append(list->s, sizeof(list->s), "%s", separator);
	used = strlen(list->s);
	va_start(args, format);
	vsnprintf(list->s + used, sizeof(list->s) - used, format, args);
	va_end(args);
}

char *text_format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return must(text);
}

void text_copy(char *to, size_t size, const char *from)
{
	size_t length = strnlen(from, size - 1);

	memmove(to, from, length);
	to[length] = '\0';
}

void text_append(char *to, size_t size, const char *format, ...)
{
	size_t used = strlen(to);
	va_list args;

	va_start(args, format);
	vsnprintf(to + used, size - used, format, args);
	va_end(args);
}

void text_clean(char *text)
{
	for (unsigned char *c = (unsigned char *)text; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = isspace(*c) ? ' ' : '?';
}

char *text_trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \t\r\n");
}

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

const char *text_behind(const char *text, const char *marker)
{
	const char *found = strstr(text, marker);

	return found ? found + strlen(marker) : NULL;
}

int text_to_integer(const char *text, int base, int64_t *ret_value)
{
	long long value;
	char *end;

	errno = 0;
	value = strtoll(text, &end, base);
	if (end == text || *end)
		return -EINVAL;
	if (errno)
		return -ERANGE;
	*ret_value = value;
	return 0;
}

int64_t text_leading_thousandths(const char *text)
{
	int64_t value = 0;
	size_t digits = strspn(text, "0123456789");

	if (digits == 0 || digits > 12)
		return -1;
	while (digits--)
		value = value * 10 + (*text++ - '0');
	value *= 1000;
	if (*text++ == '.')
		for (int64_t weight = 100; weight && isdigit((unsigned char)*text); weight /= 10)
			value += weight * (*text++ - '0');
	return value;
}

int text_index(const char *const *words, const char *word)
{
	for (int i = 0; words[i]; i++)
		if (strcasecmp(words[i], word) == 0)
			return i;
	return -1;
}

struct str text_alternatives(const char *const *words)
{
	struct str list = { "" };

	for (; *words; words++)
		if (**words)
			str_join(&list, words[1] ? ", " : " or ", "%s", *words);
	return list;
}

static size_t edit_distance(const char *a, const char *b)
{
	size_t length = strnlen(b, LONGEST_WORD);
	size_t row[LONGEST_WORD + 1];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (size_t i = 0; a[i] && i < LONGEST_WORD; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 0; j < length; j++) {
			bool differs = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
			size_t best = MIN(diagonal + differs, MIN(row[j], row[j + 1]) + 1);

			diagonal = row[j + 1];
			row[j + 1] = best;
		}
	}
	return row[length];
}

void spelling_offer(struct spelling *spelling, const char *candidate)
{
	size_t distance = edit_distance(spelling->typed, candidate);

	if (!spelling->nearest || distance < spelling->distance) {
		spelling->nearest = candidate;
		spelling->distance = distance;
	}
}

struct str spelling_hint(const struct spelling *spelling)
{
	if (!spelling->nearest || spelling->distance > MAX(2, strlen(spelling->nearest) / 2))
		return (struct str){ "" };
	return str_format("; did you mean \"%s\"?", spelling->nearest);
}

bool names_differ_in_domain(const char *a, const char *b)
{
	return strchr(a, '.') && strchr(b, '.') && strcasecmp(a, b) != 0;
}
