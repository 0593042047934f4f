/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a GPU's driver says of it: through NVML, NVIDIA's management library, or in amdgpu's files.
 * A fact is absent where the driver was asked and does not offer it. Numbers are NVML's own.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MAX_NVLINKS 36 /* of one GPU */

/* How far the questions to NVML got. Unseen where the source is not the running machine. */
enum nvml_outcome {
	OUTCOME_ANSWERED,
	OUTCOME_NO_DEVICE_FILES,
	OUTCOME_GPUS_ASLEEP,
	OUTCOME_NO_LIBRARY,
	OUTCOME_OLD_LIBRARY,
	OUTCOME_REFUSED, /* it did not start, and `nvml_code` says why */
	OUTCOME_TIMED_OUT,
	OUTCOME_STILL_HANGS, /* in an earlier run's worker */
	OUTCOME_CRASHED,
	OUTCOME_NOT_RUN, /* its worker could not start, or was killed from outside */
};

enum nvml_code {
	CODE_SUCCESS = 0,
	CODE_INVALID_ARGUMENT = 2,
	CODE_NOT_SUPPORTED = 3,
	CODE_NO_PERMISSION = 4,
	CODE_NOT_FOUND = 6,
	CODE_INSUFFICIENT_POWER = 8,
	CODE_DRIVER_NOT_LOADED = 9,
	CODE_IRQ_ISSUE = 11,
	CODE_FUNCTION_NOT_FOUND = 13,
	CODE_GPU_IS_LOST = 15,
	CODE_RESET_REQUIRED = 16,
	CODE_OPERATING_SYSTEM = 17,
	CODE_LIB_RM_VERSION_MISMATCH = 18,
	CODE_ARGUMENT_VERSION_MISMATCH = 25,
	CODE_UNKNOWN = 999,
};

/* Whether it says that the GPU is unusable, whichever call returned it. */
static inline bool code_is_a_fault(int64_t code)
{
	return code == CODE_INSUFFICIENT_POWER || code == CODE_IRQ_ISSUE ||
	       code == CODE_GPU_IS_LOST || code == CODE_RESET_REQUIRED;
}

/* Later drivers add more. */
enum recovery_action {
	RECOVERY_NONE,
	RECOVERY_GPU_RESET,
	RECOVERY_NODE_REBOOT,
	RECOVERY_DRAIN_P2P,
	RECOVERY_DRAIN_AND_RESET,
};

/* Bits of `clock_reasons`. Each at least halves the clock. */
#define SLOWDOWN_THERMAL 0x40
#define SLOWDOWN_POWER_BRAKE 0x80
#define SLOWDOWNS (SLOWDOWN_THERMAL | SLOWDOWN_POWER_BRAKE)

enum fabric_state {
	FABRIC_NOT_SUPPORTED,
	FABRIC_NOT_STARTED,
	FABRIC_IN_PROGRESS,
	FABRIC_COMPLETED
};

/* Where each answer starts in `fabric_health`. They have two bits, and the configuration four. */
enum fabric_health_shift {
	HEALTH_DEGRADED_BW = 0,
	HEALTH_ROUTE_RECOVERY = 2,
	HEALTH_ROUTE_UNHEALTHY = 4,
	HEALTH_ACCESS_TIMEOUT_RECOVERY = 6,
	HEALTH_INCORRECT_CONFIGURATION = 8,
};
#define HEALTH_TRUE 1 /* and 2 is false, so a healthy mask is not zero */
#define HEALTH_CONFIGURATION_GOOD 1

enum fabric_summary {
	SUMMARY_NOT_SUPPORTED,
	SUMMARY_HEALTHY,
	SUMMARY_UNHEALTHY,
	SUMMARY_LIMITED_CAPACITY
};

extern const char *const nvml_outcome_names[];

/* clang-format off */
#define NVML_FACTS(X) \
	X(word, nvml, .words = nvml_outcome_names, .runs_on = true) \
	X(number, nvml_code, .runs_on = true) /* with which it started, or refused to */ \
	X(text, nvml_version)		/* of the driver that the library's file is named for */ \
	/* the GPU that it was asked about when it hung or crashed */ \
	X(address, nvml_stopped_at, .runs_on = true) \
	X(flag, nvlink_disabled)	/* by the driver's option NvLinkDisable */

#define GPU_HEALTH_FACTS(X) \
	/* on the board's label */ \
	X(text, gpu_serial, .is_label = true, .recorded = "serial number") \
	X(text, gpu_uuid, .is_label = true, .recorded = "UUID") \
	X(number, gpu_module)		/* its place on the baseboard; absent on a card */ \
	X(text, vbios, .compared = "vbios", .recorded = "VBIOS") \
	X(flag, gpu_suspended, .runs_on = true) /* so amdgpu was not asked */ \
	X(number, gpu_code)		/* NVML's, on opening it; or a later one that says it is lost */ \
	X(flag, vgpu)			/* a guest's share of a GPU */ \
	X(flag, mig) \
	X(number, recovery_action)	/* known only where the driver offers it */ \
	X(number, uncorrected_errors, .runs_on = true) /* since the driver started the GPU */ \
	X(number, remapped_rows)	/* in its life */ \
	X(flag, remap_pending) \
	X(flag, remap_failed) \
	X(flag, retirement_pending) \
	X(flag, repair_pending) \
	X(flag, sram_exceeded)		/* more errors in its caches than NVIDIA allows */ \
	X(number, pages_retired)	/* amdgpu's bad pages: out of use, */ \
	X(number, pages_pending)	/* about to be, */ \
	X(number, pages_unretired)	/* and those that could not be taken out */ \
	X(hex, clock_reasons, .runs_on = true) \
	/* at the run before; unseen where no state is kept */ \
	X(hex, earlier_slowdowns, .runs_on = true) \
	X(counter, pcie_replays)

#define NVLINK_FACTS(X) \
	X(number, nvlinks_up)		/* active, or asleep to save power */ \
	X(bytes, nvlinks_down)		/* the numbers of the others, with or without a peer */ \
	X(counter, nvlink_recoveries)	/* of all links; on Blackwell, only those that failed */ \
	X(number, fabric_state) \
	X(number, fabric_status)	/* an NVML code, once the state is completed */ \
	X(hex, fabric_health) \
	X(number, fabric_summary) \
	/* the UUID of its NVLink domain; absent where all zeros */ \
	X(text, fabric_cluster, .is_label = true) \
	/* its partition of that domain */ \
	X(text, fabric_clique, .compared = "nvlink_clique", .is_label = true)
/* clang-format on */
