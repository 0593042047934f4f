/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a command that only looks finds the state: under --root, in the captured tree. */
#pragma once

#include "agent/cli/options.h"
#include "probes/base/file.h"
#include "probes/machine/machine.h"

struct state_folders {
	struct path run, durable;
};

/* The result has only its folders, and points into `ret_folders`. */
struct machine machine_to_look_at(const struct options *options, struct state_folders *ret_folders);
