// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/base/json.h"

#include "probes/base/file.h"
#include "probes/base/text.h"

#define MAX_CONTAINERS 100000
#define MAX_VALUES 1000000
/* The publisher finds a report's "started_ms" by this indent, without parsing it. */
#define DUMP_FLAGS (JSON_INDENT(1) | JSON_REAL_PRECISION(15) | JSON_ENCODE_ANY)

void json_put(json_t *object, const char *key, json_t *value)
{
	must(json_object_set_new(object, key, value) == 0 ? object : NULL);
}

void json_push(json_t *array, json_t *value)
{
	must(json_array_append_new(array, value) == 0 ? array : NULL);
}

json_t *json_text(const char *text)
{
	json_t *value = text ? json_string(text) : json_null();

	if (value || !text)
		return value;
	AUTO_FREE char *ascii = must(strdup(text));

	for (char *c = ascii; *c; c++)
		if (*c & 0x80)
			*c = '?';
	return must(json_string(ascii));
}

const char *json_get_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

int64_t json_bounded(const json_t *value, int64_t most)
{
	return MIN(MAX(json_integer_value(value), 0), most);
}

char *json_format(const json_t *value)
{
	AUTO_FREE char *text = must(json_dumps(value, DUMP_FLAGS));

	return text_format("%s\n", text);
}

void json_print(const json_t *value)
{
	AUTO_FREE char *text = must(json_dumps(value, DUMP_FLAGS));

	puts(text);
}

/* jansson takes hundreds of bytes for a value that is two in the file. */
static bool has_too_many_values(const char *text)
{
	size_t containers = 0, values = 0;

	for (; *text; text++) {
		containers += *text == '{' || *text == '[';
		values += *text == ',';
	}
	return containers > MAX_CONTAINERS || values > MAX_VALUES;
}

int json_parse(const char *text, json_t **ret_value, struct error *err)
{
	json_error_t problem;
	json_t *value;

	if (has_too_many_values(text))
		return error_set(err, -E2BIG,
				 "more JSON than the limit of %d objects and %d values",
				 MAX_CONTAINERS, MAX_VALUES);
	value = json_loads(text, JSON_REJECT_DUPLICATES, &problem);

	if (!value)
		return error_set(err, -EBADMSG, "line %d: damaged JSON: %s", problem.line,
				 problem.text);
	*ret_value = value;
	return 0;
}

int json_read_file(const char *path, json_t **ret_value, struct error *err)
{
	AUTO_FREE char *text = NULL;
	int r = file_read_text(path, JSON_FILE_LIMIT, &text, err);

	if (r < 0)
		return r;
	r = json_parse(text, ret_value, err);
	if (r < 0)
		return error_wrap(err, r, "%s", path);
	return 0;
}
