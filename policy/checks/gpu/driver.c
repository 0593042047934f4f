// SPDX-License-Identifier: GPL-2.0-or-later
/* gpu.driver: the version of NVIDIA's driver, against the policy and against its library. */
#include "policy/checks/gpu/nvml_notes.h"
#include "probes/base/version.h"

static bool note_if_mismatched(struct judge *judge)
{
	const struct host *host = &judge->node->host;
	const struct text *library = &host->nvml_version, *driver = &host->nvidia_version;
	bool is_sure = host->nvml_code.value == CODE_LIB_RM_VERSION_MISMATCH;
	bool differ = known(*library) && known(*driver) &&
		      version_compare(library->value, driver->value) != 0;
	struct finding *finding;

	/* Jobs get the container's libraries, whatever an old package has left on the host. */
	if (judge->policy->drivers == DRIVERS_CONTAINER)
		return false;
	/* Where the library was not started, its file's name is all there is to go by. */
	if (!is_sure && (known(host->nvml_code) || !differ))
		return false;
	finding =
		note(judge, is_sure ? STATUS_FAIL : STATUS_WARN, NULL,
		     "NVIDIA's libraries%s%s do not match the loaded driver%s%s, so CUDA %s start",
		     known(*library) ? " " : "", library->value, known(*driver) ? " " : "",
		     driver->value, is_sure ? "cannot" : "may not");
	if (differ)
		contrast(finding, str_format("%s", library->value),
			 str_format("%s", driver->value));
	advise(finding, "The driver's packages were changed while it was loaded. Reboot the node; "
			"if it stays so, install the module and the libraries in one version.");
	return true;
}

static void judge_version(struct judge *judge, const char *wanted)
{
	const struct text *driver = &judge->node->host.nvidia_version;
	struct finding *finding;

	if (note_if_unread(judge, NULL, driver->is, "the GPU driver's version"))
		return;
	if (version_compare(driver->value, wanted) >= 0) {
		note(judge, STATUS_PASS, NULL, "the GPU driver is %s", driver->value);
		return;
	}
	finding = note(judge, STATUS_FAIL, NULL,
		       "the GPU driver is %s, and the policy wants %s or later", driver->value,
		       wanted);
	contrast(finding, str_format("%s", driver->value), str_format("at least %s", wanted));
	if (judge->policy->drivers == DRIVERS_CONTAINER)
		advise(finding, "Give the driver's pod a later version.");
	else
		advise(finding, "Install a later driver with its libraries, and reboot the node.");
	advise(finding, "If this version was chosen on purpose, lower `gpus.driver`.");
}

static void judge_gpu_driver(struct judge *judge)
{
	const struct host *host = &judge->node->host;
	const char *wanted = judge->policy->gpu_driver;
	bool too_old = *wanted && known(host->nvidia_version) &&
		       version_compare(host->nvidia_version.value, wanted) < 0;

	if (!has_gpu_for_nvml(judge->layout) || (note_if_mismatched(judge) && !too_old))
		return;
	if (*wanted)
		judge_version(judge, wanted);
	else if (is_false(host->nvml_code))
		note(judge, STATUS_PASS, NULL, "NVIDIA's library matches the loaded driver%s%s",
		     known(host->nvidia_version) ? " " : "", host->nvidia_version.value);
	else
		note_skip(judge, WHY_NOT_APPLICABLE, NULL,
			  "the policy names no version, and NVML was not started");
}

const struct check check_gpu_driver = {
	.id = CHECK_gpu_driver,
	.judge_node = judge_gpu_driver,
	.can_fail = true,
	.step = IN_STEP(STEP_GPUDIRECT),
	.finds = "Fails if NVIDIA's driver is older than `gpus.driver`, or if it refuses NVIDIA's "
		 "management library (NVML) because their versions differ. Warns if the library "
		 "was not started, but its file name shows another version.",
	.reads = "The version of the loaded module, and the result of starting NVML.",
	.matters = "After the packages are upgraded without a reboot, running jobs go on but "
		   "every new job fails.",
	.mend = "Install the same version of the module and the libraries, and reboot.",
};
