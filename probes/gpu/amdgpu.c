// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * AMD's GPUs, from amdgpu's files. The driver keeps the totals in ras/, so reading them loses
 * nothing. xgmi_error is left alone, since a read clears it.
 */
#include <fnmatch.h>

#include "probes/base/worker.h"
#include "probes/gpu/power.h"
#include "probes/machine/reader.h"

#define BAD_PAGES_LIMIT (4 << 20)

/* The file has "ue: 0" and "ce: 3", or says that it is inaccessible, as during a reset. */
static struct number read_block(const struct dir *ras, const char *name)
{
	char text[256];
	ssize_t length = dir_read_text(ras, name, text, sizeof(text));
	int64_t count;

	if (length < 0)
		return (struct number){ .is = fact_unreadable((int)length) };
	for_each_line(line, text)
		if (text_after(line, "ue:") &&
		    text_to_integer(text_trim(line + strlen("ue:")), 10, &count) == 0 && count >= 0)
			return number_of(MIN(count, NUMBER_MAX));
	return (struct number){ .is = fact_unreadable(EBUSY) };
}

/* Errors that were counted stand, even if another block cannot be read. */
static struct number read_uncorrected(const struct dir *ras)
{
	AUTO(listing_free) struct listing files = { 0 };
	struct number sum = { .is.state = FACT_ABSENT }, failure = { 0 };
	int r = dir_list(ras, ".", &files);

	if (r < 0)
		return (struct number){ .is = fact_failure(r, absent_if_live(ras)) };
	for_each_entry(name, files.names, files.count) {
		struct number count;

		if (fnmatch("*_err_count", *name, 0) != 0 && !text_after(*name, "aca_"))
			continue;
		count = read_block(ras, *name);
		if (known(count))
			sum = number_of(MIN(sum.value + count.value, NUMBER_MAX));
		else
			failure = count;
		worker_heartbeat();
	}
	return unreadable(failure) && !sum.value ? failure : sum;
}

/* A line for each: "0x00012345 : 0x00001000 : R". */
static void read_bad_pages(const struct dir *ras, struct function *gpu)
{
	AUTO_FREE char *text = NULL;
	ssize_t length = dir_read_all(ras, "gpu_vram_bad_pages", BAD_PAGES_LIMIT, &text);
	struct number none = number_of(0);

	if (length < 0)
		set_failed(none, (int)length, absent_if_live(ras));
	gpu->pages_retired = gpu->pages_pending = gpu->pages_unretired = none;
	if (length < 0)
		return;
	for_each_line(line, text) {
		char *last = strrchr(line, ':');
		const char *state = last ? text_trim(last + 1) : "";

		gpu->pages_retired.value += text_equal(state, "R");
		gpu->pages_pending.value += text_equal(state, "P");
		gpu->pages_unretired.value += text_equal(state, "F");
	}
}

static struct text read_label(const struct dir *device, const char *name)
{
	struct text label = read_text(device, name, absent_if_live(device));

	if (known(label) && !*label.value)
		set_absent(label);
	return label;
}

static void read_amdgpu(const struct reading *reading)
{
	struct dir ras = dir_at(reading->device, "ras");
	struct function *gpu = reading->function;

	if (gpu_is_suspended(reading->device)) {
		gpu->gpu_suspended = number_of(true);
		return;
	}
	gpu->gpu_serial = read_label(reading->device, "serial_number");
	gpu->vbios = read_label(reading->device, "vbios_version");
	gpu->gpu_module = read_number(reading->device, "xgmi_physical_id", absent_if_live(&ras));
	read_bad_pages(&ras, gpu);
	gpu->uncorrected_errors = read_uncorrected(&ras);
}

static bool is_driven_by_amdgpu(const struct reading *reading)
{
	return text_equal(reading->function->driver.value, "amdgpu") && still_answers(reading);
}

const struct reader amdgpu_reader = {
	.name = "amdgpu",
	.what = "an AMD GPU's error counts",
	.facts = &gpu_health_block,
	.pass = PASS_DETAILS,
	.subject = EACH_GPU,
	.needs = WANT_HEALTH,
	.flags = ASKS_FIRMWARE | REFINES | OPTIONAL,
	.applies = is_driven_by_amdgpu,
	.read = read_amdgpu,
};
