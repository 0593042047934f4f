// SPDX-License-Identifier: GPL-2.0-or-later
/* Lists the GPUs, the NICs and the bridges around them, touching no device. */
#include <fcntl.h>
#include <pci/header.h>

#include "probes/base/worker.h"
#include "probes/facts/makers.h"
#include "probes/facts/models.h"
#include "probes/facts/strangers.h"
#include "probes/machine/names.h"
#include "probes/machine/reader.h"
#include "probes/pci/list.h"

struct scan {
	const struct dir *root;
	struct node *node;
	struct error *err;
};

static bool is_parent(const struct pci_list *list, pci_address address)
{
	for_each_entry(entry, list->entries, list->count)
		if (known(entry->parent) && entry->parent.value == address)
			return true;
	return false;
}

/* Returns false for a function that is of no interest. */
static bool identify(const struct scan *scan, const struct pci_list *list,
		     const struct pci_entry *entry, struct function *ret_function)
{
	int64_t class = entry->class.value >> 8 & UINT16_MAX;

	if (!entry->present || entry->physical_visible || !pci_entry_may_matter(entry))
		return false;
	/* Without a bridge the tree would fall apart, so one is kept whatever is unread of it. */
	if (!known(entry->class) && is_parent(list, entry->address))
		class = CLASS_PCI_BRIDGE;
	if (class != CLASS_PCI_BRIDGE &&
	    (!known(entry->class) || !known(entry->vendor) || !known(entry->device))) {
		scan->node->host.unidentified.value++;
		return false;
	}
	*ret_function = (struct function){
		.address = entry->address,
		.computes = entry->computes,
		.parent = entry->parent,
		.class = number_of(class),
		.vendor = entry->vendor,
		.device = entry->device,
		.subsystem = entry->subsystem,
		.numa = entry->numa,
	};
	if (known(entry->physical))
		ret_function->vf = number_of(true);
	model_identify(ret_function);
	if (made_by_hypervisor(ret_function))
		scan->node->host.hypervisor = number_of(true);
	/* NICs that are not in the table are known by their RDMA device. */
	if (ret_function->kind.value == KIND_OTHER &&
	    ret_function->class.value >> 8 == CLASS_ETHERNET >> 8) {
		worker_heartbeat();
		names_find(scan->root, ret_function);
		model_identify(ret_function);
	}
	return ret_function->kind.value != KIND_OTHER || stranger_may_matter(ret_function);
}

/* Trees copied without their links still have each bridge's bus number. */
static int build_tree(const struct scan *scan)
{
	bool linked = true;

	for_each_function(function, scan->node)
		linked &= !unseen(function->parent);
	if (linked)
		return node_build_tree(scan->node, scan->err);
	for_each_function(function, scan->node) {
		struct dir dir = function_dir(scan->root, function->address);
		uint8_t header[PCI_SECONDARY_BUS + 1];

		if (function->kind.value != KIND_BRIDGE)
			continue;
		function->secondary_bus = read_number(&dir, "secondary_bus_number", FACT_UNSEEN);
		if (!known(function->secondary_bus) &&
		    dir_read_bytes(&dir, "config", header, sizeof(header)) == sizeof(header))
			function->secondary_bus = number_of(header[PCI_SECONDARY_BUS]);
	}
	return node_build_tree_by_bus(scan->node, scan->err);
}

/* What the functions that were left out say of those that were kept. */
static void note_neighbour(struct node *node, const struct pci_entry *entry)
{
	const struct function *kept = node_find(node, entry->address);
	struct number parent = kept ? kept->parent : entry->parent;
	struct function *bridge = known(parent) ? node_find(node, parent.value) : NULL;
	struct function *owner =
		known(entry->physical) ? node_find(node, entry->physical.value) : NULL;

	if (!entry->present)
		return;
	if (bridge)
		bridge->occupied = number_of(true);
	if (owner)
		owner->vfs = number_of(owner->vfs.value + 1);
}

static void read_slots(const struct scan *scan)
{
	struct dir folder = dir_at(scan->root, "sys/bus/pci/slots");
	AUTO_CLOSE int held = dir_hold(&folder);
	AUTO(listing_free) struct listing slots = { 0 };

	dir_list(&folder, ".", &slots);
	for_each_entry(name, slots.names, slots.count) {
		struct dir slot = dir_at(&folder, "%s", *name);
		struct text place = read_text(&slot, "address", FACT_UNSEEN);
		pci_address card;

		if (!address_parse(str_format("%s.0", place.value).s, &card))
			continue;
		for (pci_address address = card; address_card(address) == card; address++) {
			struct function *function = node_find(scan->node, address);

			if (function && !known(function->slot))
				set_text(function->slot, *name);
		}
	}
}

static void mark_paths(struct node *node)
{
	for_each_function(device, node) {
		if (device->kind.value == KIND_BRIDGE)
			continue;
		for (const struct function *above = device; above; above = function_parent(above))
			node->functions[above - node->functions].on_path = true;
	}
}

static int scan_devices(const struct scan *scan)
{
	AUTO(pci_list_free) struct pci_list list = { 0 };
	int r = pci_list_read(scan->root, &list);

	if (r == -EBADMSG)
		return error_set(scan->err, r, PCI_DEVICES " has an entry that is no PCI address");
	if (r < 0)
		return error_errno(scan->err, r, "cannot list " PCI_DEVICES);
	for_each_entry(entry, list.entries, list.count) {
		struct function found, *function;

		if (!identify(scan, &list, entry, &found))
			continue;
		function = node_add(scan->node, found.address, scan->err);
		if (!function)
			return -E2BIG;
		function_copy(function, &found);
	}
	r = build_tree(scan);
	if (r == 0)
		r = strangers_identify(scan->node, scan->err);
	if (r < 0)
		return r;
	node_prune(scan->node);
	mark_paths(scan->node);
	for_each_function(function, scan->node) {
		if (function->kind.value != KIND_BRIDGE)
			continue;
		function->occupied = number_of(false);
		if (!unreadable(function_top(function)->numa))
			function->numa = function_top(function)->numa;
	}
	for_each_entry(entry, list.entries, list.count)
		note_neighbour(scan->node, entry);
	read_slots(scan);
	return 0;
}

static void read_tree(const struct reading *reading)
{
	struct dir root = *reading->root;
	struct scan scan = { .root = &root, .node = reading->node, .err = reading->failure };
	int r = dir_access(&root, PCI_DEVICES);

	/* These never block in sysfs, and one that does in a copy must not cost the whole list. */
	root.open_flags = O_NONBLOCK;
	reading->node->host.unidentified = number_of(0);
	if (r == 0)
		scan_devices(&scan);
	else if (root.live)
		set_unreadable(reading->node->host.unidentified, r);
	else
		error_format(reading->failure,
			     "%s: no sys/bus/pci/devices in this tree. Give the folder that "
			     "holds sys/ and proc/, or run `railhead check --json > node.json` "
			     "on the node and use --from",
			     reading->machine->root_path);
}

const struct reader scan_reader = {
	.name = "scan",
	.what = "the list of PCI devices",
	.facts = &scan_block,
	.pass = PASS_SCAN,
	.subject = THE_NODE,
	.read = read_tree,
};
