// SPDX-License-Identifier: GPL-2.0-or-later
/* The keys under `gpus`. */
#include "policy/judge/pin_parts.h"
#include "probes/facts/models.h"

static void pin_gpu_count(struct pin *pin)
{
	const struct layout *layout = pin->layout;

	pin->policy.gpu_count = MAX((int)layout->gpu_count, layout->expected_gpus);
	if (layout_missing_gpus(layout))
		pin_warn(pin, "gpus.count", 0, "This node has only %zu GPU%s.", layout->gpu_count,
			 plural(layout->gpu_count));
}

static void pin_driver(struct pin *pin)
{
	const struct finding *fault = pin_fault(pin, CHECK_gpu_driver, NULL);
	const char *version = pin->layout->node->host.nvidia_version.value;

	if (fault)
		pin_warn(pin, "gpus.driver", 0, "%s.", fault->message);
	else if (pin->layout->gpu_count)
		raise_version_to(pin->policy.gpu_driver, sizeof(pin->policy.gpu_driver), version);
}

/* The defaults cannot know that cards are bridged, or that a small guest has its NVLinks. */
static void pin_nvlinks(struct pin *pin)
{
	const struct finding *fault = pin_fault(pin, CHECK_gpu_nvlink, NULL);
	const struct layout *layout = pin->layout;
	int64_t least = layout->gpu_count ? MAX_NVLINKS : 0;

	if (fault) {
		pin_warn(pin, "gpus.nvlinks", 0, "%s.", fault->message);
		return;
	}
	for_each_gpu(gpu, layout) {
		if (gpu_module_nvlinks(gpu->function) && !layout->guest)
			return;
		least = MIN(least, gpu->function->nvlinks_up.value);
	}
	if (least > 0 && pin->policy.gpu_nvlinks == UNSET)
		pin->policy.gpu_nvlinks = (int)least;
}

void pin_gpus(struct pin *pin)
{
	pin_gpu_count(pin);
	pin_driver(pin);
	pin_nvlinks(pin);
}
