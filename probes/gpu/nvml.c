// SPDX-License-Identifier: GPL-2.0-or-later
/* NVIDIA's GPUs, through NVML. One worker asks for all: one sick GPU keeps NVML from starting. */
#include "probes/base/worker.h"
#include "probes/facts/models.h"
#include "probes/gpu/nvml_access.h"
#include "probes/gpu/nvml_calls.h"

static struct number read_nvlink_disabled(const struct dir *root)
{
	char text[8192];
	ssize_t length = dir_read_text(root, "proc/driver/nvidia/params", text, sizeof(text));

	if (length < 0)
		return (struct number){ .is = fact_failure((int)length, absent_if_live(root)) };
	/* It is a parameter of its own, or an entry of RegistryDwords. */
	return number_of(strstr(text, "NvLinkDisable: 1") || strstr(text, "NvLinkDisable=1"));
}

/* Every GPU's health comes before any GPU's links, in case the time runs out. */
static void ask_gpus(const struct reading *reading, const struct nvml *nvml)
{
	AUTO_FREE struct nvml_gpu *gpus = alloc_zeroed(reading->subject_count * sizeof(*gpus));
	struct number *stopped_at = &reading->node->host.nvml_stopped_at;

	for (size_t i = 0; i < reading->subject_count; i++) {
		struct function *function = reading->subjects[i];
		struct nvml_gpu *gpu = &gpus[i];
		int code;

		*gpu = (struct nvml_gpu){ .nvml = nvml, .facts = function };
		*stopped_at = number_of(function->address);
		code = nvml->find_gpu(address_text(function->address).s, &gpu->handle);
		function->gpu_code = nvml_number(CODE_SUCCESS, (unsigned int)code);
		if (code == CODE_SUCCESS)
			nvml_read_health(gpu);
	}
	for_each_entry(gpu, gpus, reading->subject_count) {
		*stopped_at = number_of(gpu->facts->address);
		if (!gpu->facts->gpu_code.value)
			nvml_read_links(gpu);
	}
	*stopped_at = (struct number){ 0 };
}

static enum nvml_outcome ask(const struct reading *reading, const char *library)
{
	struct host *host = &reading->node->host;
	enum nvml_outcome obstacle;
	struct nvml nvml;

	if (!nvml_load(library, &nvml, &host->nvml_version))
		return OUTCOME_NO_LIBRARY;
	if (!nvml.init || !nvml.find_gpu)
		return OUTCOME_OLD_LIBRARY;
	obstacle = nvml_obstacle(reading);
	if (obstacle != OUTCOME_ANSWERED)
		return obstacle;
	host->nvml_code = nvml_number(CODE_SUCCESS, (unsigned int)nvml.init());
	if (host->nvml_code.value)
		return OUTCOME_REFUSED;
	host->nvlink_disabled = read_nvlink_disabled(reading->root);
	ask_gpus(reading, &nvml);
	if (nvml.shutdown)
		nvml.shutdown();
	return OUTCOME_ANSWERED;
}

static void read_nvml(const struct reading *reading)
{
	struct path library = nvml_library_for(reading->root);

	if (*library.s)
		reading->node->host.nvml = number_of(ask(reading, library.s));
}

static void tell_loss(struct node *node, int error, bool of_earlier_run)
{
	enum nvml_outcome outcome = OUTCOME_NOT_RUN;

	if (of_earlier_run)
		outcome = OUTCOME_STILL_HANGS;
	else if (error == STEP_STALLED)
		outcome = OUTCOME_TIMED_OUT;
	else if (error == STEP_CRASHED)
		outcome = OUTCOME_CRASHED;
	node->host.nvml = number_of(outcome);
}

/* Without the driver bound, starting the library would load it. */
static bool is_to_be_asked(const struct reading *reading)
{
	const struct function *gpu = reading->function;

	if (reading->questions->spares_nvml)
		return false;
	return gpu->vendor.value == VENDOR_NVIDIA && text_equal(gpu->driver.value, "nvidia") &&
	       function_takes_commands(gpu);
}

const struct reader nvml_reader = {
	.name = "nvml",
	.what = "the GPUs' health",
	.facts = &gpu_health_block,
	.more_facts = &nvlink_block,
	.pass = PASS_NVML,
	.subject = EACH_GPU,
	.needs = WANT_HEALTH,
	.flags = ALL_AT_ONCE | REFINES | OPTIONAL,
	.applies = is_to_be_asked,
	.read = read_nvml,
	.tell_loss = tell_loss,
};
