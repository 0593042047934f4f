// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel log's records, and the two files that railhead keeps of them. */
#include "probes/state/kernel_log.h"
#include "probes/facts/models.h"
#include "probes/machine/reader.h"
#include "probes/state/xid_history.h"
#include "tests/fuzz/linked_tree.h"

extern const struct reader kernel_log_reader;

static const char *const names[] = { "dev/kmsg", KERNEL_LOG_FILE, XID_HISTORY_FILE };

static struct function *add(struct node *node, unsigned int bus, enum kind kind)
{
	struct error err;
	struct function *function = node_add(node, address_make(0, bus, 0, 0), &err);

	function->kind = number_of(kind);
	function->vendor = number_of(kind == KIND_NIC ? VENDOR_MELLANOX : VENDOR_NVIDIA);
	set_text(function->driver, kind == KIND_NIC ? "mlx5_core" : "nvidia");
	return function;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct linked_tree *tree = linked_tree_of(names, ARRAY_SIZE(names), data, size);
	struct machine machine = { .root = tree->root,
				   .run_dir = tree->folder,
				   .durable_dir = tree->folder };
	struct node *node = blank_node();
	struct function *subjects[3];
	struct reading reading = { .machine = &machine,
				   .root = &machine.root,
				   .node = node,
				   .subjects = subjects,
				   .subject_count = ARRAY_SIZE(subjects) };

	subjects[0] = add(node, 0x13, KIND_GPU);
	subjects[1] = add(node, 0x14, KIND_NIC);
	subjects[2] = add(node, 0x15, KIND_NVSWITCH);
	node->host.uptime = number_of(1000);
	set_text(node->host.boot_id, "boot");
	kernel_log_reader.read(&reading);
	xid_history_update(&machine, node, 3);
	use_node(node);
	return 0;
}
