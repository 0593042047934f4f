// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/checks/image/load_fault.h"

#include <stdio.h>

#define REBUILD "Rebuild it for this kernel (`dkms autoinstall -k RELEASE`), then run depmod."
#define OFED_FIRST                                                                                \
	"Install DOCA-OFED or MLNX_OFED first, and then rebuild the NVIDIA modules; do so again " \
	"after each change of OFED."

/* clang-format off */
static const struct {
	enum status status;
	const char *found, *advice;
} faults[] = {
	[FAULT_NONE] = {
		.status = STATUS_PASS,
	},
	[FAULT_RDMA_NOT_INDEXED] = {
		.status = STATUS_FAIL,
		.found = "not installed",
		.advice = "Install the kernel's extra modules or DOCA-OFED, and run "
			  "`depmod RELEASE`.",
	},
	[FAULT_NVIDIA_NOT_INDEXED] = {
		.status = STATUS_FAIL,
		.found = "not installed",
		.advice = "Install NVIDIA's driver and this kernel's headers, and run "
			  "`dkms autoinstall -k RELEASE`: by itself DKMS builds for the builder's "
			  "kernel. Then run `depmod RELEASE`.",
	},
	[FAULT_FILE_MISSING] = {
		.status = STATUS_FAIL,
		.found = "file missing",
		.advice = "Reinstall the file's package, and run `depmod RELEASE`.",
	},
	[FAULT_DAMAGED] = {
		.status = STATUS_FAIL,
		.found = "damaged",
		.advice = "Reinstall or rebuild the module.",
	},
	[FAULT_COMPRESSION] = {
		.status = STATUS_UNKNOWN,
		.found = "unreadable",
		.advice = "Run railhead on a machine whose `kmod --version` lists that compression.",
	},
	[FAULT_UNREADABLE] = {
		.status = STATUS_UNKNOWN,
		.found = "unreadable",
		.advice = "Run railhead as a user who may read it, with /proc mounted, with higher "
			  "limits (`ulimit -a`), or with a longer --timeout.",
	},
	[FAULT_BLACKLISTED] = {
		.status = STATUS_FAIL,
		.found = "blacklisted",
		.advice = "Remove that entry.",
	},
	[FAULT_RENAMED] = {
		.status = STATUS_FAIL,
		.found = "renamed",
		.advice = "Install the package that has the rules for modprobe.d: Debian's "
			  "nvidia-kernel-support or nvidia-open-kernel-support.",
	},
	[FAULT_OTHER_KERNEL] = {
		.status = STATUS_FAIL,
		.found = "built for another kernel",
		.advice = REBUILD,
	},
	[FAULT_OTHER_RELEASE] = {
		.status = STATUS_WARN,
		.found = "built for another kernel",
		.advice = REBUILD,
	},
	[FAULT_INSTALL_RULE] = {
		.status = STATUS_WARN,
		.found = "install rule",
		.advice = "Make sure that the command loads the module, or remove the rule.",
	},
	[FAULT_STUB] = {
		.status = STATUS_FAIL,
		.found = "stub",
		.advice = OFED_FIRST,
	},
	[FAULT_OTHER_VERSION] = {
		.status = STATUS_FAIL,
		.found = "another version",
		.advice = "Remove the other driver's files, rebuild the NVIDIA modules, and run "
			  "depmod.",
	},
	[FAULT_EXPORTER_BROKEN] = {
		.status = STATUS_SKIP,
	},
	[FAULT_STALE_INDEX] = {
		.status = STATUS_FAIL,
		.found = "unresolved symbol",
		.advice = "The index is out of date or that module damaged: run depmod, or "
			  "reinstall it.",
	},
	[FAULT_NO_EXPORTER] = {
		.status = STATUS_FAIL,
		.found = "unresolved symbol",
		.advice = OFED_FIRST,
	},
	[FAULT_OTHER_CRC] = {
		.status = STATUS_FAIL,
		.found = "other symbol versions",
		.advice = OFED_FIRST,
	},
};
/* clang-format on */

const struct load_fault no_load_fault = { .code = FAULT_NONE, .status = STATUS_PASS };

struct load_fault make_fault(enum fault_code code, const char *format, ...)
{
	struct load_fault fault = { .code = code, .status = faults[code].status };
	va_list args;

	va_start(args, format);
	vsnprintf(fault.message, sizeof(fault.message), format, args);
	va_end(args);
	return fault;
}

struct finding *note_load_fault(struct judge *judge, const struct load_fault *fault)
{
	struct finding *finding = note_fault(judge, fault->status, faults[fault->code].found,
					     "loads", "%s", fault->message);

	advise(finding, "%s", faults[fault->code].advice);
	return finding;
}

static struct str release_built_for(const struct image_module *module)
{
	const char *magic = module->vermagic.value;

