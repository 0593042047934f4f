/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A scratch tree in which every name is a link to one file, the fuzzer's input. */
#pragma once

#include <fcntl.h>
#include <ftw.h>

#include "probes/base/file.h"
#include "tests/fuzz/fuzz.h"

#define OPEN_FOLDERS 8

static struct linked_tree {
	char folder[32];
	struct dir root;
	int input_fd;
} linked_tree = { "/tmp/railhead-fuzz-XXXXXX", .input_fd = -1 };

static inline int remove_entry(const char *path, const struct stat *info, int type,
			       struct FTW *place)
{
	return remove(path);
}

static inline void remove_folder(void)
{
	nftw(linked_tree.folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static inline void set_up(struct linked_tree *tree, const char *const *names, size_t count)
{
	struct error err;

	if (!mkdtemp(tree->folder) || atexit(remove_folder) != 0 ||
	    dir_open_root(tree->folder, &tree->root) < 0)
		abort();
	tree->input_fd = openat(tree->root.root_fd, "input", O_RDWR | O_CREAT, 0600);
	for_each_entry(name, names, count) {
		struct path parent = path_in(tree->folder, *name);

		*strrchr(parent.s, '/') = '\0';
		if (file_make_dirs(parent.s, &err) < 0 ||
		    linkat(tree->root.root_fd, "input", tree->root.root_fd, *name, 0) < 0)
			abort();
	}
}

static inline const struct linked_tree *linked_tree_of(const char *const *names, size_t count,
						       const uint8_t *data, size_t size)
{
	if (linked_tree.input_fd < 0)
		set_up(&linked_tree, names, count);
	if (ftruncate(linked_tree.input_fd, 0) < 0 ||
	    pwrite(linked_tree.input_fd, data, size, 0) != (ssize_t)size)
		abort();
	return &linked_tree;
}
