// SPDX-License-Identifier: GPL-2.0-or-later
/* Writing the settings that last until a reboot, and reading them back. */
#include "fixups/apply/apply.h"

#include <linux/dcbnl.h>

#include "fixups/apply/reread.h"
#include "fixups/plan/whole_qos.h"
#include "fixups/writers/batch.h"
#include "fixups/writers/first_qos.h"
#include "fixups/writers/writers.h"
#include "probes/base/clock.h"
#include "probes/machine/names.h"

#define RENAME_PAUSE_MS 200
/* The driver does not wait for a link that it has taken down, which looks up for a moment. */
#define BOUNCE_MS 1000

/* The kernel finds a netdev by name, which udev may change at any moment. */
static int write_to_device(const struct machine *machine, struct function *function,
			   write_function *write_setting, const struct change *change,
			   struct error *err)
{
	struct dir device = function_dir(&machine->root, function->address);
	int r;

	names_refresh(&machine->root, function);
	/* Its old name may be another interface's by now. */
	if (is_true(function->nic.netdev_elsewhere) && change->setting->subject == ON_ETHERNET_RAIL)
		return error_set(err, -ENODEV, "its interface is in another network namespace");
	r = write_setting(machine, function, change, err);
	if (r != -ENODEV && r != -ENOENT)
		return r;
	clock_sleep_ms(RENAME_PAUSE_MS);
	if (!dir_has(&device, "."))
		return error_set(err, -ENODEV, "the device has vanished from the bus");
	if (!names_refresh(&machine->root, function))
		return r;
	return write_setting(machine, function, change, err);
}

static void write_one(const struct machine *machine, struct function *function,
		      struct change *change)
{
	const struct writer *writer = writer_of(change->setting);
	write_function *write_setting = change->only_headroom ? writer->resend : writer->write;
	struct error err;
	int r;

	if (function)
		r = write_to_device(machine, function, write_setting, change, &err);
	else
		r = write_setting(machine, NULL, change, &err);
	change->written = r == 0;
	if (r < 0)
		change_end(change, RESULT_FAILED, "%s", err.message);
}

/* Writes the first of `count` changes, and any that go with it. Returns how many those are. */
static size_t write_next(const struct machine *machine, struct function *function,
			 struct change *changes, size_t count)
{
	size_t length = function ? first_qos_length(function, changes, count) : 0;
	struct error err;
	int r;

	if (!length) {
		write_one(machine, function, changes);
		return 1;
	}
	for_each_entry(change, changes, length) {
		if (change->setting != &setting_pause)
			continue;
		write_one(machine, function, change);
		if (!change->written)
			return length;
	}
	r = write_to_device(machine, function, first_qos_write, changes, &err);
	first_qos_conclude(function, changes, r, &err);
	return length;
}

static void note_port_before(const struct function *function, struct change *change)
{
	change->old_priority_buffer = function->nic.priority_buffer;
	change->dropped_live_link =
		change_may_have_dropped_link(change) && is_true(function->nic.carrier);
}

static void hold_unwritten(const struct change *failed, struct change *changes, size_t count)
{
	for_each_entry(change, changes, count)
		if (!change->written)
			qos_hold_behind(failed, change);
}

static void write_card(const struct batch *batch, struct change *changes, size_t count)
{
	for_each_entry(first, changes, count) {
		struct function *function = NULL;
		size_t left = count - (first - changes), tried;

		if (first->result != RESULT_PLANNED || first->written)
			continue;
		if (first->address != UNSET)
			function = node_find(batch->node, first->address);
		tried = write_next(batch->machine, function, first, left);
		for_each_entry(change, first, tried) {
			if (function)
				note_port_before(function, change);
			if (change->result == RESULT_FAILED)
				hold_unwritten(change, first, left);
		}
		worker_heartbeat();
	}
}

