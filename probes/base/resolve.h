/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Following symbolic links as if a folder were the root, without the kernel's help. */
#pragma once

#include "probes/base/file.h"

/*
 * The same file by a path below `root_fd` that has no link and no ".." in it. The last component
 * stays a link unless `follow_last`. Returns 0 or a negative errno.
 */
int resolve_in_root(int root_fd, const char *path, bool follow_last, struct path *ret_path);
