// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/fleet/reports/wrappers.h"

#include "agent/fleet/reports/host_outputs.h"

/* Ansible's JSON holds a report about six levels down. */
#define MOST_DEPTH 16

struct source {
	struct fleet *fleet;
	struct node *node;
	const char *path;
	const char *label; /* the host whose output this is, or NULL */
	int depth;
};

bool text_mentions_report(const char *text)
{
	return strstr(text, "\"schema\"") || strstr(text, "\\\"schema\\\"");
}

static void add_unread(const struct source *source, const char *reason)
{
	if (source->label)
		reason = fleet_keep(source->fleet, "%s: %s", source->label, reason);
	fleet_add_unread(source->fleet, source->path, reason, false);
}

static void add_report(const struct source *source, json_t *report)
{
	const char *label = source->label;
	struct error err;

	/* srun labels its lines with the task's number. */
	if (label && !label[strspn(label, "0123456789")])
		label = NULL;
	if (fleet_add_report(source->fleet, source->path, label, report, source->node, &err) < 0)
		add_unread(source, err.message);
}

/* These return how many reports they met, whole or not. */
static size_t search_text(struct source source, const char *text);

static size_t search_value(struct source source, json_t *value)
{
	const char *output = json_get_text(value, "stdout"), *key;
	size_t found = 0;
	json_t *inner;

	if (++source.depth > MOST_DEPTH)
		return 0;
	if (json_object_get(value, "schema")) {
		add_report(&source, value);
		return 1;
	}
	if (text_mentions_report(output))
		return search_text(source, output);
	for_each_element(element, value)
		found += search_value(source, element);
	json_object_foreach(value, key, inner) {
		struct source within = source;

		/* Ansible's JSON lists each task's results under the hosts' names. */
		if (json_object_get(inner, "changed") && !json_object_get(inner, "schema"))
			within.label = key;
		found += search_value(within, inner);
	}
	if (found || (!json_is_true(json_object_get(value, "unreachable")) &&
		      !json_is_true(json_object_get(value, "failed"))))
		return found;
	add_unread(&source, str_format("it gave no report: %s", json_get_text(value, "msg")).s);
	return 1;
}

static const char *next_line(const char *text)
{
	text += strcspn(text, "\n");
	return *text ? text + 1 : text;
}

/* Up to its closing brace, or to the next line that starts another. */
static size_t object_length(const char *text)
{
	bool quoted = false;
	size_t length = 0, depth = 0;

	while (text[length] && !text_after(text + length, "\n{")) {
		char c = text[length++];

		if (quoted && c == '\\' && text[length])
			length++;
		else if (c == '"')
			quoted = !quoted;
		else if (!quoted && c == '{')
			depth++;
		else if (!quoted && c == '}' && --depth == 0)
			break;
	}
	return length;
}

static size_t search_text(struct source source, const char *text)
{
	size_t found = 0;

	while (*text) {
		if (*text != '{') {
			text = next_line(text);
			continue;
		}
		AUTO_FREE char *object = must(strndup(text, object_length(text)));
		AUTO_JSON json_t *value = NULL;
		struct error err;

		text += strlen(object);
		if (json_parse(object, &value, &err) == 0) {
			found += search_value(source, value);
		} else if (text_mentions_report(object)) {
			add_unread(&source, err.message);
			found++;
		}
	}
	return found;
}

static size_t search_output(struct source source, const struct host_output *output)
{
	const char *start = output->text + strspn(output->text, " \t\n");
	size_t found;

	source.label = output->label;
	found = search_text(source, start);
	if (found || !output->label)
		return found;
	add_unread(&source,
		   str_format("it gave no report: %.*s", (int)strcspn(start, "\n"), start).s);
	return 1;
}

#define NO_REPORT \
	"not a railhead report; make one of a capture with `railhead check --from FILE --json`"

void fleet_add_text(struct fleet *fleet, const char *path, char *text, struct node *node)
{
	struct source source = { .fleet = fleet, .node = node, .path = path };
	AUTO(host_outputs_free) struct host_outputs outputs = { 0 };
	AUTO_JSON json_t *whole = NULL;
	size_t found = 0;
	struct error err;

	if (!text[strspn(text, " \t\n")]) {
		add_unread(&source, "the file is empty");
	} else if (json_parse(text, &whole, &err) == 0) {
		/* For the sake of its complaint. */
		if (!search_value(source, whole))
			add_report(&source, whole);
	} else {
		bool is_like_json = strchr("{[", text[strspn(text, " \t\n")]);

		host_outputs_split(text, &outputs);
		for_each_entry(output, outputs.list, outputs.count)
			found += search_output(source, output);
		if (!found)
			add_unread(&source, is_like_json ? err.message : NO_REPORT);
	}
}
