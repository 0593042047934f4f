// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The text that json_dumps() gives with JSON_INDENT(1), in a third of the time: it looks for
 * loops in each container and decodes each character. Whatever is not plain is left to it.
 */
#include <stdio.h>

#include "probes/base/json.h"
#include "probes/base/text.h"

static void put_by_jansson(const json_t *value, FILE *to)
{
	json_dumpf(value, to, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

static void put_string(const char *text, FILE *to)
{
	const unsigned char *end = (const unsigned char *)text;

	while (*end >= ' ' && *end != '"' && *end != '\\')
		end++;
	if (*end) {
		AUTO_JSON json_t *string = json_text(text);

		put_by_jansson(string, to);
		return;
	}
	putc_unlocked('"', to);
	fputs_unlocked(text, to);
	putc_unlocked('"', to);
}

static void start_line(bool comma, int depth, FILE *to)
{
	if (comma)
		putc_unlocked(',', to);
	putc_unlocked('\n', to);
	while (depth--)
		putc_unlocked(' ', to);
}

static void put_value(const json_t *value, int depth, FILE *to)
{
	size_t count = 0;
	const char *key;
	json_t *member;

	if (json_is_string(value)) {
		put_string(json_string_value(value), to);
		return;
	}
	if (!json_object_size(value) && !json_array_size(value)) {
		if (json_is_integer(value))
			fprintf(to, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
		else
			put_by_jansson(value, to);
		return;
	}
	putc_unlocked(json_is_object(value) ? '{' : '[', to);
	json_object_foreach((json_t *)value, key, member) {
		start_line(count++, depth + 1, to);
		put_string(key, to);
		fputs_unlocked(": ", to);
		put_value(member, depth + 1, to);
	}
	json_array_foreach(value, count, member) {
		start_line(count, depth + 1, to);
		put_value(member, depth + 1, to);
	}
	start_line(false, depth, to);
	putc_unlocked(json_is_object(value) ? '}' : ']', to);
}

char *json_format(const json_t *value)
{
	char *text = NULL;
	size_t size;
	FILE *stream = must(open_memstream(&text, &size));

	put_value(value, 0, stream);
	putc_unlocked('\n', stream);
	return must(fclose(stream) == 0 ? text : NULL);
}

void json_print(const json_t *value)
{
	put_value(value, 0, stdout);
	putchar('\n');
}
