/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Folders of *.conf files, merged by file name as systemd and modprobe merge them. */
#pragma once

#include "probes/base/dir.h"

/*
 * Adds a folder's files to a list of paths, which it keeps in the order of their names. Of files
 * with one name the first that was added hides the others, even if it is a link to nothing.
 */
int drop_ins_add(const struct dir *root, const char *folder, struct listing *paths);
