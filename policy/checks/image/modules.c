// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether each kernel has the RDMA modules and NVIDIA's driver, and would load them. */
#include "policy/checks/image/load_fault.h"

static void judge_image_has_kernel(struct judge *judge)
{
	if (!note_unread_file(judge, &judge->image->kernels_unread) && !judge->image->kernel_count)
		advise(note_fault(judge, STATUS_FAIL, "no kernel", "a kernel",
				  "the image has no kernel under /lib/modules"),
		       "Install one. For a container that never boots, put \"image.modules\" in "
		       "the policy's `checks.off`.");
}

static void judge_image_modules(struct judge *judge)
{
	const struct image_kernel *kernel = judge->kernel;
	bool needs_driver = judge->policy->gpu_count != 0 && judge->policy->drivers == DRIVERS_HOST;
	enum module_id last = needs_driver ? MODULE_NVIDIA : MODULE_MLX5_IB;
	size_t before = judge->findings->count;

	if (note_unread_file(judge, &kernel->unread) && !kernel->indexed)
		return;
	if (!kernel->indexed) {
		advise(note_fault(judge, STATUS_FAIL, "no index", "modules.dep.bin",
				  "it has no module index, so modprobe finds nothing"),
		       "Install its modules, and run `depmod %s` in the image.",
		       kernel->release.value);
		return;
	}
	for (enum module_id id = 0; id <= last; id++) {
		struct load_fault found = load_fault_of(kernel, id);
		struct str others = { "" };

		if (found.code == FAULT_NONE || fault_is_told_earlier(kernel, id))
			continue;
		for (enum module_id later = id + 1; later <= last; later++)
			if (modules_share_fault(kernel, id, later))
				str_join(&others, ", ", "%s", module_names[later]);
		if (others.s[0])
			text_append(found.message, sizeof(found.message), "; likewise %s",
				    others.s);
		note_load_fault(judge, &found);
	}
	if (judge->findings->count == before)
		note(judge, STATUS_PASS, NULL, "the RDMA%s modules are present and built for it",
		     last == MODULE_NVIDIA ? " and NVIDIA" : "");
}

const struct check check_image_modules = {
	.id = CHECK_image_modules,
	.judge_node = judge_image_has_kernel,
	.judge_kernel = judge_image_modules,
	.can_fail = true,
	.finds = "Fails if an RDMA module or NVIDIA's driver would not load in the image. It may "
		 "be missing, absent from the module index, damaged, blacklisted, or built for "
		 "another kernel.",
	.reads = "Each kernel's modules.dep and module files, modprobe.d, and the kernel's "
		 "arguments.",
	.matters = "While an image is built, DKMS builds for the kernel of the build machine. A "
		   "kernel upgrade also leaves the modules behind.",
	.mend = "Run `dkms autoinstall -k RELEASE` and `depmod RELEASE` as the last step of the "
		"image build.",
};
