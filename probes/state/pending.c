// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/state/pending.h"

#include <stdio.h>

#include "probes/base/file.h"
#include "probes/base/json.h"
#include "probes/machine/reader.h"

static bool entry_from_json(const json_t *object, struct pending *entry)
{
	int old_type = text_index(link_type_names, json_get_text(object, "from"));
	int type = text_index(link_type_names, json_get_text(object, "to"));
	int reboot = text_index(reboot_names, json_get_text(object, "reboot"));

	if (old_type < 0 || type <= LINK_NONE || reboot < 0)
		return false;
	*entry = (struct pending){ .old_type = old_type,
				   .type = type,
				   .reboot = reboot,
				   .rebooted = json_is_true(json_object_get(object, "rebooted")) };
	text_copy(entry->boot_id, sizeof(entry->boot_id), json_get_text(object, "boot_id"));
	return address_parse(json_get_text(object, "address"), &entry->address);
}

/* Returns whether the folder has a record. */
static bool load_from(const char *folder, struct pending_list *list)
{
	AUTO_JSON json_t *record = NULL;
	const json_t *ports;
	struct error ignored;
	int r;

	if (!folder)
		return false;
	r = json_read_file(path_in(folder, PENDING_FILE).s, &record, &ignored);
	if (r == -ENOENT || r == -ENOTDIR)
		return false;
	ports = json_object_get(record, "ports");
	list->damaged = !json_is_array(ports);
	for (size_t i = 0; i < json_array_size(ports) && list->count < MAX_NICS; i++) {
		if (entry_from_json(json_array_get(ports, i), &list->entries[list->count]))
			list->count++;
		else
			list->damaged = true;
	}
	return true;
}

void pending_load(const struct machine *machine, struct pending_list *ret_list)
{
	ret_list->count = 0;
	ret_list->damaged = false;
	if (!load_from(machine->run_dir, ret_list))
		load_from(machine->durable_dir, ret_list);
}

struct pending *pending_find(struct pending_list *list, pci_address address)
{
	for_each_entry(entry, list->entries, list->count)
		if (entry->address == address)
			return entry;
	return NULL;
}

void pending_read_facts(const struct machine *machine, struct node *node)
{
	struct pending_list list;

	pending_load(machine, &list);
	for_each_function(function, node) {
		const struct pending *entry = pending_find(&list, function->address);
		struct nic *nic = &function->nic;

		if (function->kind.value != KIND_NIC)
			continue;
		nic->pending_link_type = nic->pending_reboot = nic->pending_since_earlier_boot =
			nic->link_type_unconfirmed = (struct number){ 0 };
		if (!entry || entry->type == nic->link_type.value)
			continue;
		if (entry->reboot == REBOOT_NONE) {
			nic->link_type_unconfirmed = number_of(true);
			continue;
		}
		nic->pending_link_type = number_of(entry->type);
		nic->pending_reboot = number_of(entry->reboot);
		nic->pending_since_earlier_boot =
			number_of(!text_equal(entry->boot_id, node->host.boot_id.value));
	}
}

static void read_pending(const struct reading *reading)
{
	pending_read_facts(reading->machine, reading->node);
}

/* It needs the boot ID and every link type, and /var may hang. */
const struct reader pending_reader = {
	.name = "pending",
	.what = "the record of pending link types",
	.facts = &pending_block,
	.pass = PASS_ROUTES,
	.subject = EACH_NIC,
	.flags = ALL_AT_ONCE | OPTIONAL,
	.read = read_pending,
};
