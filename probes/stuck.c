// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/stuck.h"

#include <stdio.h>

#include "probes/base/file.h"

/* Counted from the state, which follows the command's name in /proc/PID/stat. */
#define START_TIME_FIELD 19

/* "PID START_TIME", which no later process shares. Empty once the process has ended. */
static struct str identity(pid_t pid)
{
	AUTO_FREE char *stat = NULL;
	struct error ignored;
	const char *field;

	if (file_read_text(str_format("/proc/%d/stat", pid).s, 16384, &stat, &ignored) < 0)
		return (struct str){ "" };
	field = strrchr(stat, ')');
	if (!field || text_after(field, ") Z"))
		return (struct str){ "" };
	for (int i = 0; field && i <= START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	return str_format("%d %llu\n", pid, field ? strtoull(field, NULL, 10) : 0);
}

static void record_path(const char *run_dir, pci_address address, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s/stuck-%s", run_dir, address_text(address).s);
}

void stuck_record(const char *run_dir, pci_address address, pid_t worker)
{
	char path[PATH_MAX];
	struct error ignored;

	record_path(run_dir, address, path);
	if (file_make_dirs(run_dir, &ignored) == 0)
		file_replace(path, identity(worker).s, FILE_VOLATILE, &ignored);
}

bool stuck_still(const char *run_dir, pci_address address)
{
	AUTO_FREE char *record = NULL;
	char path[PATH_MAX];
	struct error ignored;

	record_path(run_dir, address, path);
	return file_read_text(path, 16384, &record, &ignored) == 0 && *record &&
	       text_equal(record, identity((pid_t)strtol(record, NULL, 10)).s);
}