static void write_planned(const struct workbench *bench, struct changes *changes)
{
	struct batch batch = {
		.machine = bench->machine,
		.node = bench->node,
		.write_card = write_card,
		.run_job = job_run_quick_steps, /* the kernel takes most one at a time anyway */
	};

	batch_write(&batch, changes);
}

static void note_undone(const struct node *node, struct change *change, const struct value *found)
{
	struct str text = change->setting->text(found);

	if (change->setting->fixup == FIX_ROCE && is_true(node->host.lldpad))
		change_end(change, RESULT_FAILED,
			   "it reads back as %s: lldpad is running and undoes it; stop lldpad, or "
			   "turn DCB off for the rails in lldptool",
			   text.s);
	else
		change_end(change, RESULT_FAILED,
			   "it reads back as %s: the device ignored it, or something else (lldpad, "
			   "the firmware's DCBX agent, a network manager) undid it; find and stop "
			   "that",
			   text.s);
}

/* With DCBX back in the firmware's hands, the port shows what the switch asks for, as before. */
static bool switch_decides_again(const struct function *function, const struct change *change)
{
	return change->puts_back && change->setting->negotiated && function &&
	       known(function->nic.dcbx) && !(function->nic.dcbx.value & DCB_CAP_DCBX_HOST);
}

static void read_back(const struct node *node, struct change *change)
{
	struct value found;

	if (!change_read_back(change, node, &found))
		return;
	if (setting_equal(change->setting, &found, &change->to) ||
	    switch_decides_again(change_function(change, node), change))
		change->result = RESULT_APPLIED;
	else
		note_undone(node, change, &found);
}

void changes_confirm(const struct node *node, struct changes *changes)
{
	for_each_change(change, changes)
		if (change->result == RESULT_APPLIED && !change->setting->at_next_boot)
			read_back(node, change);
}

static size_t count_dropped_links(const struct changes *changes)
{
	size_t count = 0;

	for_each_change(change, changes)
		count += change_may_have_dropped_link(change);
	return count;
}

static int write_and_read_back(const struct workbench *bench, struct error *err)
{
	size_t dropped_before = count_dropped_links(bench->changes);
	int r;

	write_planned(bench, bench->changes);
	/* Then one probe both reads the settings back and shows the links as they are. */
	if (!bench->early && count_dropped_links(bench->changes) > dropped_before)
		clock_sleep_ms(BOUNCE_MS);
	r = reread_written(bench, err);
	for_each_change(change, bench->changes)
		if (change->result == RESULT_PLANNED)
			read_back(bench->node, change);
	return r;
}

static int take_back(const struct workbench *bench, enum stage stage, struct error *err)
{
	AUTO(changes_free) struct changes undos = { 0 };
	struct workbench undoing = *bench;
	int r = 0;

	undoing.changes = &undos;
	qos_plan_undos(bench->layout, bench->force, stage, bench->changes, &undos);
	if (changes_count_planned(&undos))
		r = write_and_read_back(&undoing, err);
	qos_note_undos(&undos, bench->changes);
	return r;
}

int apply_planned(const struct workbench *bench, struct error *err)
{
	int r = 0;

	if (changes_count_planned(bench->changes))
		r = write_and_read_back(bench, err);
	if (r == 0)
		r = take_back(bench, STAGE_ROCE, err);
	if (r == 0)
		r = take_back(bench, STAGE_DCBX, err);
	return r;
}

int apply_headroom(const struct workbench *bench, struct error *err)
{
	AUTO(changes_free) struct changes resends = { 0 };
	size_t before = bench->changes->count;

	plan_headroom(bench->layout, bench->changes, &resends);
	if (resends.count)
		write_planned(bench, &resends);
	/* Nothing that can be read has changed, so only a failure is worth a line. */
	for_each_change(resend, &resends)
		if (resend->result == RESULT_FAILED)
			append(bench->changes->list, bench->changes->count, *resend);
	if (bench->changes->count == before)
		return 0;
	return bench->refresh(bench->context, err);
}
