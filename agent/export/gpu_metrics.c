// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/export/metrics.h"

static struct number recovery_action(const struct function *gpu)
{
	return gpu->recovery_action;
}

static struct number uncorrected_errors(const struct function *gpu)
{
	return gpu->uncorrected_errors;
}

static struct number retired_memory(const struct function *gpu)
{
	return known(gpu->remapped_rows) ? gpu->remapped_rows : gpu->pages_retired;
}

static struct number slowed(const struct function *gpu)
{
	return (struct number){ .is = gpu->clock_reasons.is,
				.value = (gpu->clock_reasons.value & SLOWDOWNS) != 0 };
}

static struct number nvlinks_up(const struct function *gpu)
{
	return gpu->nvlinks_up;
}

static struct number fabric_joined(const struct function *gpu)
{
	if (gpu->fabric_state.value == FABRIC_NOT_SUPPORTED)
		return (struct number){ 0 };
	return number_of(is_false(gpu->fabric_status));
}

static const struct {
	const char *name, *help;
	struct number (*read)(const struct function *gpu);
} gauges[] = {
	{ .name = "gpu_recovery_action",
	  .help = "What the driver asks for: 0 nothing, 1 or 4 a reset, 2 a reboot.",
	  .read = recovery_action },
	{ .name = "gpu_uncorrected_errors",
	  .help = "Uncorrected errors since the driver started the GPU.",
	  .read = uncorrected_errors },
	{ .name = "gpu_retired_memory_blocks",
	  .help = "Rows or pages of memory that the GPU has taken out of use in its life.",
	  .read = retired_memory },
	{ .name = "gpu_slowed",
	  .help = "Whether heat or the power brake at least halves the GPU's clock.",
	  .read = slowed },
	{ .name = "gpu_nvlinks_up", .help = "NVLinks that are up.", .read = nvlinks_up },
	{ .name = "gpu_fabric_joined",
	  .help = "Whether the GPU has registered with the NVLink fabric.",
	  .read = fabric_joined },
};

static void add_info(json_t *metrics, const struct layout *layout)
{
	json_t *samples = add_metric(metrics, "gpu_info", "The names and the firmware of a GPU.");

	for_each_gpu(gpu, layout) {
		const struct function *function = gpu->function;

		if (!known(function->vbios) && !known(function->gpu_serial))
			continue;
		add_sample(samples,
			   json_pack("{ssssssssssssss}", "address",
				     address_text(function->address).s, "gpu",
				     device_label(layout, function).s, "model",
				     function->model.value, "slot", function_slot(function) ?: "",
				     "serial", function->gpu_serial.value, "uuid",
				     function->gpu_uuid.value, "vbios", function->vbios.value),
			   1);
	}
}

void add_gpu_metrics(json_t *metrics, const struct layout *layout)
{
	add_info(metrics, layout);
	for_each_row(gauge, gauges) {
		json_t *samples = add_metric(metrics, gauge->name, gauge->help);

		for_each_gpu(gpu, layout)
			add_reading(samples, gpu->function, gauge->read(gpu->function));
	}
}
