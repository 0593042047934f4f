// SPDX-License-Identifier: GPL-2.0-or-later
/* What `init` pins of the GPUs, besides their number. */
#include "policy/judge/pin_parts.h"
#include "probes/base/version.h"
#include "probes/facts/models.h"

static void pin_driver(struct pin *pin)
{
	const struct finding *fault = pin_fault(pin, CHECK_gpu_driver, NULL);
	const char *version = pin->layout->node->host.nvidia_version.value;
	char *pinned = pin->policy.gpu_driver;

	if (fault)
		pin_warn(pin, "gpus.driver", 0, "%s.", fault->message);
	else if (pin->layout->gpu_count && policy_takes_firmware(version) &&
		 strlen(version) < sizeof(pin->policy.gpu_driver) &&
		 version_compare(version, pinned) > 0)
		text_copy(pinned, sizeof(pin->policy.gpu_driver), version);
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
	pin_driver(pin);
	pin_nvlinks(pin);
}
