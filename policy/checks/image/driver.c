// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts that must have exactly the driver's version: GSP firmware and Fabric Manager. */
#include "policy/checks/image/checks.h"

static void judge_image_firmware(struct judge *judge)
{
	const struct image_kernel *kernel = judge->kernel;
	const struct sentence *present = &judge->image->gsp_versions;
	const char *driver = kernel->modules[MODULE_NVIDIA].version.value;
	const char *found = known(*present) ? present->value : "none";

	if (skip_without_driver(judge))
		return;
	if (!kernel->firmware_count)
		note_skip(judge, WHY_NOT_APPLICABLE, NULL, "the driver asks for no firmware");
	else if (!known(kernel->firmware_missing))
		note(judge, STATUS_PASS, NULL, "the GSP firmware of driver %s is there", driver);
	else
		advise(note_fault(judge, STATUS_FAIL, found, driver,
				  "driver %s lacks its GSP firmware, %s%s%s", driver,
				  kernel->firmware_missing.value,
				  known(*present) ? "; /lib/firmware/nvidia has " : "",
				  present->value),
		       "Install the firmware package of exactly that version.");
}

const struct check check_image_firmware = {
	.id = CHECK_image_firmware,
	.judge_kernel = judge_image_firmware,
	.can_fail = true,
	.finds = "Fails if the image lacks a firmware file that NVIDIA's driver loads into the "
		 "GPU (GSP firmware).",
	.reads = "The driver's `firmware` entries, and the folders that the kernel "
		 "searches.",
	.matters = "The driver loads without it, and then finds no GPU.",
	.mend = "Install the firmware package of exactly the driver's version.",
};

static void judge_image_fabric_manager(struct judge *judge)
{
	const struct image *image = judge->image;
	const struct text *version = &image->fabric_manager_version;
	const char *driver = judge->kernel->modules[MODULE_NVIDIA].version.value;

	if (skip_without_driver(judge) || note_unread_file(judge, &image->packages_unread))
		return;
	if (!image->has_fabric_manager)
		note_skip(judge, WHY_NOT_APPLICABLE, NULL,
			  "Fabric Manager is not installed; only NVSwitch boards need it");
	else if (!known(*version))
		advise(note_fault(judge, STATUS_WARN, "unknown", driver,
				  "Fabric Manager is in no package, so its version is not known"),
		       "Install it as a package, or see that `nv-fabricmanager --version` says %s.",
		       driver);
	else if (!text_equal(version->value, driver))
		advise(note_fault(judge, STATUS_FAIL, version->value, driver,
				  "Fabric Manager is version %s, and exits under driver %s",
				  version->value, driver),
		       "Install Fabric Manager %s, and pin both packages.", driver);
	else if (image->fabric_manager_unit != UNIT_ENABLED)
		advise(note_fault(judge, STATUS_WARN, "not enabled", "enabled",
				  "Fabric Manager is installed and does not start at boot"),
		       "For an NVSwitch board, run `systemctl enable nvidia-fabricmanager` in the "
		       "image.");
	else
		note(judge, STATUS_PASS, NULL, "Fabric Manager has the driver's version, %s",
		     driver);
}

const struct check check_image_fabric_manager = {
	.id = CHECK_image_fabric_manager,
	.judge_kernel = judge_image_fabric_manager,
	.can_fail = true,
	.finds = "Fails if the image's Fabric Manager has a different version from the GPU "
		 "driver. Warns if it is not enabled, or was not installed from a package.",
	.reads = "The package database of dpkg or rpm, the driver's version, and the links that "
		 "enable the unit.",
	.matters = "With the wrong version, Fabric Manager exits at once. CUDA then cannot start "
		   "on a board with NVSwitches.",
	.mend = "Install the same version of both, and hold the packages at that version.",
};
