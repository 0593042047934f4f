/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records in the run folder: JSON objects that speak of one boot, and name it in "boot_id". */
#pragma once

#include "probes/base/json.h"
#include "probes/machine/machine.h"

/* As file_lock(), in the folder, which it makes. -EROFS where this run may not write there. */
int run_dir_lock(const struct machine *machine, const char *name, int64_t wait_ms);

/* NULL if the record is missing, damaged or of another boot. */
json_t *run_dir_load(const struct machine *machine, const char *name, const struct text *boot_id);
/* For a caller that only takes something out of the record, and writes it back. */
json_t *run_dir_load_any_boot(const struct machine *machine, const char *name);

int run_dir_save(const struct machine *machine, const char *name, const json_t *record,
		 struct error *err);
/* Without white space, for the large ones. */
int run_dir_save_compact(const struct machine *machine, const char *name, const json_t *record,
			 struct error *err);

/* A record from far in the future is of a boot that the ID failed to tell apart. */
static inline bool is_from_the_future(int64_t uptime, const struct host *host)
{
	const int64_t slack_seconds = 60;

	return uptime > host->uptime.value + slack_seconds;
}
