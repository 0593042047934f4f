// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether nouveau would take the GPUs before NVIDIA's driver. */
#include "policy/checks/image/checks.h"

static struct finding *note_nouveau(struct judge *judge, const char *state)
{
	return note_fault(judge, STATUS_FAIL, "loads", "blacklisted",
			  "nouveau is %s, and may take the GPUs first", state);
}

static void judge_image_nouveau(struct judge *judge)
{
	const struct image_module *nouveau = &judge->kernel->modules[MODULE_NOUVEAU];

	if (skip_without_gpus(judge))
		return;
	if (!judge->kernel->indexed)
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL,
			  "it has no module index; see image.modules");
	else if (!known(nouveau->path) && !nouveau->built_in)
		note(judge, STATUS_PASS, NULL, "it has no nouveau");
	else if (nouveau->built_in)
		advise(note_nouveau(judge, "built in"), "Use a kernel that has it as a module.");
	else if (known(nouveau->barred))
		note(judge, STATUS_PASS, NULL, "nouveau is kept out by %s", nouveau->barred.value);
	else
		advise(note_nouveau(judge, "not blacklisted"),
		       "Put `blacklist nouveau` in a file in /etc/modprobe.d, and rebuild the "
		       "initramfs.");
}

const struct check check_image_nouveau = {
	.id = CHECK_image_nouveau,
	.judge_kernel = judge_image_nouveau,
	.can_fail = true,
	.finds = "Fails if a kernel of the image has the nouveau driver, and nothing keeps it "
		 "from loading.",
	.reads = "The module index, modprobe.d and the kernel's arguments. railhead does not look "
		 "inside the initramfs.",
	.matters = "NVIDIA's driver cannot bind a GPU that nouveau has taken.",
	.mend = "Put `blacklist nouveau` in modprobe.d, and rebuild the initramfs.",
};
