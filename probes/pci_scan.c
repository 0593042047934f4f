// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>

#include "probes/base/worker.h"
#include "probes/libpci.h"
#include "probes/models.h"
#include "probes/names.h"
#include "probes/pci.h"

struct scan {
	const struct dir *root;
	struct dir devices;
	struct rdma_class *rdma_class;
	struct node *node;
	struct error *err;
};

bool path_last_address(const char *path, pci_address *ret_address)
{
	bool found = false;

	for (const char *part = path; part; part = strchr(part, '/')) {
		const char *rest;
		pci_address address;

		part += strspn(part, "/");
		rest = address_scan(part, &address);
		if (rest && (*rest == '/' || !*rest)) {
			*ret_address = address;
			found = true;
		}
	}
	return found;
}

static pci_address address_of(const struct pci_dev *device)
{
	return address_make(device->domain, device->bus, device->dev, device->func);
}

/* The entry links to the device's place in the hierarchy; unseen where a copy lost the link. */
static struct number read_parent(const struct dir *devices, pci_address address)
{
	char target[PATH_MAX];
	pci_address parent;

	if (dir_read_link(devices, address_text(address).s, target, sizeof(target)) < 0 ||
	    !strrchr(target, '/'))
		return (struct number){ 0 };
	*strrchr(target, '/') = '\0';
	return path_last_address(target, &parent) ? number_of(parent)
						  : (struct number){ .is.state = FACT_ABSENT };
}

static struct number read_id(const struct dir *dir, const char *name, enum fact_state if_missing)
{
	struct number id = read_number(dir, name, if_missing);

	id.value &= UINT16_MAX;
	return id;
}

static bool physical_function(const struct dir *dir, pci_address *ret_address)
{
	struct str name;

	return dir_link_name(dir, "physfn", &name) == 0 && address_parse(name.s, ret_address);
}

/* Returns false for a function that is of no interest. */
static bool identify(const struct scan *scan, struct function *function)
{
	struct dir dir = function_dir(scan->root, function->address);
	struct number class = read_number(&dir, "class", FACT_UNREADABLE);
	pci_address physical;

	if (known(class) && !class_matters(class.value >> 8))
		return false;
	AUTO_CLOSE int held = dir_hold(&dir);

	if (physical_function(&dir, &physical)) {
		struct dir physical_dir = function_dir(scan->root, physical);

		if (dir_has(&physical_dir, "."))
			return false;
		function->vf = number_of(true);
	}
	function->vendor = read_id(&dir, "vendor", FACT_UNREADABLE);
	function->device = read_id(&dir, "device", FACT_UNREADABLE);
	if (!known(class) || !known(function->vendor) || !known(function->device)) {
		/* One that was unplugged during the scan is simply gone. */
		scan->node->host.unidentified.value += dir_has(&dir, ".");
		return false;
	}
	function->class = number_of(class.value >> 8 & UINT16_MAX);
	function->subsystem = read_id(&dir, "subsystem_device", FACT_UNSEEN);
	model_identify(function);
	/* Other makers' NICs are known by their RDMA device. */
	if (function->kind.value == KIND_OTHER &&
	    function->class.value >> 8 == CLASS_ETHERNET >> 8) {
		names_find(scan->root, scan->rdma_class, function);
		model_identify(function);
	}
	if (function->kind.value == KIND_OTHER)
		return false;
	function->parent = read_parent(&scan->devices, function->address);
	function->numa = read_number(&dir, "numa_node", FACT_UNSEEN);
	return true;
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
static void note_neighbour(const struct scan *scan, pci_address address)
{
	const struct function *kept = node_find(scan->node, address);
	struct number parent = kept ? kept->parent : read_parent(&scan->devices, address);
	struct function *bridge = known(parent) ? node_find(scan->node, parent.value) : NULL;
	struct function *owner;
	pci_address physical;
	struct dir dir;

	if (bridge && kept)
		bridge->occupied = number_of(true);
	if (!bridge || kept)
		return;
	dir = function_dir(scan->root, address);
	AUTO_CLOSE int held = dir_hold(&dir);

	if (held < 0)
		return;
	bridge->occupied = number_of(true);
	if (physical_function(&dir, &physical) && (owner = node_find(scan->node, physical)))
		owner->vfs = number_of(owner->vfs.value + 1);
}

static void read_slots(const struct scan *scan)
{
	AUTO(listing_free) struct listing slots = { 0 };

	dir_list(scan->root, "sys/bus/pci/slots", &slots);
	for_each_entry(name, slots.names, slots.count) {
		struct dir slot = dir_at(scan->root, "sys/bus/pci/slots/%s", *name);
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

static int scan_devices(struct pci_access *access, void *context)
{
	const struct scan *scan = context;
	int r;

	pci_scan_bus(access);
	for (const struct pci_dev *device = access->devices; device; device = device->next) {
		struct function found = { .address = address_of(device) }, *entry;

		worker_heartbeat();
		if (!identify(scan, &found))
			continue;
		entry = node_add(scan->node, found.address, scan->err);
		if (!entry)
			return -E2BIG;
		*entry = found;
	}
	r = build_tree(scan);
	if (r < 0)
		return r;
	node_prune(scan->node);
	for_each_function(function, scan->node)
		if (function->kind.value == KIND_BRIDGE)
			function->occupied = number_of(false);
	for (const struct pci_dev *device = access->devices; device; device = device->next)
		note_neighbour(scan, address_of(device));
	read_slots(scan);
	return 0;
}

int pci_scan(const struct machine *machine, struct node *node, struct error *err)
{
	struct dir root = machine->root;
	AUTO(rdma_class_free) struct rdma_class rdma_class = { 0 };
	struct scan scan = { &root, dir_at(&root, "sys/bus/pci/devices"), &rdma_class, node, err };
	AUTO_CLOSE int held = dir_hold(&scan.devices);
	int r = MIN(held, 0);

	/* These files never block in sysfs, and one that does in a copy must not cost the whole
	 * list. */
	root.open_flags = O_NONBLOCK;
	node->host.unidentified = number_of(0);
	if (r == 0)
		return libpci_with_sysfs(machine->root_path, scan_devices, &scan, err);
	if (!machine->root.live)
		return error_set(err, r,
				 "%s: no sys/bus/pci/devices in this tree. Give the folder that "
				 "holds sys/ and "
				 "proc/, or run `railhead check --json > node.json` on the node "
				 "and use --from",
				 machine->root_path);
	set_unreadable(node->host.unidentified, r);
	return 0;
}
