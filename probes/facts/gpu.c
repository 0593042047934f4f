// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/facts/gpu.h"

#include <stddef.h>

const char *const nvml_outcome_names[] = {
	[OUTCOME_ANSWERED] = "answered",
	[OUTCOME_NO_DEVICE_FILES] = "no-device-files",
	[OUTCOME_GPUS_ASLEEP] = "gpus-asleep",
	[OUTCOME_NO_LIBRARY] = "no-library",
	[OUTCOME_OLD_LIBRARY] = "old-library",
	[OUTCOME_REFUSED] = "refused",
	[OUTCOME_TIMED_OUT] = "timed-out",
	[OUTCOME_STILL_HANGS] = "still-hangs",
	[OUTCOME_CRASHED] = "crashed",
	[OUTCOME_NOT_RUN] = "not-run",
	NULL,
};
