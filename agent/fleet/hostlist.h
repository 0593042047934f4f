/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets of hosts, written as `scontrol show hostlistsorted` writes them. */
#pragma once

#include "probes/base/memory.h"

#define AUTO_HOSTS AUTO(hosts_free)

/* The names are borrowed. */
struct hosts {
	const char **names;
	size_t count;
};

/* Slurm's order: by prefix, then by the width of the last number, then by its value. */
int host_compare(const char *a, const char *b);

/* Add them in that order; a name that has just been added is left out. */
void hosts_add(struct hosts *hosts, const char *name);
void hosts_free(struct hosts *hosts);
/* "gpu[001-016,020],login1"; the caller frees it. */
char *hosts_text(const struct hosts *hosts);
