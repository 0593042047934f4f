// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/checks/gpu/nvml_notes.h"

#include "probes/facts/models.h"

#define WHOLE_BOARD 8
#define TRAINING_SECONDS 600

static const struct {
	int code;
	const char *meaning;
} meanings[] = {
	{ .code = CODE_NOT_SUPPORTED, .meaning = "it is not supported" },
	{ .code = CODE_NO_PERMISSION, .meaning = "permission is denied" },
	{ .code = CODE_NOT_FOUND, .meaning = "the driver does not know the GPU" },
	{ .code = CODE_INSUFFICIENT_POWER, .meaning = "a power cable is not attached" },
	{ .code = CODE_DRIVER_NOT_LOADED, .meaning = "it finds no driver" },
	{ .code = CODE_IRQ_ISSUE, .meaning = "a GPU's interrupts do not arrive" },
	{ .code = CODE_GPU_IS_LOST, .meaning = "the driver has lost the GPU" },
	{ .code = CODE_RESET_REQUIRED, .meaning = "a reset is required" },
	{ .code = CODE_OPERATING_SYSTEM, .meaning = "a sandbox blocks the GPUs' device files" },
	{ .code = CODE_LIB_RM_VERSION_MISMATCH, .meaning = "it does not match the driver" },
	{ .code = CODE_UNKNOWN, .meaning = "an unknown error" },
};

struct str nvml_code_text(int64_t code)
{
	for_each_row(row, meanings)
		if (row->code == code)
			return str_format("%s (NVML's code %d)", row->meaning, row->code);
	return str_format("NVML's code %d", (int)code);
}

bool nvml_code_is_harmless(int64_t code)
{
	return code == CODE_NOT_SUPPORTED || code == CODE_NO_PERMISSION ||
	       code == CODE_DRIVER_NOT_LOADED || code == CODE_FUNCTION_NOT_FOUND ||
	       code == CODE_OPERATING_SYSTEM;
}

static bool is_for_nvml(const struct function *gpu)
{
	return gpu->vendor.value == VENDOR_NVIDIA && function_takes_commands(gpu) &&
	       (unseen(gpu->driver) || text_equal(gpu->driver.value, "nvidia"));
}

bool has_gpu_for_nvml(const struct layout *layout)
{
	for_each_gpu(gpu, layout)
		if (is_for_nvml(gpu->function))
			return true;
	return false;
}

void keep_drain(struct judge *judge)
{
	judge->findings->list[judge->findings->count - 1].keeps_drain = true;
}

void note_if_unanswered(struct judge *judge, const struct function *gpu)
{
	if (!is_for_nvml(gpu) || gpu_answered(gpu))
		return;
	note_skip(judge, WHY_TOLD_ELSEWHERE, gpu, "is not judged: NVML gave no answer for it");
	keep_drain(judge);
}

static void note_not_asked(struct judge *judge, const char *why, const char *advice)
{
	struct finding *finding =
		note(judge, STATUS_SKIP, NULL, "the GPUs were not asked: %s", why);

	finding->why = WHY_NOT_IN_SOURCE;
	if (advice)
		advise(finding, "%s", advice);
}

static void note_silence(struct judge *judge)
{
	const struct host *host = &judge->node->host;
	int64_t outcome = host->nvml.value;

	if (!known(host->nvml))
		note_skip(judge, WHY_NOT_IN_SOURCE, NULL,
			  "this source does not show what NVML says of the GPUs");
	else if (outcome == OUTCOME_NO_LIBRARY && judge->policy->drivers == DRIVERS_CONTAINER)
		note_not_asked(judge, "NVML is in the driver's container, and not on the host",
			       NULL);
	else if (outcome == OUTCOME_NO_LIBRARY)
		note_not_asked(judge, "NVML, the library libnvidia-ml.so.1, cannot be loaded",
			       "Install it, in exactly the driver's version.");
	else if (outcome == OUTCOME_OLD_LIBRARY)
		note_not_asked(judge, "NVML is too old, and lacks the calls that find a GPU", NULL);
	else if (outcome == OUTCOME_NO_DEVICE_FILES)
		note_not_asked(judge, "/dev/nvidiactl is missing, and NVML would make it",
			       "Start nvidia-persistenced, or give the container /dev/nvidia*.");
	else if (outcome == OUTCOME_GPUS_ASLEEP)
		note_not_asked(
			judge, "NVML would wake those that are asleep",
			"Start nvidia-persistenced in persistence mode, which keeps them awake.");
	else if (outcome == OUTCOME_REFUSED && nvml_code_is_harmless(host->nvml_code.value))
		note_not_asked(judge,
			       str_format("NVML did not start, as %s",
					  nvml_code_text(host->nvml_code.value).s)
				       .s,
			       NULL);
	else
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL, "no GPU answered through NVML");
}

