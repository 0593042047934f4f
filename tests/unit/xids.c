// SPDX-License-Identifier: GPL-2.0-or-later
/* The record of Xids, with what only NVML and a real node's two state folders show. */
#include <ftw.h>
#include <stdio.h>

#include "probes/base/file.h"
#include "probes/facts/xids.h"
#include "probes/machine/reader.h"
#include "probes/state/xid_history.h"
#include "tests/unit/unit.h"

#define HOLD_AFTER 3

extern const struct reader kernel_log_reader;

struct bench {
	char folder[32];
	struct path run_dir, durable_dir;
	struct machine machine;
	struct node *node;
	struct function *gpu;
	int boots;
};

static void put(const struct bench *bench, const char *folder, const char *name, const char *text)
{
	struct path path = path_in(bench->folder, folder);
	struct error err;

	assert_int_equal(file_make_dirs(path.s, &err), 0);
	assert_int_equal(file_replace(path_in(path.s, name).s, text, FILE_VOLATILE, &err), 0);
}

/* Each boot has an empty run folder. */
static void boot(struct bench *bench, const char *log)
{
	struct str id = str_format("boot-%d", ++bench->boots);

	bench->run_dir = path_in(bench->folder, id.s);
	set_text(bench->node->host.boot_id, id.s);
	put(bench, "proc/sys/kernel/random", "boot_id", id.s);
	put(bench, "dev", "kmsg", log);
}

static void check(struct bench *bench)
{
	struct reading reading = { .machine = &bench->machine,
				   .root = &bench->machine.root,
				   .node = bench->node,
				   .subjects = &bench->gpu,
				   .subject_count = 1 };

	kernel_log_reader.read(&reading);
	xid_history_update(&bench->machine, bench->node, HOLD_AFTER);
}

static int set_up(void **state)
{
	struct bench *bench = *state = alloc_zeroed(sizeof(*bench));
	struct error err;

	text_copy(bench->folder, sizeof(bench->folder), "/tmp/railhead-XXXXXX");
	assert_non_null(mkdtemp(bench->folder));
	bench->durable_dir = path_in(bench->folder, "var");
	bench->machine = (struct machine){ .run_dir = bench->run_dir.s,
					   .durable_dir = bench->durable_dir.s,
					   .keeps_state = true };
	bench->node = node_new();
	bench->node->host.uptime = number_of(100);
	bench->gpu = node_add(bench->node, address_make(0, 0x13, 0, 0), &err);
	bench->gpu->kind = number_of(KIND_GPU);
	bench->gpu->vendor = number_of(VENDOR_NVIDIA);
	return dir_open_root(bench->folder, &bench->machine.root);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
	return remove(path);
}

static int tear_down(void **state)
{
	AUTO_FREE struct bench *bench = *state;

	dir_close_root(&bench->machine.root);
	node_free(bench->node);
	return nftw(bench->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void a_healthy_node_writes_nothing_to_disk(void **state)
{
	struct bench *bench = *state;

	boot(bench, "4,0,1,-;NVRM: Xid (PCI:0000:13:00): 31, a job's own\n");
	check(bench);
	assert_int_equal(bench->gpu->kernel_events.count, 1);
	assert_int_equal(access(bench->durable_dir.s, F_OK), -1);
}

static void a_new_gpu_does_not_inherit_the_count(void **state)
{
	struct bench *bench = *state;

	set_text(bench->gpu->gpu_serial, "old");
	for (int boots = 1; boots <= HOLD_AFTER; boots++) {
		boot(bench, "4,0,1,-;NVRM: Xid (PCI:0000:13:00): 79, off\n");
		check(bench);
		check(bench);
		assert_int_equal(bench->gpu->xid_history.value[0].count, boots);
	}
	boot(bench, "");
	bench->gpu->gpu_serial = (struct text){ 0 };
	check(bench);
	assert_int_equal(bench->gpu->xid_history.count, 1);
	set_text(bench->gpu->gpu_serial, "new");
	check(bench);
	assert_int_equal(bench->gpu->xid_history.count, 0);
}

static void the_drivers_word_lasts_through_a_run_without_it(void **state)
{
	struct bench *bench = *state;
	const struct event *events = bench->gpu->kernel_events.value;

	boot(bench, "4,0,1,-;NVRM: Xid (PCI:0000:13:00): 119, GSP\n"
		    "4,1,2,-;NVRM: Xid (PCI:0000:13:00): 64, not remapped\n");
	bench->gpu->recovery_action = number_of(RECOVERY_GPU_RESET);
	check(bench);
	bench->gpu->recovery_action = number_of(RECOVERY_NONE);
	check(bench);
	assert_false(events[0].over);
	bench->gpu->recovery_action = (struct number){ 0 };
	check(bench);
	assert_true(events[0].over);
	assert_false(events[1].over);
}

static void a_clearing_that_the_disk_refused_can_be_repeated(void **state)
{
	struct bench *bench = *state;
	struct path away = path_in(bench->folder, "away");
	struct error err;

	boot(bench, "4,0,1,-;NVRM: Xid (PCI:0000:13:00): 79, off\n");
	check(bench);
	assert_int_equal(rename(bench->durable_dir.s, away.s), 0);
	put(bench, ".", "var", "not a folder");
	assert_true(xid_history_clear(&bench->machine, NULL, &err) < 0);
	assert_int_equal(unlink(bench->durable_dir.s), 0);
	assert_int_equal(rename(away.s, bench->durable_dir.s), 0);
	assert_int_equal(xid_history_clear(&bench->machine, NULL, &err), 0);
	boot(bench, "");
	check(bench);
	assert_int_equal(bench->gpu->xid_history.count, 0);
}

static void the_next_run_writes_what_the_disk_refused(void **state)
{
	struct bench *bench = *state;

	boot(bench, "4,0,1,-;NVRM: Xid (PCI:0000:13:00): 79, off\n");
	put(bench, ".", "var", "not a folder");
	check(bench);
	assert_int_equal(bench->gpu->xid_history.value[0].count, 1);
	assert_int_equal(unlink(bench->durable_dir.s), 0);
	check(bench);
	boot(bench, "");
	check(bench);
	assert_int_equal(bench->gpu->xid_history.count, 1);
	assert_int_equal(bench->gpu->xid_history.value[0].count, 1);
}

int xids_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(a_healthy_node_writes_nothing_to_disk, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_new_gpu_does_not_inherit_the_count, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(the_drivers_word_lasts_through_a_run_without_it,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_clearing_that_the_disk_refused_can_be_repeated,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(the_next_run_writes_what_the_disk_refused, set_up,
						tear_down),
	};

	return cmocka_run_group_tests_name("xids", tests, NULL, NULL);
}
