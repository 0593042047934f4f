// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/state/cleared.h"

#include "probes/state/run_dir.h"

/* { "boot_id", "aer_fatal": { "ADDRESS": count } } */
#define CLEARED_FILE "cleared.json"

static json_t *load_counts(const struct machine *machine, const struct host *host)
{
	AUTO_JSON json_t *record = run_dir_load(machine, CLEARED_FILE, &host->boot_id);
	json_t *counts = json_object_get(record, "aer_fatal");

	return json_is_object(counts) ? json_incref(counts) : must(json_object());
}

void cleared_recall(const struct machine *machine, struct node *node)
{
	AUTO_JSON json_t *counts = load_counts(machine, &node->host);

	for_each_function(function, node) {
		int64_t count = json_bounded(
			json_object_get(counts, address_text(function->address).s), COUNTER_MAX);

		/* With fewer, the device has been removed and found again, and counts anew. */
		if (count && count <= function->aer_fatal.value)
			function->aer_fatal_cleared = number_of(count);
	}
}

int cleared_store(const struct machine *machine, const struct node *node,
		  const struct function *card, struct error *err)
{
	json_t *counts = load_counts(machine, &node->host);
	AUTO_JSON json_t *record = must(json_pack(
		"{soso}", "boot_id", json_text(node->host.boot_id.value), "aer_fatal", counts));

	for_each_function(function, node)
		if (is_cleared_with(card, function) && function->aer_fatal.value)
			json_put(counts, address_text(function->address).s,
				 json_integer(function->aer_fatal.value));
	return run_dir_save(machine, CLEARED_FILE, record, err);
}
