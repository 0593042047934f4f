// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/gpu/nvml_access.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "probes/facts/models.h"
#include "probes/gpu/nvml_abi.h"
#include "probes/gpu/power.h"

/* A sysfs is always the running kernel's, wherever it is mounted. */
static bool shows_this_kernel(const struct dir *root)
{
	AUTO_CLOSE int fd = dir_open(root, PCI_DEVICES, O_PATH);
	struct statfs info;

	return fd >= 0 && fstatfs(fd, &info) == 0 && info.f_type == SYSFS_MAGIC;
}

/* A sandbox may show the GPUs in /dev alone. What cannot be read may be a GPU. */
static bool this_machine_may_have_nvidia(void)
{
	AUTO(listing_free) struct listing functions = { 0 };
	AUTO(globfree) glob_t files = { 0 };
	AUTO(dir_close_root) struct dir root = { .root_fd = -1 };
	int r;

	if (glob("/dev/nvidia[0-9]*", 0, NULL, &files) != GLOB_NOMATCH ||
	    dir_open_root(NULL, &root) < 0)
		return true;
	r = dir_list_unsorted(&root, PCI_DEVICES, &functions);
	for_each_entry(name, functions.names, functions.count) {
		struct dir function = dir_at(&root, PCI_DEVICES "/%s", *name);

		if (read_number(&function, "vendor", FACT_UNSEEN).value == VENDOR_NVIDIA)
			return true;
	}
	return r < 0 && r != -ENOENT;
}

static struct path library_on_search_path(void)
{
	AUTO_FREE char *folders = must(strdup(getenv("LD_LIBRARY_PATH") ?: ""));

	for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));)
		if (*folder && access(path_in(folder, NVML_LIBRARY).s, F_OK) == 0)
			return path_in(folder, NVML_LIBRARY);
	return (struct path){ "" };
}

struct path nvml_library_for(const struct dir *root)
{
	struct path stand_in;

	if (root->live || shows_this_kernel(root))
		return (struct path){ NVML_LIBRARY };
	/* Like machines have like addresses, so nothing would show whose GPUs had answered. */
	stand_in = library_on_search_path();
	if (*stand_in.s && this_machine_may_have_nvidia())
		return (struct path){ "" };
	return stand_in;
}

/*
 * The driver starts a GPU at the first open and stops it at the last close, unless it is in
 * persistence mode. A started GPU has its interrupts, which sysfs shows without asking it.
 */
static bool is_asleep(const struct reading *reading, const struct function *gpu, bool is_sysfs)
{
	struct dir device = function_dir(reading->root, gpu->address);

	if (gpu_is_suspended(&device))
		return true;
	/* With the daemon, a GPU without them is about to start, has failed to, or uses no MSI. */
	if (dir_has(&device, "msi_irqs") || is_true(reading->node->host.persistenced))
		return false;
	/* A made-up tree may just leave the interrupts out. */
	return is_sysfs ||
	       is_false(read_number(reading->root, "sys/module/nvidia/refcnt", FACT_UNSEEN));
}

enum nvml_outcome nvml_obstacle(const struct reading *reading)
{
	bool is_sysfs = shows_this_kernel(reading->root);

	/* The library opens this one, and not the one below --root. */
	if (is_sysfs && access("/dev/nvidiactl", F_OK) < 0)
		return OUTCOME_NO_DEVICE_FILES;
	if (reading->questions->wants & WANT_GPUS_AWAKE)
		return OUTCOME_ANSWERED;
	for_each_entry(gpu, reading->subjects, reading->subject_count)
		if (is_asleep(reading, *gpu, is_sysfs))
			return OUTCOME_GPUS_ASLEEP;
	return OUTCOME_ANSWERED;
}
