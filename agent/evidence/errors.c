// SPDX-License-Identifier: GPL-2.0-or-later
/* What a part has counted, and what its driver has said of it. */
#include <inttypes.h>

#include "agent/evidence/section.h"
#include "policy/findings/counters.h"
#include "probes/facts/block.h"

/* A port's counters keep the kernel's names, by which a vendor knows them. */
static const char *counter_title(const char *name)
{
	static const struct {
		const char *name, *title;
	} titles[] = {
		{ .name = "aer_correctable", .title = "corrected PCIe errors" },
		{ .name = "aer_fatal", .title = "fatal PCIe errors" },
		{ .name = "pcie_replays", .title = "PCIe replays (packets sent again)" },
		{ .name = "nvlink_recoveries", .title = "NVLink recoveries" },
	};

	for_each_row(row, titles)
		if (text_equal(row->name, name))
			return row->title;
	return name;
}

static void add_rise(struct str *text, int64_t rise, int64_t seconds, int64_t *longest)
{
	if (seconds <= *longest)
		return;
	str_join(text, ", ", "%s in the last %s", rise ? str_format("%" PRId64, rise).s : "none",
		 span_text(seconds).s);
	*longest = seconds;
}

static struct str counter_text(const struct counter *counter)
{
	struct str text = str_format("%" PRId64 " in all", counter->value);
	int64_t longest = 0;

	add_rise(&text, counter->rise, counter->seconds, &longest);
	add_rise(&text, counter->hour.rise, counter->hour.seconds, &longest);
	add_rise(&text, counter->day.rise, counter->day.seconds, &longest);
	return text;
}

static void add_counters(const struct section *section, const char *whose,
			 const struct block *const *blocks, const void *owner)
{
	char zeros[1024] = "", unread[1024] = "";

	for_each_fact(row, blocks) {
		const struct counter *counter = (const struct counter *)fact_at(owner, row);
		const char *title = counter_title(row->name);

		if (row->type != TYPE_counter)
			continue;
		if (unreadable(*counter))
			text_append(unread, sizeof(unread), "%s%s", *unread ? ", " : "", title);
		else if (known(*counter) && !counter->value)
			text_append(zeros, sizeof(zeros), "%s%s", *zeros ? ", " : "", title);
		else if (known(*counter))
			section_add(section, "counters", "%s%s: %s", whose, title,
				    counter_text(counter).s);
	}
	if (*zeros)
		section_add(section, "counters", "%szero: %s", whose, zeros);
	if (*unread)
		section_add(section, "counters", "%sunreadable: %s", whose, unread);
}

static void add_count(const struct section *section, const char *what, struct number count)
{
	if (known(count))
		section_add(section, "health", "%s: %" PRId64, what, count.value);
}

static void add_flag(const struct section *section, const char *what, struct number flag)
{
	if (known(flag))
		section_add(section, "health", "%s: %s", what, flag.value ? "yes" : "no");
}

/* What a GPU's maker asks about. */
static void add_gpu_health(const struct section *section, const struct function *gpu)
{
	struct str down = { "" };

	add_count(section, "uncorrected errors since the driver started", gpu->uncorrected_errors);
	add_count(section, "memory rows remapped to spares", gpu->remapped_rows);
	add_flag(section, "a row waits to be remapped", gpu->remap_pending);
	add_flag(section, "a remapping has failed", gpu->remap_failed);
	add_flag(section, "a page waits to be retired", gpu->retirement_pending);
	add_flag(section, "a bad unit waits to be repaired", gpu->repair_pending);
	add_flag(section, "SRAM errors are over NVIDIA's limit", gpu->sram_exceeded);
	add_count(section, "memory pages retired", gpu->pages_retired);
	add_count(section, "pages that wait to be retired", gpu->pages_pending);
	add_count(section, "pages that could not be retired", gpu->pages_unretired);
	add_count(section, "NVLinks up", gpu->nvlinks_up);
	for_each_entry(link, gpu->nvlinks_down.value, gpu->nvlinks_down.count)
		str_join(&down, ", ", "link %d", *link);
	if (down.s[0])
		section_add(section, "health", "NVLinks not up: %s", down.s);
}

static void add_remains(const struct section *section, const json_t *remains)
{
	char zeros[1024] = "";
	const json_t *count;
	const char *name;

	json_object_foreach(json_object_get(remains, "counters"), name, count) {
		if (json_integer_value(count))
			section_add(section, "counters", "%s: %lld when it was last read",
				    counter_title(name), json_integer_value(count));
		else
			text_append(zeros, sizeof(zeros), "%s%s", *zeros ? ", " : "",
				    counter_title(name));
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
	add_gpu_health(section, function);
	add_counters(section, "", function_blocks, function);
	add_counters(section, "", nic_blocks, &function->nic);
	/* What the device sends damaged is counted at the other end of its link. */
	if (function_parent(function))
		add_counters(section, "at the bridge above, ", function_blocks,
			     function_parent(function));
	for_each_entry(line, function->kernel_lines.value, function->kernel_lines.count)
		section_add(section, "kernel", "%s", line->s);
}
