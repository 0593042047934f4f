// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/checks/gpu/nvml_health.h"

#include "policy/checks/gpu/nvml_notes.h"

void advise_on_nvml_code(struct finding *finding, int64_t code)
{
	if (code == CODE_INSUFFICIENT_POWER)
		advise(finding, "Power the node off, and reseat the GPU's power cables.");
	else if (code == CODE_NOT_FOUND)
		advise(finding, "If this ran inside a job or a container, which sees only its own "
				"GPUs, check from outside. Otherwise the kernel log says why the "
				"driver did not start the GPU.");
	else
		advise_remedy(finding, code == CODE_RESET_REQUIRED ? REMEDY_RESET : REMEDY_REBOOT);
}

const struct function *gpu_that_stopped_nvml(const struct node *node)
{
	struct number address = node->host.nvml_stopped_at;

	return known(address) ? node_find(node, address.value) : NULL;
}

static bool has_dead_gpu(const struct layout *layout)
{
	for_each_gpu(gpu, layout)
		if (!function_answers(gpu->function))
			return true;
	return false;
}

static void note_refusal(struct judge *judge)
{
	int64_t code = judge->node->host.nvml_code.value;
	struct finding *finding;

	finding = note(judge, code_is_a_fault(code) ? STATUS_FAIL : STATUS_WARN, NULL,
		       "the GPUs' health is not known, as NVML did not start: %s",
		       nvml_code_text(code).s);
	if (code_is_a_fault(code))
		advise_on_nvml_code(finding, code);
	else
		advise(finding, "If `nvidia-smi` fails too, look for the cause in the kernel log.");
}

static void note_lost_worker(struct judge *judge, const char *what)
{
	const struct function *gpu = gpu_that_stopped_nvml(judge->node);
	struct finding *finding;

	if (gpu)
		finding = note_gpu(
			judge, STATUS_WARN, gpu,
			"was read only in part: NVML %s while it was asked about this GPU", what);
	else
		finding = note(judge, STATUS_WARN, NULL, "NVML %s, so the GPUs may hide a fault",
			       what);
	advise(finding, "Check again; if it stays so, look for the cause in the kernel log.");
}

static void note_stuck_worker(struct judge *judge)
{
	struct finding *finding = note(judge, STATUS_FAIL, NULL,
				       "the GPU driver hangs: an earlier run's call to NVML still "
				       "sleeps in the kernel");

	/* A driver that hangs on one node may well hang on all of them. */
	finding->is_local = finding->is_hardware = false;
	finding->is_a_hang = true;
	advise_remedy(finding, REMEDY_REBOOT);
}

/* One slow call is no evidence against the node. One that cannot even be killed is. */
void judge_nvml(struct judge *judge)
{
	const struct host *host = &judge->node->host;
	int64_t outcome = host->nvml.value, code = host->nvml_code.value;

	if (outcome == OUTCOME_STILL_HANGS)
		note_stuck_worker(judge);
	else if (outcome == OUTCOME_TIMED_OUT)
		note_lost_worker(judge, "did not return in time");
	else if (outcome == OUTCOME_CRASHED)
		note_lost_worker(judge, "crashed");
	else if (outcome == OUTCOME_NOT_RUN)
		note_lost_worker(judge, "lost its worker, perhaps for want of memory");
	else if (outcome == OUTCOME_REFUSED && !nvml_code_is_harmless(code) &&
		 code != CODE_LIB_RM_VERSION_MISMATCH && !has_dead_gpu(judge->layout))
		note_refusal(judge);
	else if (outcome != OUTCOME_ANSWERED || !known(host->nvml))
		note_if_nvml_is_silent(judge);
}
