// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether a kernel of the image can offer GPUDirect RDMA, by peermem or by DMA-BUF. */
#include "policy/checks/image/load_fault.h"
#include "policy/settings/gpudirect.h"
#include "probes/base/version.h"

/* What DMA-BUF lacks, or NULL. */
static const char *dmabuf_lack(const struct judge *judge)
{
	const struct image *image = judge->image;

	if (!text_equal(judge->kernel->modules[MODULE_NVIDIA].license.value, "Dual MIT/GPL"))
		return "NVIDIA's open kernel module";
	if (!judge->kernel->rdma_attaches_dmabuf &&
	    version_compare(judge->kernel->release.value, DMABUF_FIRST_KERNEL) < 0)
		return "Linux " DMABUF_FIRST_KERNEL " or later, or a backport";
	/* A library that is missing or unread is image.verbs' finding. */
	if (!image->verbs_have_dmabuf && !known(image->verbs_missing) &&
	    !known(image->verbs_unread))
		return "libibverbs from rdma-core 34 or later";
	return NULL;
}

static bool is_stub(const struct image_kernel *kernel)
{
	for_each_entry(import, kernel->imports, kernel->import_count)
		if (text_equal(import->name.value, PEER_MEMORY_SYMBOL))
			return false;
	return true;
}

/* Whether image.modules already has a finding for the module that should export it. */
static bool exporter_is_broken(const struct image_kernel *kernel, const struct import *import)
{
	const struct image_module *core = &kernel->modules[MODULE_IB_CORE];

	if (!known(import->exporter) && text_after(import->name.value, "ib_"))
		return !known(core->path) && !core->built_in;
	for_each_entry(module, kernel->modules, MODULE_PEERMEM)
		if (known(import->exporter) && module->file.state != FACT_KNOWN &&
		    text_equal(module->name.value, import->exporter.value))
			return true;
	return false;
}

/* A damaged one does not count: it is known not to export anything. */
static const struct image_module *unread_exporter(const struct image_kernel *kernel,
						  const struct import *import)
{
	for_each_row(module, kernel->modules)
		if (module->file.state == FACT_UNREADABLE &&
		    module->file.error != MODULE_IS_DAMAGED && !known(module->lost) &&
		    text_equal(module->name.value, import->exporter.value))
			return module;
	return NULL;
}

static struct load_fault import_fault(const struct image_kernel *kernel,
				      const struct import *import)
{
	const char *symbol = import->name.value, *exporter = import->exporter.value;
	const struct image_module *unread = unread_exporter(kernel, import);

	if (exporter_is_broken(kernel, import))
		return make_fault(FAULT_EXPORTER_BROKEN,
				  "nvidia_peermem needs %s; see image.modules",
				  known(import->exporter) ? exporter : "ib_core");
	if (!import->exported && !known(import->exporter))
		return make_fault(FAULT_NO_EXPORTER,
				  "nvidia_peermem needs %s, which no module of the image exports",
				  symbol);
	if (unread)
		return unread_file_fault(unread);
	if (!import->exported)
		return make_fault(
			FAULT_STALE_INDEX,
			"nvidia_peermem needs %s, and %s does not export it as the index says",
			symbol, exporter);
	if (known(import->crc) && known(import->exported_crc) &&
	    import->crc.value != import->exported_crc.value)
		return make_fault(FAULT_OTHER_CRC,
				  "nvidia_peermem was built against another %s: the CRC of %s is "
				  "%08x there, and %08x in the image",
				  exporter, symbol, (unsigned int)import->crc.value,
				  (unsigned int)import->exported_crc.value);
	return no_load_fault;
}

static struct load_fault peermem_fault(const struct image_kernel *kernel)
{
	const struct text *version = &kernel->modules[MODULE_PEERMEM].version;
	const struct text *driver = &kernel->modules[MODULE_NVIDIA].version;
	struct load_fault own = load_fault_of(kernel, MODULE_PEERMEM);
	bool loads = own.status <= STATUS_WARN;

	if (fault_is_told_earlier(kernel, MODULE_PEERMEM)) {
		own.status = STATUS_SKIP;
		text_append(own.message, sizeof(own.message), "; see image.modules");
	}
	if (!loads)
		return own;
	if (is_stub(kernel))
		return make_fault(FAULT_STUB,
				  "nvidia_peermem is the stub that the build makes when no "
				  "OFED is installed, and it never loads");
	if (!text_equal(version->value, driver->value))
		return make_fault(FAULT_OTHER_VERSION,
				  "nvidia_peermem is version %s, and the driver %s", version->value,
				  driver->value);
	for_each_entry(import, kernel->imports, kernel->import_count) {
		struct load_fault fault = import_fault(kernel, import);

		if (fault.code != FAULT_NONE)
			return fault;
	}
	return own;
}

static bool crcs_were_compared(const struct image_kernel *kernel)
{
	for_each_entry(import, kernel->imports, kernel->import_count)
		if (!known(import->crc) || !known(import->exported_crc))
			return false;
	return true;
}

static void judge_image_peermem(struct judge *judge)
{
	int wanted = judge->policy->gpudirect;

	if (skip_without_driver(judge))
		return;
	struct load_fault fault = peermem_fault(judge->kernel);
	const char *lack = dmabuf_lack(judge);

	if (wanted != GPUDIRECT_PEERMEM && !lack) {
		note(judge, STATUS_PASS, NULL, "it meets DMA-BUF's needs%s%s",
		     fault.code == FAULT_NONE ? "" : ", so it does not matter that ",
		     fault.message);
	} else if (wanted == GPUDIRECT_DMABUF) {
		advise(note_fault(judge, STATUS_FAIL, "no DMA-BUF", "DMA-BUF",
				  "the policy asks for DMA-BUF, which needs %s", lack),
		       "Install that, or set `gpudirect` to \"any\".");
	} else if (fault.status == STATUS_SKIP) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL, "%s", fault.message);
	} else if (fault.status == STATUS_PASS) {
		note(judge, STATUS_PASS, NULL,
		     "nvidia_peermem fits the driver, and the RDMA stack exports what it needs%s",
		     crcs_were_compared(judge->kernel) ? ", with the same CRCs"
						       : "; there are no CRCs to compare");
	} else {
		struct finding *finding = note_load_fault(judge, &fault);

		if (wanted == GPUDIRECT_ANY)
			advise(finding, "Or use DMA-BUF, which needs %s.", lack);
	}
}

const struct check check_image_peermem = {
	.id = CHECK_image_peermem,
	.judge_kernel = judge_image_peermem,
	.can_fail = true,
	.finds = "Fails if the image has no way for the cards to reach GPU memory: nvidia_peermem "
		 "would not load, and DMA-BUF would not work. If the policy's `gpudirect` names "
		 "one of them, that one must work.",
	.reads = "For nvidia_peermem: its version, the symbols that it needs with their "
		 "checksums, and the modules that provide them. For DMA-BUF: the GPU driver's "
		 "licence, the kernel's release or a backport in its RDMA core, and libibverbs.",
	.matters = "If nvidia_peermem is built before OFED is installed, the result is a stub. It "
		   "has the right name and version, and never loads.",
	.mend = "Install OFED first, and then rebuild the NVIDIA modules. Or install NVIDIA's "
		"open kernel module.",
};
