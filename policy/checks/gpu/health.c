// SPDX-License-Identifier: GPL-2.0-or-later
/* gpu.health: what the driver says of each GPU. One finding a GPU, for the worst of it. */
#include "policy/checks/gpu/nvml_health.h"
#include "policy/checks/gpu/nvml_notes.h"
#include "policy/findings/counters.h"
#include "probes/facts/models.h"

/* A bit error rate of 1e-12 on 16 lanes. It doubles with each generation. */
#define REPLAYS_A_MINUTE_AT_GEN4 16
#define REPLAYS_A_MINUTE_AT_GEN5 31

static void note_unopened(struct judge *judge, const struct function *gpu)
{
	int64_t code = gpu->gpu_code.value;
	bool fails = code_is_a_fault(code) || code == CODE_UNKNOWN;

	if (nvml_code_is_harmless(code)) {
		note_skip(judge, WHY_NOT_IN_SOURCE, gpu, "is not judged: %s",
			  nvml_code_text(code).s);
		keep_drain(judge);
		return;
	}
	advise_on_nvml_code(note_gpu(judge, fails ? STATUS_FAIL : STATUS_WARN, gpu,
				     "does not answer its driver's library: %s",
				     nvml_code_text(code).s),
			    code);
}

static size_t count_wanting_reboot(const struct layout *layout)
{
	size_t count = 0;

	for_each_gpu(gpu, layout)
		count += gpu->function->recovery_action.value == RECOVERY_NODE_REBOOT;
	return count;
}

/* Its finding asks for the reboot already, and names the cause. */
static bool lost_gpu_is_told(const struct judge *judge)
{
	for_each_gpu(gpu, judge->layout) {
		const struct function *function = gpu->function;

		if (!function_answers(function) &&
		    check_has_failed(judge, CHECK_gpu_alive, function))
			return true;
		if (function->gpu_code.value == CODE_GPU_IS_LOST &&
		    !recovery_is_needed(function->recovery_action.value))
			return true;
	}
	return false;
}

static bool note_if_worn_out(struct judge *judge, const struct function *gpu)
{
	const char *what;

	if (is_true(gpu->remap_failed))
		what = "has bad memory that it could not remap to a spare row";
	else if (is_true(gpu->sram_exceeded))
		what = "has had more uncorrected errors in its SRAM than NVIDIA allows";
	else if (gpu->pages_unretired.value > 0)
		what = "has bad pages of memory that could not be taken out of use";
	else
		return false;
	advise_remedy(note_gpu(judge, STATUS_FAIL, gpu, "%s", what), REMEDY_REPLACE);
	return true;
}

static bool note_if_recovery_is_due(struct judge *judge, const struct function *gpu)
{
	int action = (int)gpu->recovery_action.value;
	bool reboots = action == RECOVERY_NODE_REBOOT;
	struct finding *finding;

	if (action == RECOVERY_NONE)
		return false;
	if (reboots && lost_gpu_is_told(judge)) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, gpu,
			  "waits for a reboot, since another GPU is lost");
		return true;
	}
	if (reboots && count_wanting_reboot(judge->layout) > 1)
		return true;
	if (recovery_is_needed(action)) {
		finding = note_gpu(judge, STATUS_FAIL, gpu, "needs %s, its driver says",
				   reboots ? "a reboot of the node" : "a reset");
	} else {
		finding = note_gpu(
			judge, STATUS_WARN, gpu,
			"is recovering from a fault: its driver asks for action %d%s", action,
			action == RECOVERY_DRAIN_P2P ? ", that traffic with other GPUs stop" : "");
		advise(finding,
		       "Check again when its jobs have ended, and go on only if it stays so.");
	}
	contrast(finding, str_format("recovery action %d", action), str_format("none"));
	advise_remedy(finding, reboots ? REMEDY_REBOOT : REMEDY_RESET);
	return true;
}

static bool note_if_memory_is_mending(struct judge *judge, const struct function *gpu)
{
	int errors = (int)gpu->uncorrected_errors.value;
	enum remedy remedy = REMEDY_RESET;
	struct finding *finding;
	struct str what = { "" };

	if (errors > 0)
		str_join(&what, "", "%d uncorrected error%s since its driver started it", errors,
			 plural(errors));
	if (is_true(gpu->remap_pending))
		str_join(&what, ", and ", "a bad row of memory that waits to be remapped");
	if (is_true(gpu->repair_pending))
		str_join(&what, ", and ", "a bad unit that waits to be repaired");
	if (is_true(gpu->retirement_pending) || gpu->pages_pending.value > 0) {
		str_join(&what, ", and ", "bad pages of memory that wait to be retired");
		remedy = REMEDY_REBOOT;
	}
	if (!what.s[0])
		return false;
	finding = note_gpu(judge, STATUS_WARN, gpu, "has %s", what.s);
	advise(finding, "This can wait until its jobs have ended.");
	/* amdgpu's counts outlast a reset. */
	advise_remedy(finding, gpu->vendor.value == VENDOR_AMD ? REMEDY_REBOOT : remedy);
	return true;
}

/* A moment's slowdown is ordinary. Where no state is kept, one look is all there is. */
static bool note_if_slowed(struct judge *judge, const struct function *gpu)
{
	int64_t reasons = gpu->clock_reasons.value & SLOWDOWNS;

	if (!reasons || is_false(gpu->earlier_slowdowns))
		return false;
	if (reasons & SLOWDOWN_THERMAL)
		advise(note_gpu(judge, STATUS_WARN, gpu,
				"is too hot, and its thermal slowdown at least halves its clock"),
		       "Check the node's fans or coolant, and the GPU's heat sink.");
	else
		advise(note_gpu(judge, STATUS_WARN, gpu,
				"is held by the power brake, which at least halves its clock"),
		       "Check the node's power supplies and their feeds, and read the BMC's log.");
	return true;
}

