/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The records of the kernel log: /dev/kmsg, or in a captured tree a file of what that gave. */
#pragma once

#include "probes/base/dir.h"

struct kmsg_record {
	int64_t sequence;
	int64_t microseconds; /* since boot */
	bool from_kernel;     /* and not written into the log by a program */
	const char *text;     /* with "\xNN" for each byte that is not printable */
};

typedef void kmsg_visitor(const struct kmsg_record *record, void *context);

/* A descriptor, or a negative errno. */
int kmsg_open(const struct dir *root);
/* Visits every record that the log still holds, the oldest first. It disturbs no other reader. */
int kmsg_read(int fd, kmsg_visitor *visit, void *context);
