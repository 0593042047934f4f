// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/pci_list.h"

#include "probes/base/parallel.h"
#include "probes/base/worker.h"
#include "probes/pci.h"

/* Neighbours on one bus share their parent and their folder, and are read together. */
#define MOST_NEIGHBOURS 32

struct reading {
	const struct dir *root;
	struct dir devices;
	struct pci_entry *entries;
	size_t *starts; /* of each group of neighbours, and the end of the last */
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
	return path_last_address(target, &parent) ? number_of(parent)
						  : (struct number){ .is.state = FACT_ABSENT };
}

static struct number read_id(const struct dir *dir, const char *name, enum fact_state if_missing)
{
	struct number id = read_number(dir, name, if_missing);

	id.value &= UINT16_MAX;
	return id;
}

static void read_identity(const struct reading *reading, const struct dir *dir,
			  struct pci_entry *entry)
{
	bool bridge = entry->class.value >> 8 == CLASS_PCI_BRIDGE;
	pci_address physical;
	struct str name;

	if (!bridge && dir_link_name(dir, "physfn", &name) == 0 &&
	    address_parse(name.s, &physical)) {
		struct dir physical_dir = function_dir(reading->root, physical);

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
		entry->subsystem = read_id(dir, "subsystem_device", FACT_UNSEEN);
	/* The bridges below a root port are on its node. */
	if (!bridge || !known(entry->parent))
		entry->numa = read_number(dir, "numa_node", FACT_UNSEEN);
}

static void read_entry(const struct reading *reading, struct pci_entry *entry)
{
	struct dir dir = function_dir(reading->root, entry->address);
	AUTO_CLOSE int held = dir_hold(&dir);

	if (!known(entry->class))
		entry->class = read_number(&dir, "class", FACT_UNREADABLE);
	if (pci_entry_may_matter(entry))
		read_identity(reading, &dir, entry);
}

static void read_neighbours(void *context, size_t group)
{
	const struct reading *reading = context;
	struct pci_entry *first = &reading->entries[reading->starts[group]];
	size_t count = reading->starts[group + 1] - reading->starts[group];
	struct dir folder = reading->devices;
	struct number parent = read_parent(&reading->devices, first->address, &folder);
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
			entry->parent = read_parent(&reading->devices, entry->address, NULL);
		read_entry(reading, entry);
	}
}

static void list_addresses(struct pci_access *access, struct pci_list *list)
{
	AUTO_FREE pci_address *addresses = NULL;
	size_t count = 0;

	pci_scan_bus(access);
	for (const struct pci_dev *device = access->devices; device; device = device->next) {
		addresses = array_grow(addresses, count, sizeof(*addresses));
		addresses[count++] =
			address_make(device->domain, device->bus, device->dev, device->func);
	}
	if (count)
		qsort(addresses, count, sizeof(*addresses), address_compare);
	*list = (struct pci_list){ alloc_zeroed(count * sizeof(*list->entries)), count };
	for (size_t i = 0; i < count; i++)
		list->entries[i].address = addresses[i];
}

static bool share_bus(pci_address a, pci_address b)
{
	return address_domain(a) == address_domain(b) && address_bus(a) == address_bus(b);
}

void pci_list_read(struct pci_access *access, const struct dir *root, struct pci_list *ret_list)
{
	list_addresses(access, ret_list);
	AUTO_FREE size_t *starts = alloc_zeroed((ret_list->count + 1) * sizeof(*starts));
	struct reading reading = { root, dir_at(root, PCI_DEVICES), ret_list->entries, starts };
	AUTO_CLOSE int held = dir_hold(&reading.devices);
	size_t groups = 0;

	for (size_t i = 0; i < ret_list->count; i++)
		if (!i || i - starts[groups - 1] == MOST_NEIGHBOURS ||
		    !share_bus(ret_list->entries[i - 1].address, ret_list->entries[i].address))
			starts[groups++] = i;
	starts[groups] = ret_list->count;
	parallel_run(groups, read_neighbours, &reading);
}

void pci_list_free(struct pci_list *list)
{
	free(list->entries);
}
