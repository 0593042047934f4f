// SPDX-License-Identifier: GPL-2.0-or-later
/* What a part has counted, and what its driver has said of it. */
#include <inttypes.h>

#include "agent/evidence/section.h"
#include "policy/findings/counters.h"
#include "probes/facts/fact_json.h"

static void add_rise(struct str *rises, int64_t rise, int64_t seconds, int64_t *longest)
{
	if (seconds <= *longest)
		return;
	str_join(rises, ", ", "+%" PRId64 " in %s", rise, span_text(seconds).s);
	*longest = seconds;
}

static struct str counter_text(const struct counter *counter)
{
	struct str rises = { "" };
	int64_t longest = 0;

	add_rise(&rises, counter->rise, counter->seconds, &longest);
	add_rise(&rises, counter->hour.rise, counter->hour.seconds, &longest);
	add_rise(&rises, counter->day.rise, counter->day.seconds, &longest);
	if (!rises.s[0])
		return str_format("%" PRId64, counter->value);
	return str_format("%" PRId64 " (%s)", counter->value, rises.s);
}

static void add_counters(const struct section *section, const char *whose,
			 const struct block *const *blocks, const void *owner)
{
	char zeros[1024] = "", unread[1024] = "";

	for_each_fact(row, blocks) {
		const struct counter *counter = (const struct counter *)fact_at(owner, row);

		if (row->type != TYPE_counter)
			continue;
		if (unreadable(*counter))
			text_append(unread, sizeof(unread), "%s%s", *unread ? ", " : "", row->name);
		else if (known(*counter) && !counter->value)
			text_append(zeros, sizeof(zeros), "%s%s", *zeros ? ", " : "", row->name);
		else if (known(*counter))
			section_add(section, "counters", "%s%s %s", whose, row->name,
				    counter_text(counter).s);
	}
	if (*zeros)
		section_add(section, "counters", "%szero: %s", whose, zeros);
	if (*unread)
		section_add(section, "counters", "%sunreadable: %s", whose, unread);
}

/* What a GPU's maker asks about, by the names of a report. */
static void add_gpu_health(const struct section *section)
{
	static const char *const names[] = {
		"gpu_module",	 "uncorrected_errors", "remapped_rows",	  "remap_pending",
		"remap_failed",	 "retirement_pending", "repair_pending",  "sram_exceeded",
		"pages_retired", "pages_pending",      "pages_unretired", "nvlinks_up",
		"nvlinks_down",
	};
	AUTO_JSON json_t *facts =
		facts_to_json(must(json_object()), function_blocks, section->function);
	char text[1024] = "";

	for_each_row(name, names) {
		const json_t *value = json_object_get(facts, *name);
		AUTO_FREE char *shown = NULL;

		if (!value || json_is_null(value) || json_is_object(value))
			continue;
		shown = must(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT));
		text_append(text, sizeof(text), "%s%s %s", *text ? ", " : "", *name, shown);
	}
	section_add(section, "health", "%s", text);
}

static void add_remains(const struct section *section, const json_t *remains)
{
	char zeros[1024] = "";
	const json_t *count;
	const char *name;

	json_object_foreach(json_object_get(remains, "counters"), name, count) {
		if (json_integer_value(count))
			section_add(section, "counters", "%s %lld, when it was last read", name,
				    json_integer_value(count));
		else
			text_append(zeros, sizeof(zeros), "%s%s", *zeros ? ", " : "", name);
	}
	if (*zeros)
		section_add(section, "counters", "zero: %s", zeros);
	for_each_element(line, json_object_get(remains, "kernel_lines"))
		if (json_is_string(line))
			section_add(section, "kernel", "%s", json_string_value(line));
}

void section_add_errors(const struct section *section)
{
	const struct function *function = section->function;

	if (!function) {
		add_remains(section, json_object_get(section->part, "remains"));
		return;
	}
	add_gpu_health(section);
	add_counters(section, "", function_blocks, function);
	add_counters(section, "", nic_blocks, &function->nic);
	/* What the device sends damaged is counted at the other end of its link. */
	if (function_parent(function))
		add_counters(section, "of the bridge above, ", function_blocks,
			     function_parent(function));
	for_each_entry(line, function->kernel_lines.value, function->kernel_lines.count)
		section_add(section, "kernel", "%s", line->s);
}
