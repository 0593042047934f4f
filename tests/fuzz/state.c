// SPDX-License-Identifier: GPL-2.0-or-later
/* The small files that railhead reads back: its own state, and text in a captured tree. */
#include "agent/slurm/kept_state.h"
#include "agent/slurm/standing.h"
#include "fixups/apply/journal.h"
#include "probes/machine/reader.h"
#include "probes/state/baseline.h"
#include "probes/state/kept.h"
#include "probes/state/pending.h"
#include "tests/fuzz/linked_tree.h"

extern const struct reader nccl_reader, services_reader, routes_reader, subnets_reader;

static const char *const names[] = { "journal",
				     PENDING_FILE,
				     "counters.json",
				     "etc/nccl.conf",
				     "slurm.json",
				     "drains.json",
				     "errors.json",
				     "kept-modules.json",
				     "proc/net/route",
				     "proc/net/ipv6_route",
				     "etc/systemd/system/slurmd.service" };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(journal_free) struct journal journal = { 0 };
	const struct linked_tree *tree = linked_tree_of(names, ARRAY_SIZE(names), data, size);
	struct machine machine = { .root = tree->root,
				   .run_dir = tree->folder,
				   .durable_dir = tree->folder };
	struct node *node = blank_node();
	struct kept_state kept;
	struct error err;
	struct function *nic = node_add(node, address_make(0, 0x1a, 0, 0), &err);
	struct reading reading = { .machine = &machine,
				   .root = &machine.root,
				   .node = node,
				   .subjects = &nic,
				   .subject_count = 1 };

	node->host.uptime = number_of(1000);
	nic->kind = number_of(KIND_NIC);
	nic->nic.link_downed = (struct counter){ .is.state = FACT_KNOWN, .value = 7 };
	set_text(nic->nic.netdev, "eth0");

	journal_load(&machine, node, &journal, &err);
	for_each_change(entry, &journal.entries)
		entry->setting->text(&entry->from);
	pending_read_facts(&machine, node);
	baseline_update(&machine, node);
	kept_recall(&machine, node, WANT_CABLES);
	if (kept_state_load(&machine, &kept, &err) == 0)
		standing_text(&kept, 1000);
	nccl_reader.read(&reading);
	services_reader.read(&reading);
	routes_reader.read(&reading);
	subnets_reader.read(&reading);
	return 0;
}
