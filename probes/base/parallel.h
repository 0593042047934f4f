/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Many small independent tasks, on a few of the CPUs that this process may use. */
#pragma once

#include <stddef.h>

/* Returns when `task` has run for each index below `count`. Inside a worker only, as it may hang.
 */
void parallel_run(size_t count, void (*task)(void *context, size_t index), void *context);
