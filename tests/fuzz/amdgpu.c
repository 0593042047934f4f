// SPDX-License-Identifier: GPL-2.0-or-later
/* amdgpu's error counts, bad pages and labels. */
#include "probes/facts/models.h"
#include "probes/machine/reader.h"
#include "tests/fuzz/linked_tree.h"

extern const struct reader amdgpu_reader;

static const char *const names[] = { "gpu/ras/umc_err_count",	   "gpu/ras/aca_gfx",
				     "gpu/ras/gpu_vram_bad_pages", "gpu/serial_number",
				     "gpu/vbios_version",	   "gpu/xgmi_physical_id" };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct linked_tree *tree = linked_tree_of(names, ARRAY_SIZE(names), data, size);
	struct dir device = dir_at(&tree->root, "gpu");
	struct node *node = blank_node();
	struct error err;
	struct function *gpu = node_add(node, address_make(0, 0x13, 0, 0), &err);

	gpu->kind = number_of(KIND_GPU);
	gpu->vendor = number_of(VENDOR_AMD);
	set_text(gpu->driver, "amdgpu");
	amdgpu_reader.read(&(struct reading){
		.root = &tree->root, .node = node, .function = gpu, .device = &device });
	if (gpu->uncorrected_errors.value < 0 || gpu->uncorrected_errors.value > NUMBER_MAX)
		abort();
	use_node(node);
	return 0;
}