	return str_format("%.*s", (int)strcspn(magic, " "), magic);
}

static const char *build_flags(const struct image_module *module)
{
	return strchrnul(module->vermagic.value, ' ');
}

static bool builds_clash(const struct image_module *module, const struct image_module *reference)
{
	if (known(reference->vermagic) && !text_equal(build_flags(module), build_flags(reference)))
		return true;
	return known(reference->layout_crc) && known(module->layout_crc) &&
	       reference->layout_crc.value != module->layout_crc.value;
}

/* With symbol versions the kernel ignores the release in vermagic, and goes by the rest. */
static struct load_fault build_fault(const struct image_kernel *kernel, enum module_id id)
{
	const struct image_module *module = &kernel->modules[id];
	struct str release = release_built_for(module);
	bool same_release = text_equal(release.s, kernel->release.value);

	if (builds_clash(module, &kernel->modules[MODULE_REFERENCE]) ||
	    (!same_release && !strstr(build_flags(module), "modversions")))
		return make_fault(FAULT_OTHER_KERNEL, "%s was built for another kernel: %s%s",
				  module_names[id], release.s,
				  same_release ? ", with other options or headers" : "");
	/* Links in weak-updates are made after a comparison of every symbol. */
	if (!same_release && !strstr(module->path.value, "/weak-updates/"))
		return make_fault(
			FAULT_OTHER_RELEASE,
			"%s was built for %s, and loads only if no symbol that it uses has "
			"changed",
			module_names[id], release.s);
	if (known(module->rule))
		return make_fault(FAULT_INSTALL_RULE,
				  "%s is loaded by a command that cannot be judged: %s",
				  module_names[id], module->rule.value);
	return no_load_fault;
}

struct load_fault unread_file_fault(const struct image_module *module)
{
	if (module->file.error == MODULE_CANNOT_BE_UNPACKED)
		return make_fault(FAULT_COMPRESSION,
				  "cannot read %s: this machine's libkmod lacks that compression",
				  module->path.value);
	return make_fault(FAULT_UNREADABLE, "cannot read %s: %s", module->path.value,
			  strerror(module->file.error));
}

struct load_fault load_fault_of(const struct image_kernel *kernel, enum module_id id)
{
	const struct image_module *module = &kernel->modules[id];
	const char *name = module_names[id];

	if (module->built_in)
		return no_load_fault;
	if (!known(module->path))
		return make_fault(id >= MODULE_NVIDIA ? FAULT_NVIDIA_NOT_INDEXED
						      : FAULT_RDMA_NOT_INDEXED,
				  "%s is not in the module index", name);
	if (known(module->lost))
		return make_fault(FAULT_FILE_MISSING,
				  "%s needs %s, which is in the index and not in the image", name,
				  module->lost.value);
	if (module->file.error == MODULE_IS_DAMAGED)
		return make_fault(FAULT_DAMAGED, "%s is damaged: %s cannot be read as a module",
				  name, module->path.value);
	if (module->file.state != FACT_KNOWN)
		return unread_file_fault(module);
	if (known(module->barred))
		return make_fault(FAULT_BLACKLISTED, "%s is blacklisted by %s", name,
				  module->barred.value);
	if (module->unreachable)
		return make_fault(
			FAULT_RENAMED,
			"%s is installed as %s, and no rule in modprobe.d leads to that name", name,
			module->name.value);
	return build_fault(kernel, id);
}

static bool have_same_cause(enum fault_code code, const struct image_module *a,
			    const struct image_module *b)
{
	switch (code) {
	case FAULT_RDMA_NOT_INDEXED:
	case FAULT_NVIDIA_NOT_INDEXED:
	case FAULT_COMPRESSION:
		return true;
	case FAULT_FILE_MISSING:
		return text_equal(a->lost.value, b->lost.value);
	case FAULT_UNREADABLE:
		return a->file.error == b->file.error;
	case FAULT_BLACKLISTED:
		return text_equal(a->barred.value, b->barred.value);
	case FAULT_OTHER_KERNEL:
	case FAULT_OTHER_RELEASE:
		return text_equal(release_built_for(a).s, release_built_for(b).s);
	case FAULT_INSTALL_RULE:
		return text_equal(a->rule.value, b->rule.value);
	default:
		return false;
	}
}

bool modules_share_fault(const struct image_kernel *kernel, enum module_id a, enum module_id b)
{
	enum fault_code code = load_fault_of(kernel, a).code;

	return code == load_fault_of(kernel, b).code &&
	       have_same_cause(code, &kernel->modules[a], &kernel->modules[b]);
}

bool fault_is_told_earlier(const struct image_kernel *kernel, enum module_id id)
{
	for (enum module_id earlier = 0; earlier < id; earlier++)
		if (modules_share_fault(kernel, earlier, id))
			return true;
	return false;
}
