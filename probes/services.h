/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemons that matter: slurmd and its limit, Fabric Manager, lldpad. */
#pragma once

#include "probes/node.h"

void services_read(const struct dir *root, struct host *host);

enum unit_scope {
	UNITS_ALL,
	UNITS_ON_DISK /* without /run, which the next boot does not have */
};

/* The unit's file that wins; else -ENOENT, or -ERFKILL if it is masked. */
int services_find_unit(const struct dir *root, enum unit_scope scope, const char *name,
		       struct str *ret_path);
/* Of slurmd's unit, in KiB; negative for no limit. */
struct number services_unit_memlock(const struct dir *root, enum unit_scope scope);