static bool note_if_replaying(struct judge *judge, const struct function *gpu)
{
	const struct counter *replays = &gpu->pcie_replays;
	int64_t gen = known(gpu->max_gen) ? MIN(gpu->max_gen.value, 8) : 5;
	int64_t limit = gen < 5 ? REPLAYS_A_MINUTE_AT_GEN4 : REPLAYS_A_MINUTE_AT_GEN5 << (gen - 5);
	struct finding *finding;

	if (!replays->seconds || replays->rise <= limit ||
	    replays->rise * 60 <= limit * replays->seconds)
		return false;
	finding = note_gpu(judge, STATUS_WARN, gpu, "had to send %lld PCIe packets again in %s",
			   (long long)replays->rise, span_text(replays->seconds).s);
	contrast(finding,
		 str_format("%lld a minute", (long long)(replays->rise * 60 / replays->seconds)),
		 str_format("at most %d a minute", (int)limit));
	advise(finding, "Its PCIe link is noisy. Reseat the GPU, its riser and its cable.");
	return true;
}

static bool note_if_incomplete(struct judge *judge, const struct function *gpu)
{
	const struct {
		struct fact is;
		const char *what;
	} facts[] = {
		{ .is = gpu->recovery_action.is, .what = "its recovery action" },
		{ .is = gpu->remap_failed.is, .what = "its remapped rows" },
		{ .is = gpu->pages_unretired.is, .what = "its bad pages" },
		{ .is = gpu->uncorrected_errors.is, .what = "its uncorrected errors" },
	};
	bool has_any = false;

	for_each_row(fact, facts) {
		if (fact->is.state == FACT_UNREADABLE)
			return note_if_nvml_failed(judge, gpu, fact->is, fact->what);
		has_any |= fact->is.state == FACT_KNOWN;
	}
	if (!has_any)
		note_skip(judge, WHY_NOT_IN_SOURCE, gpu, "is not judged: %s its memory errors",
			  unseen(gpu->uncorrected_errors) ? "this source does not show"
							  : "its driver does not give");
	return !has_any;
}

static void judge_gpu(struct judge *judge, const struct function *gpu)
{
	if (is_true(gpu->vgpu) || is_true(gpu->gpu_suspended)) {
		note_skip(judge, WHY_NOT_APPLICABLE, gpu, "is not judged: %s",
			  is_true(gpu->vgpu)
				  ? "it is a share of a GPU, whose health only the host sees"
				  : "it is asleep, and a question would wake it");
		keep_drain(judge);
		return;
	}
	if (note_if_worn_out(judge, gpu))
		return;
	if (gpu->gpu_code.value && !recovery_is_needed(gpu->recovery_action.value)) {
		note_unopened(judge, gpu);
		return;
	}
	if (note_if_recovery_is_due(judge, gpu) || note_if_memory_is_mending(judge, gpu) ||
	    note_if_slowed(judge, gpu) || note_if_replaying(judge, gpu))
		return;
	if (gpu != gpu_that_stopped_nvml(judge->node) && !note_if_incomplete(judge, gpu))
		note_gpu(judge, STATUS_PASS, gpu, "has no fault that its driver knows of");
}

static void judge_gpu_health(struct judge *judge)
{
	size_t rebooting = count_wanting_reboot(judge->layout);
	size_t first = judge->findings->count;

	judge_nvml(judge);
	/* The driver may set this for all its GPUs, sound ones too. */
	if (rebooting > 1 && !lost_gpu_is_told(judge))
		advise_remedy(note(judge, STATUS_FAIL, NULL,
				   "the driver says of %zu GPUs that the node needs a reboot",
				   rebooting),
			      REMEDY_REBOOT);
	for_each_gpu(gpu, judge->layout) {
		const struct function *function = gpu->function;

		if (known(function->gpu_code) ||
		    (text_equal(function->driver.value, "amdgpu") && function_answers(function)))
			judge_gpu(judge, function);
		else if (gpu_that_stopped_nvml(judge->node))
			note_if_unanswered(judge, function);
	}
	/* A worker may sleep only until the GPUs have started. No waiting mends anything else. */
	for (size_t i = first; i < judge->findings->count; i++)
		judge->findings->list[i].is_settled =
			judge->node->host.nvml.value != OUTCOME_STILL_HANGS;
}

const struct check check_gpu_health = {
	.id = CHECK_gpu_health,
	.judge_node = judge_gpu_health,
	.can_fail = true,
	.settles = true,
	.is_local = true,
	.is_hardware = true,
	.step = IN_STEP(STEP_GPUDIRECT),
	.stops_traffic = true,
	.finds = "Fails if the driver has lost a GPU, asks for a reset or a reboot, or still "
		 "hangs from the run before. Also fails if a GPU has bad memory that it cannot "
		 "take out of use. Warns of uncorrected memory errors, of a repair that waits for "
		 "a reset, and of many resent PCIe packets. Warns if heat or the power brake "
		 "slows a GPU in two runs in a row, and if NVML answers late or crashes.",
	.reads = "NVML, NVIDIA's management library, if the GPUs are awake. On AMD's GPUs, the "
		 "error counts and bad pages in amdgpu's `ras` folder.",
	.matters = "Such a GPU stays on the bus and keeps its driver. Each job that gets it "
		   "fails, or holds up the job's other GPUs.",
	.mend = "Reset the GPU, reboot the node or replace the GPU, as the finding says.",
};
