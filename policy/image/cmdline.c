// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's arguments, against what pcie.iommu and pcie.acs will ask of the booted node. */
#include "policy/gpudirect.h"
#include "policy/image/checks.h"

#define CONFIG_ACS_FIRST_KERNEL "6.11"
#define GRACE_PASSTHROUGH_FIRST_KERNEL "6.11"
#define REGENERATE "Then regenerate the boot loader's files (update-grub, grubby)."

enum iommu {
	IOMMU_UNSAID, /* the BIOS and the CPU's maker decide */
	IOMMU_TRANSLATES,
	IOMMU_ONE_TO_ONE
};

static bool has(const struct judge *judge, const char *key, const char *pattern)
{
	return boot_argument_lists(judge->kernel->arguments, key, pattern);
}

static bool is_before(const struct judge *judge, const char *release)
{
	return version_compare(judge->kernel->release.value, release) < 0;
}

/* What the policy makes of a failure of that check on the node; a skip if it is off. */
static enum status weight_of(const struct judge *judge, const char *id)
{
	struct error ignored;
	int place = check_find(id, &ignored);

	if (place < 0 || set_holds(judge->policy->checks_off, place))
		return STATUS_SKIP;
	return set_holds(judge->policy->checks_warn, place) ? STATUS_WARN : STATUS_FAIL;
}

static enum iommu iommu_mode(const struct judge *judge)
{
	struct text passthrough = boot_argument(judge->kernel->arguments, "iommu.passthrough");

	if (has(judge, "iommu", "off") || has(judge, "intel_iommu", "off") ||
	    has(judge, "amd_iommu", "off"))
		return IOMMU_ONE_TO_ONE;
	if (known(passthrough))
		return strspn(passthrough.value, "1yY") || text_equal(passthrough.value, "on")
			       ? IOMMU_ONE_TO_ONE
			       : IOMMU_TRANSLATES;
	if (has(judge, "iommu", "nopt"))
		return IOMMU_TRANSLATES;
	if (has(judge, "iommu", "pt") || judge->kernel->defaults_to_passthrough)
		return IOMMU_ONE_TO_ONE;
	return has(judge, "intel_iommu", "on") || has(judge, "amd_iommu", "on") ? IOMMU_TRANSLATES
										: IOMMU_UNSAID;
}

static void judge_iommu(struct judge *judge, bool grace, const char *file)
{
	enum status weight = weight_of(judge, "pcie.iommu");
	enum iommu mode = iommu_mode(judge);

	if (weight == STATUS_SKIP)
		return;
	if (grace && mode == IOMMU_ONE_TO_ONE && is_before(judge, GRACE_PASSTHROUGH_FIRST_KERNEL))
		advise(note_fault(judge, STATUS_WARN, "passthrough", "translation",
				  "with %s the IOMMU passes through, which on Grace can keep CUDA "
				  "from starting",
				  file),
		       "Boot with iommu.passthrough=0. " REGENERATE);
	if (!grace && mode != IOMMU_ONE_TO_ONE)
		advise(note_fault(judge, mode == IOMMU_UNSAID ? STATUS_WARN : weight,
				  mode == IOMMU_UNSAID ? "not set" : "translation", "iommu=pt",
				  "with %s the IOMMU %s, which breaks GPUDirect RDMA", file,
				  mode == IOMMU_UNSAID ? "may translate, as the BIOS has it"
						       : "translates"),
		       "Add iommu=pt to the kernel's arguments. " REGENERATE);
}

static void judge_acs(struct judge *judge, bool grace, const char *file)
{
	enum status weight = weight_of(judge, "pcie.acs");

	if (weight == STATUS_SKIP)
		return;
	if (grace && has(judge, "pci", "disable_acs_redir=*"))
		advise(note_fault(judge, weight, "pci=disable_acs_redir", "ACS on",
				  "%s turns ACS redirection off, and Grace needs it", file),
		       "Remove pci=disable_acs_redir. " REGENERATE);
	if (has(judge, "pci", "config_acs=*") && is_before(judge, CONFIG_ACS_FIRST_KERNEL) &&
	    (grace || !set_holds(judge->policy->fix, FIX_ACS)))
		advise(note_fault(judge, STATUS_WARN, "pci=config_acs", "an argument that it knows",
				  "%s has pci=config_acs, which came with "
				  "Linux " CONFIG_ACS_FIRST_KERNEL,
				  file),
		       "Unless this kernel has it backported, use a later one%s.",
		       grace ? "" : ", pci=disable_acs_redir, or the fixup \"acs\"");
}

void judge_image_cmdline(struct judge *judge)
{
	const struct image_kernel *kernel = judge->kernel;
	const char *file = kernel->arguments_from.value;
	/* An arm64 GPU node is taken to be Grace. */
	bool grace = strstr(kernel->modules[MODULE_REFERENCE].vermagic.value, "aarch64");
	size_t before = judge->findings->count;

	if (skip_without_gpus(judge))
		return;
	if (!known(kernel->arguments_from)) {
		if (!note_unread_file(judge, &judge->image->boot_unread))
			note(judge, STATUS_SKIP, NULL, "the image does not hold its arguments");
		return;
	}
	if (kernel->arguments_cut) {
		advise(note_fault(judge, STATUS_FAIL, "a bare semicolon", "quoted",
				  "a bare semicolon in %s cuts its arguments short", file),
		       "Quote the argument that lists devices. " REGENERATE);
		return;
	}
	judge_iommu(judge, grace, file);
	judge_acs(judge, grace, file);
	if (judge->findings->count == before)
		note(judge, STATUS_PASS, NULL, "its IOMMU and ACS arguments in %s suit the policy",
		     file);
}
