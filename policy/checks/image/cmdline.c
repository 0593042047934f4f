// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's arguments, against what pcie.iommu and pcie.acs will ask of the booted node. */
#include "policy/checks/image/checks.h"
#include "probes/base/version.h"
#include "probes/facts/boot_arguments.h"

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
static enum status weight_of(const struct judge *judge, enum check_id id)
{
	if (judge->policy->checks_off.has[id])
		return STATUS_SKIP;
	return judge->policy->checks_warn.has[id] ? STATUS_WARN : STATUS_FAIL;
}

/* What the arguments say when each overrides those before it. */
struct iommu_arguments {
	enum iommu domain, intel, amd;
	bool off;
};

static void read_switch(const char *word, const char *key, const char *translating,
			const char *direct, enum iommu *mode)
{
	if (boot_argument_lists(word, key, translating))
		*mode = IOMMU_TRANSLATES;
	else if (boot_argument_lists(word, key, direct))
		*mode = IOMMU_ONE_TO_ONE;
}

static void read_argument(const char *word, bool grace, struct iommu_arguments *said)
{
	struct text passthrough = boot_argument(word, "iommu.passthrough");

	if (known(passthrough))
		said->domain =
			strspn(passthrough.value, "1yY") || text_equal(passthrough.value, "on")
				? IOMMU_ONE_TO_ONE
				: IOMMU_TRANSLATES;
	/* Only x86 knows the others. */
	if (grace)
		return;
	said->off |= boot_argument_lists(word, "iommu", "off");
	read_switch(word, "iommu", "nopt", "pt", &said->domain);
	read_switch(word, "intel_iommu", "on", "off", &said->intel);
	read_switch(word, "amd_iommu", "on", "off", &said->amd);
}

static enum iommu iommu_mode(const struct judge *judge, bool grace)
{
	AUTO_FREE char *copy = must(strdup(judge->kernel->arguments));
	struct iommu_arguments said = { 0 };
	bool turned_on;

	for (char *rest = copy, *word; (word = strsep(&rest, " \t"));)
		read_argument(word, grace, &said);
	/* Turning one maker's off does nothing to the other's. */
	turned_on = said.intel == IOMMU_TRANSLATES || said.amd == IOMMU_TRANSLATES;
	if (said.off ||
	    (!turned_on && (said.intel == IOMMU_ONE_TO_ONE || said.amd == IOMMU_ONE_TO_ONE)))
		return IOMMU_ONE_TO_ONE;
	if (said.domain != IOMMU_UNSAID)
		return said.domain;
	if (judge->kernel->defaults_to_passthrough)
		return IOMMU_ONE_TO_ONE;
	return turned_on ? IOMMU_TRANSLATES : IOMMU_UNSAID;
}

static void judge_iommu(struct judge *judge, bool grace, const char *file)
{
	enum status weight = weight_of(judge, CHECK_pcie_iommu);
	enum iommu mode = iommu_mode(judge, grace);
	struct finding *finding;

	if (weight == STATUS_SKIP)
		return;
	if (grace && mode == IOMMU_ONE_TO_ONE && is_before(judge, GRACE_PASSTHROUGH_FIRST_KERNEL))
		advise(note_fault(judge, STATUS_WARN, "passthrough", "translation",
				  "with %s the IOMMU passes through, which on Grace can keep CUDA "
				  "from starting",
				  file),
		       "Boot with iommu.passthrough=0. " REGENERATE);
	if (grace || mode == IOMMU_ONE_TO_ONE)
		return;
	if (mode == IOMMU_UNSAID)
		finding = note_fault(judge, STATUS_WARN, "not set", "iommu=pt",
				     "with %s the IOMMU may translate, as the BIOS has it, which "
				     "breaks GPUDirect RDMA",
				     file);
	else
		finding = note_fault(judge, weight, "translation", "iommu=pt",
				     "with %s the IOMMU translates, which breaks GPUDirect RDMA",
				     file);
	advise(finding, "Add iommu=pt to the kernel's arguments. " REGENERATE);
}

static void judge_acs(struct judge *judge, bool grace, const char *file)
{
	enum status weight = weight_of(judge, CHECK_pcie_acs);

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
		       grace ? "" : ", pci=disable_acs_redir, or \"acs\" in the policy's `fix`");
}

/* It names the architecture on arm64. NULL if no module could be read. */
static const char *any_vermagic(const struct image_kernel *kernel)
{
	if (known(kernel->modules[MODULE_REFERENCE].vermagic))
		return kernel->modules[MODULE_REFERENCE].vermagic.value;
	for_each_row(module, kernel->modules)
		if (known(module->vermagic))
			return module->vermagic.value;
	return NULL;
}

static void judge_image_cmdline(struct judge *judge)
{
	const struct image_kernel *kernel = judge->kernel;
	const char *file = kernel->arguments_from.value;
	const char *vermagic = any_vermagic(kernel);
	/* An arm64 GPU node is taken to be Grace. */
	bool grace = vermagic && strstr(vermagic, "aarch64");
	size_t before = judge->findings->count;

	if (skip_without_gpus(judge))
		return;
	if (!known(kernel->arguments_from)) {
		if (!note_unread_file(judge, &judge->image->boot_unread))
			note_skip(judge, WHY_NOT_IN_SOURCE, NULL,
				  "the image does not hold its arguments");
		return;
	}
	if (kernel->arguments_cut) {
		advise(note_fault(judge, STATUS_FAIL, "a bare semicolon", "quoted",
				  "a bare semicolon in %s cuts its arguments short", file),
		       "Quote the argument that lists devices. " REGENERATE);
		return;
	}
	if (!vermagic && kernel->modules[MODULE_REFERENCE].file.state == FACT_UNREADABLE) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL,
			  "no readable module tells its architecture; see image.modules");
		return;
	}
	judge_iommu(judge, grace, file);
	judge_acs(judge, grace, file);
	if (judge->findings->count == before)
		note(judge, STATUS_PASS, NULL, "its IOMMU and ACS arguments in %s suit the policy",
		     file);
}

const struct check check_image_cmdline = {
	.id = CHECK_image_cmdline,
	.judge_kernel = judge_image_cmdline,
	.can_fail = true,
	.finds = "Fails if the kernel's arguments make the IOMMU translate on x86, turn ACS off "
		 "on Grace, or are cut short by a semicolon. Warns if they leave the IOMMU to the "
		 "BIOS, or do not suit the kernel's release.",
	.reads = "grub.cfg or the boot loader's entries, or else /etc/kernel/cmdline or "
		 "/etc/default/grub. Also what the policy says of the checks `pcie.iommu` and "
		 "`pcie.acs`.",
	.matters = "To correct a wrong argument later takes a new image and a reboot.",
	.mend = "On x86 add iommu=pt, and regenerate the boot loader's files.",
};
