// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/state/stuck.h"

#include "probes/base/file.h"

#define RECORD_PREFIX "stuck-"
/* Counted from the state, which follows the command's name in /proc/PID/stat. */
#define START_TIME_FIELD 19
#define FILE_LIMIT 16384

/* "PID START_TIME", which no later process shares. Empty once the process has ended. */
static struct str identity(pid_t pid)
{
	AUTO_FREE char *stat = NULL;
	struct error ignored;
	const char *field;

	if (file_read_text(str_format("/proc/%d/stat", pid).s, FILE_LIMIT, &stat, &ignored) < 0)
		return (struct str){ "" };
	field = strrchr(stat, ')');
	if (!field || text_after(field, ") Z"))
		return (struct str){ "" };
	for (int i = 0; field && i <= START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	return str_format("%d %llu\n", pid, field ? strtoull(field, NULL, 10) : 0);
}

static struct path record_path(const char *run_dir, const char *subject)
{
	return path_in(run_dir, str_format(RECORD_PREFIX "%s", subject).s);
}

void stuck_record(const char *run_dir, const char *subject, pid_t worker)
{
	struct error ignored;

	if (file_make_dirs(run_dir, &ignored) == 0)
		file_replace(record_path(run_dir, subject).s, identity(worker).s, FILE_VOLATILE,
			     &ignored);
}

bool stuck_still_sleeps(const char *run_dir, const char *subject)
{
	AUTO_FREE char *record = NULL;
	struct error ignored;

	return file_read_text(record_path(run_dir, subject).s, FILE_LIMIT, &record, &ignored) ==
		       0 &&
	       *record && text_equal(record, identity((pid_t)strtol(record, NULL, 10)).s);
}

void stuck_list(const char *run_dir, struct listing *ret_subjects)
{
	AUTO(listing_free) struct listing files = { 0 };
	struct dir folder;

	if (dir_open_root(run_dir, &folder) < 0)
		return;
	dir_list_unsorted(&folder, ".", &files);
	dir_close_root(&folder);
	for_each_entry(file, files.names, files.count) {
		const char *subject = text_after(*file, RECORD_PREFIX);

		if (subject && stuck_still_sleeps(run_dir, subject))
			append(ret_subjects->names, ret_subjects->count, must(strdup(subject)));
	}
}
