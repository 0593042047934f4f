/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether NVML may be asked. It speaks of the kernel that railhead runs on, whatever --root says,
 * and starting it loads the driver, makes device files and wakes every GPU.
 */
#pragma once

#include "probes/base/file.h"
#include "probes/machine/reader.h"

/* What to give dlopen(), or "" where no library could speak of the machine that is being read. */
struct path nvml_library_for(const struct dir *root);

/* OUTCOME_ANSWERED if starting it would change nothing. */
enum nvml_outcome nvml_obstacle(const struct reading *reading);
