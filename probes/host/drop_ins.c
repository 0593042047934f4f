// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/host/drop_ins.h"

#include <fnmatch.h>

static int compare_file_names(const void *a, const void *b)
{
	return strcmp(basename(*(char *const *)a), basename(*(char *const *)b));
}

int drop_ins_add(const struct dir *root, const char *folder, struct listing *paths)
{
	AUTO(listing_free) struct listing files = { 0 };
	int r = dir_list_unsorted(root, folder, &files);
	size_t sorted = paths->count;

	for_each_entry(file, files.names, files.count) {
		if (fnmatch("*.conf", *file, 0) != 0)
			continue;
		if (!sorted ||
		    !bsearch(file, paths->names, sorted, sizeof(*file), compare_file_names))
			append(paths->names, paths->count, text_format("%s/%s", folder, *file));
	}
	sort_array(paths->names, paths->count, compare_file_names);
	return r;
}