bool note_if_nvml_is_silent(struct judge *judge)
{
	for_each_answering_gpu(gpu, judge->layout)
		return false;
	if (!has_gpu_for_nvml(judge->layout))
		return true;
	note_silence(judge);
	/* Without persistence, the GPUs fall asleep as soon as a drained node's jobs have ended. */
	keep_drain(judge);
	return true;
}

bool layout_is_nvlink_tray(const struct layout *layout)
{
	return layout->grace && layout->platform->board;
}

/* Four GPUs may be a board or half of one, so only the largest size is sure. */
static bool has_part_of_a_board(const struct layout *layout)
{
	int whole = layout_is_nvlink_tray(layout) ? layout->platform->board : WHOLE_BOARD;

	return layout->guest && (int)layout->gpu_count < whole &&
	       layout->policy->gpu_nvlinks == UNSET;
}

static const char *why_nvlink_is_unused(const struct layout *layout)
{
	if (layout->policy->gpu_nvlinks == 0)
		return "the policy wants no NVLinks";
	if (is_true(layout->node->host.nvlink_disabled))
		return "the driver's option NvLinkDisable turns NVLink off";
	for_each_gpu(gpu, layout) {
		if (is_true(gpu->function->mig))
			return "a GPU is split up by MIG, which takes NVLinks down";
		if (is_true(gpu->function->vgpu))
			return "this guest has only a share of a GPU";
	}
	if (has_part_of_a_board(layout))
		return "this guest may have only a part of a board; set `gpus.nvlinks` to check it "
		       "anyway";
	return NULL;
}

bool note_if_nvlink_is_unused(struct judge *judge)
{
	const char *why = why_nvlink_is_unused(judge->layout);

	if (why)
		note_skip(judge, WHY_NOT_APPLICABLE, NULL, "%s", why);
	return why;
}

bool note_if_nvml_failed(struct judge *judge, const struct function *gpu, struct fact is,
			 const char *what)
{
	struct finding *finding;

	if (is.state == FACT_KNOWN || is.state == FACT_ABSENT)
		return false;
	if (is.state == FACT_UNSEEN) {
		note_if_unread(judge, gpu, is, what);
	} else if (is.lost) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, gpu,
			  "is not judged: the read of %s did not end", what);
	} else if (is.error == ENOSYS) {
		note_skip(judge, WHY_NOT_IN_SOURCE, gpu,
			  "is not judged: NVML is too old to give %s", what);
	} else if (is.error == EACCES || is.error == EPERM) {
		note_skip(judge, WHY_NOT_IN_SOURCE, gpu, "is not judged: only root may read %s",
			  what);
	} else {
		finding = note_gpu(judge, STATUS_WARN, gpu,
				   "has no reading: its driver gave an error for %s", what);
		advise(finding,
		       "Check again; if it stays so, look for the cause in the kernel log.");
	}
	keep_drain(judge);
	return true;
}

bool check_has_failed(const struct judge *judge, enum check_id id, const struct function *subject)
{
	for_each_finding(finding, judge->findings)
		if (finding->check->id == id && finding->subject == subject && finding->blocks &&
		    finding->status == STATUS_FAIL)
			return true;
	return false;
}

static bool has_failed_already(const struct judge *judge, const struct function *gpu)
{
	if (check_has_failed(judge, CHECK_gpu_health, gpu) ||
	    check_has_failed(judge, CHECK_gpu_xid, gpu))
		return true;
	if (gpu->recovery_action.value != RECOVERY_NODE_REBOOT)
		return false;
	/* The driver asks that of all GPUs for the fault of one. */
	for_each_finding(finding, judge->findings)
		if (finding->blocks && (finding->dead || finding->check->id == CHECK_gpu_health))
			return true;
	return false;
}

bool note_if_gpu_has_failed(struct judge *judge, const struct function *gpu)
{
	if (!has_failed_already(judge, gpu))
		return false;
	note_skip(judge, WHY_TOLD_ELSEWHERE, gpu, "is not judged until its own fault is fixed");
	return true;
}

void allow_for_training(const struct judge *judge, struct finding *finding)
{
	struct number uptime = judge->node->host.uptime;

	if (!known(uptime) || uptime.value >= TRAINING_SECONDS)
		return;
	finding->is_local = finding->is_hardware = false;
	advise(finding, "The node has only just booted, and NVLinks take minutes to train: "
			"`railhead check --wait 300` waits for them.");
}
