// SPDX-License-Identifier: GPL-2.0-or-later
/* gpu.fabric: whether each GPU has registered with the NVLink switches, and what they say of it. */
#include "policy/checks/gpu/nvml_notes.h"

#define CONFIGURATION_BITS 0xf

static const char *const configuration_faults[CONFIGURATION_BITS + 1] = {
	[2] = "its system GUID is wrong",
	[3] = "its chassis serial number is wrong",
	[4] = "it is in no partition",
	[5] = "it has too few NVLinks",
	[6] = "its firmware does not fit the others'",
	[7] = "its place in the rack is invalid",
	[8] = "its state is invalid",
};

static bool health_says(const struct function *gpu, enum fabric_health_shift shift)
{
	return (gpu->fabric_health.value >> shift & 3) == HEALTH_TRUE;
}

static void advise_on_manager(const struct judge *judge, struct finding *finding)
{
	if (layout_is_nvlink_tray(judge->layout))
		advise(finding, "Look at the rack's NVLink switches and their manager, which run "
				"outside this node. Once they are sound, reboot the node.");
	else
		advise(finding, "Read /var/log/fabricmanager.log. The GPUs need a reset: stop "
				"Fabric Manager and all that uses them, run `nvidia-smi "
				"--gpu-reset`, and start it again; or reboot the node.");
}

static bool note_if_unregistered(struct judge *judge, const struct function *gpu)
{
	bool is_pending = gpu->fabric_state.value != FABRIC_COMPLETED;
	struct finding *finding;
	struct str found;

	if (is_pending)
		found = str_format("%s", gpu->fabric_state.value == FABRIC_NOT_STARTED
						 ? "not started"
						 : "in progress");
	else if (gpu->fabric_status.value)
		found = str_format("failed with NVML's code %d", (int)gpu->fabric_status.value);
	else
		return false;
	finding = note_gpu(judge, STATUS_FAIL, gpu,
			   "has not joined the NVLink fabric, so CUDA cannot use it: its "
			   "registration %s %s",
			   is_pending ? "is" : "has", found.s);
	contrast(finding, found, str_format("completed"));
	if (is_pending)
		allow_for_training(judge, finding);
	advise_on_manager(judge, finding);
	return true;
}

static const char *fault_of(const struct function *gpu)
{
	int64_t configuration =
		gpu->fabric_health.value >> HEALTH_INCORRECT_CONFIGURATION & CONFIGURATION_BITS;

	if (configuration > HEALTH_CONFIGURATION_GOOD)
		return configuration_faults[configuration] ?: "its configuration is wrong";
	if (health_says(gpu, HEALTH_ROUTE_UNHEALTHY))
		return "a route to it is unhealthy";
	if (gpu->fabric_summary.value == SUMMARY_UNHEALTHY)
		return "the driver calls it unhealthy";
	return NULL;
}

static const char *weakness_of(const struct function *gpu)
{
	if (health_says(gpu, HEALTH_DEGRADED_BW))
		return "its bandwidth is degraded";
	if (health_says(gpu, HEALTH_ROUTE_RECOVERY))
		return "a route to it is being recovered";
	if (health_says(gpu, HEALTH_ACCESS_TIMEOUT_RECOVERY))
		return "it is recovering from an access that timed out";
	if (gpu->fabric_summary.value == SUMMARY_LIMITED_CAPACITY)
		return "its capacity is limited";
	return NULL;
}

static bool share_a_clique(const struct function *a, const struct function *b)
{
	return text_equal(a->fabric_cluster.value, b->fabric_cluster.value) &&
	       text_equal(a->fabric_clique.value, b->fabric_clique.value);
}

/* On a tie every GPU is odd. */
static bool is_odd_in_tray(const struct layout *layout, const struct function *function)
{
	size_t alike = 0, others = 0;

	for_each_answering_gpu(gpu, layout) {
		if (share_a_clique(gpu->function, function))
			alike++;
		else
			others += known(gpu->function->fabric_cluster);
	}
	return others >= alike;
}

static const char *isolation_of(const struct layout *layout, const struct function *gpu)
{
	if (!layout_is_nvlink_tray(layout))
		return NULL;
	if (!known(gpu->fabric_cluster))
		return "it is in no NVLink domain, so it cannot reach other trays";
	if (is_odd_in_tray(layout, gpu))
		return "its clique is not that of the tray's other GPUs";
	return NULL;
}

static void judge_gpu(struct judge *judge, const struct function *gpu)
{
	bool has_fabric = gpu->fabric_state.value != FABRIC_NOT_SUPPORTED;
	const char *fault = fault_of(gpu);
	const char *weakness = weakness_of(gpu) ?: isolation_of(judge->layout, gpu);

	if (note_if_gpu_has_failed(judge, gpu) ||
	    note_if_nvml_failed(judge, gpu, gpu->fabric_state.is, "its place in the NVLink fabric"))
		return;
	if (!has_fabric && (!weakness || absent(gpu->fabric_state)))
		return;
	if (check_has_failed(judge, CHECK_gpu_nvlink, gpu)) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, gpu, "is not judged: it lacks NVLinks");
		return;
	}
	if (has_fabric && note_if_unregistered(judge, gpu))
		return;
	if (fault)
		advise_on_manager(judge, note_gpu(judge, STATUS_FAIL, gpu,
						  "cannot use the NVLink fabric: %s", fault));
	else if (weakness)
		advise_on_manager(judge,
				  note_gpu(judge, STATUS_WARN, gpu,
					   "has only part of the NVLink fabric: %s", weakness));
	else
		note_gpu(judge, STATUS_PASS, gpu, "has joined the NVLink fabric");
}

static void judge_gpu_fabric(struct judge *judge)
{
	size_t before = judge->findings->count;

	if (note_if_nvml_is_silent(judge) || note_if_nvlink_is_unused(judge))
		return;
	if (check_has_failed(judge, CHECK_host_fabric_manager, NULL)) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL,
			  "the GPUs register with Fabric Manager, which is not running");
		return;
	}
	for_each_answering_gpu(gpu, judge->layout)
		judge_gpu(judge, gpu->function);
	for_each_gpu(gpu, judge->layout)
		note_if_unanswered(judge, gpu->function);
	if (judge->findings->count == before)
		note_skip(judge, WHY_NOT_APPLICABLE, NULL,
			  "NVML gives no fabric state for these GPUs");
}

const struct check check_gpu_fabric = {
	.id = CHECK_gpu_fabric,
	.judge_node = judge_gpu_fabric,
	.can_fail = true,
	.settles = true,
	.follows_apply = true,
	.step = IN_STEP(STEP_GPUDIRECT),
	.stops_traffic = true,
	.finds = "Fails if a GPU has not managed to register with the NVLink switches, or if the "
		 "driver says that its routes or its configuration are bad. Warns of reduced "
		 "bandwidth, and of a recovery that is under way. On a GB200 or GB300 tray, it "
		 "also warns if a GPU is in no NVLink domain, or cannot reach the same GPUs as "
		 "the rest of the tray (it is in another clique).",
	.reads = "Each GPU's fabric state, from NVIDIA's management library (NVML). GPUs before "
		 "the H100, PCIe cards and boards without a switch have none.",
	.matters = "CUDA cannot start on a GPU that failed to register, even while Fabric Manager "
		   "runs and every link is up.",
	.mend = "Reset the GPUs and restart Fabric Manager, or reboot. In a rack, look at its "
		"NVLink switches first.",
};
