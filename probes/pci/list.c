// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/pci/list.h"

#include "probes/base/worker.h"
#include "probes/facts/makers.h"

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

/*
 * The entry links to the device's place in the hierarchy.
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
	if (!path_last_address(target, &parent))
		return (struct number){ .is.state = FACT_ABSENT };
	return number_of(parent);
}

static struct number read_id(const struct dir *dir, const char *name, enum fact_state if_missing)
{
	struct number id = read_number(dir, name, if_missing);

	id.value &= UINT16_MAX;
	return id;
}

/* A capture keeps a file that it could not read as an empty one. */
static struct number if_captured(struct number number)
{
	return number.is.error == ENODATA ? (struct number){ 0 } : number;
}

static void read_identity(const struct dir *root, const struct dir *dir, struct pci_entry *entry)
{
	bool bridge = entry->class.value >> 8 == CLASS_PCI_BRIDGE;
	pci_address physical;
	struct str name;

	if (!bridge && dir_link_name(dir, "physfn", &name) == 0 &&
	    address_parse(name.s, &physical)) {
		struct dir physical_dir = function_dir(root, physical);

		entry->physical = number_of(physical);
		entry->physical_visible = dir_has(&physical_dir, ".");
		if (entry->physical_visible)
			return;
	}
	entry->vendor = read_id(dir, "vendor", FACT_UNREADABLE);
	entry->device = read_id(dir, "device", FACT_UNREADABLE);
	if (!known(entry->class) || !known(entry->vendor) || !known(entry->device))
		entry->present = dir_has(dir, ".");
	if (!bridge)
		entry->subsystem = if_captured(read_id(dir, "subsystem_device", FACT_UNSEEN));
	/* The bridges below a root port are on its node. */
	if (!bridge || !known(entry->parent))
		entry->numa = if_captured(read_number(dir, "numa_node", FACT_UNSEEN));
}

static void read_entry(const struct dir *root, struct pci_entry *entry)
{
	struct dir dir = function_dir(root, entry->address);
	AUTO_CLOSE int held = dir_hold(&dir);

	if (!known(entry->class))
		entry->class = read_number(&dir, "class", FACT_UNREADABLE);
	if (pci_entry_may_matter(entry))
		read_identity(root, &dir, entry);
}

/* The functions of a bus share their parent and their folder. */
static void read_bus(const struct dir *root, const struct dir *devices, struct pci_entry *first,
		     size_t count)
{
	struct dir folder = *devices;
	struct number parent = read_parent(devices, first->address, &folder);
	AUTO_CLOSE int held = count > 1 ? dir_hold(&folder) : -1;

	for_each_entry(entry, first, count) {
		worker_heartbeat();
		entry->present = true;
		entry->parent = parent;
		if (held >= 0)
			entry->class = read_number(
				&folder, str_format("%s/class", address_text(entry->address).s).s,
				FACT_UNSEEN);
		if (!pci_entry_may_matter(entry))
			continue;
		if (entry != first)
			entry->parent = read_parent(devices, entry->address, NULL);
		read_entry(root, entry);
	}
}

static int list_addresses(const struct dir *devices, struct pci_list *ret_list)
{
	AUTO(listing_free) struct listing names = { 0 };
	int r = dir_list_unsorted(devices, ".", &names);
	struct pci_entry *entries = alloc_zeroed(names.count * sizeof(*entries));

	_Static_assert(offsetof(struct pci_entry, address) == 0, "an entry is its own key");
	for (size_t i = 0; i < names.count; i++)
		if (!address_parse(names.names[i], &entries[i].address))
			r = -EBADMSG;
	qsort(entries, names.count, sizeof(*entries), address_compare);
	*ret_list = (struct pci_list){ .entries = entries, .count = names.count };
	return r;
}

/* Some accelerators have the class of a CPU's own functions, too many to ask each for its IDs. */
static void mark_accelerators(const struct dir *root, struct pci_list *list)
{
	AUTO(listing_free) struct listing drivers = { 0 };
	struct dir folder = dir_at(root, "sys/bus/pci/drivers");

	dir_list_unsorted(&folder, ".", &drivers);
	for_each_entry(driver, drivers.names, drivers.count) {
		AUTO(listing_free) struct listing bound = { 0 };
		pci_address address;

		if (driver_computes(*driver))
			dir_list_unsorted(&folder, *driver, &bound);
		for_each_entry(name, bound.names, bound.count) {
			struct pci_entry *entry = NULL;

			if (address_parse(*name, &address))
				entry = bsearch(&address, list->entries, list->count,
						sizeof(*entry), address_compare);
			if (entry)
				entry->computes = true;
		}
	}
}

static bool share_bus(pci_address a, pci_address b)
{
	return address_domain(a) == address_domain(b) && address_bus(a) == address_bus(b);
}

int pci_list_read(const struct dir *root, struct pci_list *ret_list)
{
	struct dir devices = dir_at(root, PCI_DEVICES);
	AUTO_CLOSE int held = dir_hold(&devices);
	int r = list_addresses(&devices, ret_list);

	mark_accelerators(root, ret_list);
	for (size_t first = 0, end = 0; r == 0 && first < ret_list->count; first = end) {
		while (end < ret_list->count &&
		       share_bus(ret_list->entries[first].address, ret_list->entries[end].address))
			end++;
		read_bus(root, &devices, &ret_list->entries[first], end - first);
	}
	return r;
}

void pci_list_free(struct pci_list *list)
{
	free(list->entries);
}
