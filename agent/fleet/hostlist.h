/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets of hosts, written as `scontrol show hostlistsorted` writes them. */
#pragma once

#include "probes/base/error.h"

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

/* The other way, in Slurm's order. These names are owned, also on failure: free them with
 * hosts_free_parsed(). */
int hosts_parse(const char *list, struct hosts *ret_hosts, struct error *err);
void hosts_free_parsed(struct hosts *hosts);
void hosts_sort(struct hosts *hosts);
