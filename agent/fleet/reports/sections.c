// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/fleet/reports/sections.h"

#include <stdio.h>

#include "agent/fleet/tally.h"

#define LEAST_RULE 8 /* dashes */
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-@"

struct line {
	const char *label;
	char *text;
	size_t place;
};

struct lines {
	struct line *list;
	size_t count;
};

/* The colon of "gpu001: text", or NULL. srun pads its numbers. */
static char *prefix_end(char *line)
{
	char *start = line + strspn(line, " "), *end = start + strspn(start, NAME_CHARACTERS);

	return end > start && end[0] == ':' && (end[1] == ' ' || !end[1]) ? end : NULL;
}

static bool has_prefixes(const struct lines *lines)
{
	for_each_entry(line, lines->list, lines->count)
		if (prefix_end(line->text) && text_after(prefix_end(line->text), ": {"))
			return true;
	return false;
}

static void take_prefix(struct line *line)
{
	char *end = prefix_end(line->text);

	line->label = end ? line->text + strspn(line->text, " ") : NULL;
	if (!end)
		return;
	line->text = end[1] ? end + 2 : end + 1;
	*end = '\0';
}

/* "pdsh@head: gpu007: ssh exited with exit code 255" is all that is heard of a dead host. */
static bool is_complaint(const char *line)
{
	return text_after(line, "pdsh@") || text_after(line, "clush: ");
}

static void label_by_prefixes(struct lines *lines)
{
	for_each_entry(line, lines->list, lines->count) {
		bool complains = is_complaint(line->text);

		if (text_after(line->text, "srun: ") || text_after(line->text, "Warning: "))
			continue;
		take_prefix(line);
		if (!complains)
			continue;
		take_prefix(line);
		/* It may have come in the middle of that host's report. */
		line->place += lines->count;
	}
}

static bool is_rule(const char *line)
{
	return strlen(line) >= LEAST_RULE && !line[strspn(line, "-")];
}

static bool is_host_list(const char *line)
{
	const char *rest = line + strspn(line, NAME_CHARACTERS "[],");

	/* clush adds their number. */
	return rest > line && (!*rest || text_after(rest, " ("));
}

/* "gpu001 | CHANGED | rc=0 >>", or "gpu001 | SUCCESS => {". */
static bool is_ansible_header(const char *line)
{
	return text_after(line + strspn(line, NAME_CHARACTERS), " | ") &&
	       (strstr(line, " >>") || strstr(line, " => "));
}

static void label_by_headers(struct lines *lines)
{
	const char *label = NULL;

	for (size_t i = 0; i < lines->count; i++) {
		struct line *line = &lines->list[i];

		if (i + 2 < lines->count && is_rule(line->text) && is_host_list(line[1].text) &&
		    is_rule(line[2].text)) {
			label = line[1].text;
			i += 2;
			line += 2;
			line->text += strlen(line->text);
		} else if (is_ansible_header(line->text)) {
			char *start = line->text, *arrow = strstr(start, " => ");

			label = start;
			line->text = arrow ? arrow + strlen(" => ") : start + strlen(start);
			start[strcspn(start, " ")] = '\0';
		} else if (is_complaint(line->text)) {
			take_prefix(line);
			take_prefix(line);
			line->place += lines->count;
			continue;
		}
		line->label = label;
	}
}

static int compare_labels(const void *a, const void *b)
{
	const struct line *left = a, *right = b;

	return strcmp(left->label ? left->label : "", right->label ? right->label : "");
}

static int compare_labels_then_places(const void *a, const void *b)
{
	const struct line *left = a, *right = b;

	return compare_labels(a, b) ?: ORDER(left->place, right->place);
}

static char *join(const struct line *lines, size_t count)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for_each_entry(line, lines, count)
		fprintf(out, "%s\n", line->text);
	return must(fclose(out) == 0 ? text : NULL);
}

void sections_split(char *text, struct sections *ret_sections)
{
	struct lines lines = { 0 };

	for_each_line(line, text)
		if (*line)
			append(lines.list, lines.count,
			       (struct line){ .text = line, .place = lines.count });
	if (has_prefixes(&lines))
		label_by_prefixes(&lines);
	else
		label_by_headers(&lines);
	sort_array(lines.list, lines.count, compare_labels_then_places);
	for_each_run(first, length, lines.list, lines.count, compare_labels)
		append(ret_sections->list, ret_sections->count,
		       (struct section){ .label = lines.list[first].label,
					 .text = join(lines.list + first, length) });
	free(lines.list);
}

void sections_free(struct sections *sections)
{
	for_each_entry(section, sections->list, sections->count)
		free(section->text);
	free(sections->list);
}
