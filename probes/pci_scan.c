// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>

#include "probes/base/worker.h"
#include "probes/libpci.h"
#include "probes/models.h"
#include "probes/names.h"
#include "probes/pci.h"

#define PCI_DEVICES "sys/bus/pci/devices"

struct scan {
	const struct dir *root;
	struct dir devices;
	struct rdma_class *rdma_class;
	struct node *node;
	struct error *err;
};

/* An entry of sys/bus/pci/devices. */
struct listed {
	pci_address address;
	struct number parent;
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

static int compare_listed(const void *a, const void *b)
{
	pci_address left = ((const struct listed *)a)->address;
	pci_address right = ((const struct listed *)b)->address;

	return (left > right) - (left < right);
}

/* In address order. The caller frees it. */
static struct listed *list_functions(struct pci_access *access, size_t *ret_count)
{
	struct listed *list = NULL;
	size_t count = 0;

	pci_scan_bus(access);
	for (const struct pci_dev *device = access->devices; device; device = device->next) {
		list = array_grow(list, count, sizeof(*list));
		list[count++] = (struct listed){ address_make(device->domain, device->bus,
							      device->dev, device->func) };
	}
	if (count)
		qsort(list, count, sizeof(*list), compare_listed);
	*ret_count = count;
	return list;
}

/*
 * The entry links to the device's place in the hierarchy; unseen where a copy lost the link.
 * `ret_folder`, which may be NULL, is the folder that the device lies in.
 */
static struct number read_parent(const struct dir *devices, pci_address address,
				 struct dir *ret_folder)
{
	char target[PATH_MAX];
	pci_address parent;

	if (dir_read_link(devices, address_text(address).s, target, sizeof(target)) < 0 ||
	    !strrchr(target, '/'))
		return (struct number){ 0 };
	*strrchr(target, '/') = '\0';
	if (ret_folder)
		*ret_folder = dir_at(devices, "%s", target);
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
static bool identify(const struct scan *scan, struct number class, struct function *function)
{
	struct dir dir = function_dir(scan->root, function->address);
	AUTO_CLOSE int held = dir_hold(&dir);
	bool bridge = class.value >> 8 == CLASS_PCI_BRIDGE;
	pci_address physical;

	if (!bridge && physical_function(&dir, &physical)) {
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
	if (!bridge)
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
	function->parent = read_parent(&scan->devices, function->address, NULL);
	/* The bridges below a root port are on its node. */
	if (!bridge || !known(function->parent) || !node_find(scan->node, function->parent.value))
		function->numa = read_number(&dir, "numa_node", FACT_UNSEEN);
	return true;
}

static int add_function(const struct scan *scan, pci_address address, struct number class)
{
	struct function found = { .address = address }, *entry;

	if (!identify(scan, class, &found))
		return 0;
	entry = node_add(scan->node, address, scan->err);
	if (!entry)
		return -E2BIG;
	*entry = found;
	return 0;
}

/* The functions of a bus share their parent and their folder, and most matter by no class. */
static int scan_bus(const struct scan *scan, struct listed *functions, size_t count)
{
	struct dir folder = scan->devices;
	struct number parent = read_parent(&scan->devices, functions->address, &folder);
	AUTO_CLOSE int held = count > 1 ? dir_hold(&folder) : -1;
	int r = 0;

	for (struct listed *each = functions; r == 0 && each < functions + count; each++) {
		struct str name = str_format("%s/class", address_text(each->address).s);
		struct number class = { 0 };

		worker_heartbeat();
		each->parent = parent;
		if (held >= 0)
			class = read_number(&folder, name.s, FACT_UNSEEN);
		if (!known(class))
			class = read_number(scan->root, str_format(PCI_DEVICES "/%s", name.s).s,
					    FACT_UNREADABLE);
		if (!known(class) || class_matters(class.value >> 8))
			r = add_function(scan, each->address, class);
	}
	return r;
}

static bool share_bus(pci_address a, pci_address b)
{
	return address_domain(a) == address_domain(b) && address_bus(a) == address_bus(b);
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
static void note_neighbour(const struct scan *scan, const struct listed *listed)
{
	const struct function *kept = node_find(scan->node, listed->address);
	struct number parent = kept ? kept->parent : listed->parent;
	struct function *bridge = known(parent) ? node_find(scan->node, parent.value) : NULL;
	struct function *owner;
	pci_address physical;
	struct dir dir;

	if (bridge && kept)
		bridge->occupied = number_of(true);
	if (!bridge || kept)
		return;
	dir = function_dir(scan->root, listed->address);
	AUTO_CLOSE int held = dir_hold(&dir);

	if (held < 0)
		return;
	bridge->occupied = number_of(true);
	if (physical_function(&dir, &physical) && (owner = node_find(scan->node, physical)))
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

static int scan_devices(struct pci_access *access, void *context)
{
	const struct scan *scan = context;
	size_t count;
	AUTO_FREE struct listed *list = list_functions(access, &count);
	int r = 0;

	for (size_t first = 0, end = 0; r == 0 && first < count; first = end) {
		while (end < count && share_bus(list[first].address, list[end].address))
			end++;
		r = scan_bus(scan, list + first, end - first);
	}
	if (r == 0)
		r = build_tree(scan);
	if (r < 0)
		return r;
	node_prune(scan->node);
	for_each_function(function, scan->node)
		if (function->kind.value == KIND_BRIDGE)
			function->occupied = number_of(false);
	for_each_entry(listed, list, count)
		note_neighbour(scan, listed);
	read_slots(scan);
	return 0;
}

int pci_scan(const struct machine *machine, struct rdma_class *rdma_class, struct node *node,
	     struct error *err)
{
	struct dir root = machine->root;
	struct scan scan = { &root, dir_at(&root, PCI_DEVICES), rdma_class, node, err };
	AUTO_CLOSE int held = dir_hold(&scan.devices);
	int r = MIN(held, 0);

	/* These files never block in sysfs, and one that does in a copy must not cost the whole
	 * list. */
	root.open_flags = scan.devices.open_flags = O_NONBLOCK;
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
