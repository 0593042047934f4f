// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/fleet/reports/host_outputs.h"

#include <stdio.h>

#include "agent/fleet/tally.h"

#define MOST_LISTED 100000
#define LEAST_RULE 8 /* dashes */
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-@"

struct line {
	const char *label;
	char *text;
	size_t place;
	bool complains; /* pdsh or clush says something of the hosts with which it starts */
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
	for_each_entry(line, lines->list, lines->count)
		if (!line->complains && !text_after(line->text, "srun: ") &&
		    !text_after(line->text, "Warning: "))
			take_prefix(line);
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

/*
 * The host's name in "gpu001 | CHANGED | rc=0 >>", "gpu001 | SUCCESS => {" or a playbook's
 * "changed: [gpu001] => {"; else NULL.
 */
static char *ansible_host(char *line)
{
	char *rest = line + strspn(line, NAME_CHARACTERS);

	if (text_after(rest, " | ") && (strstr(rest, " >>") || strstr(rest, " => ")))
		return line;
	return text_after(rest, ": [") && strstr(rest, " => {") ? rest + strlen(": [") : NULL;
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
		} else if (ansible_host(line->text)) {
			char *start = ansible_host(line->text), *arrow = strstr(start, " => ");

			label = start;
			line->text = arrow ? arrow + strlen(" => ") : start + strlen(start);
			start[strcspn(start, " ]")] = '\0';
		}
		/* dshbak gives pdsh's complaints a section. */
		line->complains |= label && text_after(label, "pdsh@");
		line->label = label;
	}
}

/* Gives "gpu[2-3] (2): timeout" to each of those hosts, behind all that they said themselves. */
static void share_out_complaints(struct lines *lines, struct hosts *listed)
{
	size_t count = lines->count;

	for (size_t i = 0; i < count; i++) {
		AUTO_HOSTS struct hosts hosts = { 0 };
		char *text = lines->list[i].text, *colon = strstr(text, ": ");
		struct error ignored;

		if (!lines->list[i].complains)
			continue;
		lines->list[i] = (struct line){ .text = text + strlen(text) };
		if (!colon || listed->count > MOST_LISTED)
			continue;
		text[strcspn(text, " :")] = '\0';
		hosts_parse(text, &hosts, &ignored);
		for_each_entry(name, hosts.names, hosts.count) {
			append(listed->names, listed->count, *name);
			append(lines->list, lines->count,
			       (struct line){
				       .label = *name, .text = colon + 2, .place = lines->count });
		}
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

void host_outputs_split(char *text, struct host_outputs *ret_outputs)
{
	struct lines lines = { 0 };

	for_each_line(line, text)
		if (*line)
			append(lines.list, lines.count,
			       (struct line){ .text = line, .place = lines.count });
	for_each_entry(line, lines.list, lines.count) {
		line->complains = is_complaint(line->text) && prefix_end(line->text);
		if (line->complains)
			take_prefix(line);
	}
	if (has_prefixes(&lines))
		label_by_prefixes(&lines);
	else
		label_by_headers(&lines);
	share_out_complaints(&lines, &ret_outputs->listed);
	sort_array(lines.list, lines.count, compare_labels_then_places);
	for_each_run(first, length, lines.list, lines.count, compare_labels)
		append(ret_outputs->list, ret_outputs->count,
		       (struct host_output){ .label = lines.list[first].label,
					     .text = join(lines.list + first, length) });
	free(lines.list);
}

void host_outputs_free(struct host_outputs *outputs)
{
	for_each_entry(output, outputs->list, outputs->count)
		free(output->text);
	free(outputs->list);
	hosts_free_parsed(&outputs->listed);
}
