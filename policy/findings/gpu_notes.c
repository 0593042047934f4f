// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/findings/gpu_notes.h"

#include "probes/facts/models.h"

/* "GPU3 (0000:5d:00.0, slot 39, module 4, serial 1654922001234)", as far as those are known. */
static struct str gpu_name(const struct layout *layout, const struct function *gpu)
{
	struct str details = address_text(gpu->address);
	const char *slot = function_slot(gpu);

	if (slot)
		str_join(&details, ", ", "slot %.32s", slot);
	if (known(gpu->gpu_module))
		str_join(&details, ", ", "module %d", (int)gpu->gpu_module.value);
	if (known(gpu->gpu_serial))
		str_join(&details, ", ", "serial %.32s", gpu->gpu_serial.value);
	return str_format("%s (%s)", device_label(layout, gpu).s, details.s);
}

struct finding *note_gpu(struct judge *judge, enum status status, const struct function *gpu,
			 const char *format, ...)
{
	struct str name = gpu_name(judge->layout, gpu);
	AUTO_FREE char *message = NULL;
	struct finding *finding;
	va_list args;

	va_start(args, format);
	finding = vnote(judge, status, gpu, format, args);
	va_end(args);
	message = text_format("%s%s", name.s, finding->message + finding->name_length);
	text_copy(finding->message, sizeof(finding->message), message);
	finding->name_length = strlen(name.s);
	return finding;
}

static void advise_reset(struct finding *finding)
{
	const struct function *gpu = finding->subject;

	if (!gpu)
		advise(finding, "The GPUs need a reset: stop all that uses them, and run "
				"`nvidia-smi --gpu-reset`.");
	else
		advise(finding, "The GPU needs a reset: stop all that uses it, and run `%s %s`.",
		       gpu->vendor.value == VENDOR_AMD ? "amd-smi reset --gpureset --gpu"
						       : "nvidia-smi --gpu-reset -i",
		       address_text(gpu->address).s);
	advise(finding, "If that is refused, reboot the node.");
}

void advise_remedy(struct finding *finding, enum remedy remedy)
{
	switch (remedy) {
	case REMEDY_RESET:
		advise_reset(finding);
		break;
	case REMEDY_REBOOT:
		advise(finding, "The node needs a reboot. If the fault is still there afterwards, "
				"power-cycle it.");
		break;
	case REMEDY_REPLACE:
		advise(finding, "The GPU needs a replacement: send this finding to the vendor, and "
				"run `railhead clear` after the repair.");
		break;
	}
}

bool recovery_is_needed(int64_t action)
{
	return action == RECOVERY_GPU_RESET || action == RECOVERY_NODE_REBOOT ||
	       action == RECOVERY_DRAIN_AND_RESET;
}
