// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/history/remains.h"

#include "agent/history/inventory.h"
#include "agent/report/parts.h"
#include "probes/state/baseline.h"
#include "probes/state/kernel_log.h"

/* The samples reach back only some minutes, so what was found earlier stays. */
static void keep_unless_empty(json_t *remains, const char *key, json_t *found)
{
	if (json_object_size(found) || json_array_size(found))
		json_put(remains, key, found);
	else
		json_decref(found);
}

static void update_part(json_t *part, const struct session *session)
{
	const struct host *host = &session->node->host;
	pci_address address = part_address(part);
	json_t *remains;

	if (!json_is_object(json_object_get(part, "remains")))
		json_put(part, "remains",
			 json_pack("{so}", "boot_id", json_text(host->boot_id.value)));
	remains = json_object_get(part, "remains");
	/* In another boot, the address may be another device's. */
	if (!text_equal(json_get_text(remains, "boot_id"), host->boot_id.value) ||
	    node_find(session->node, address))
		return;
	keep_unless_empty(remains, "counters",
			  baseline_last_counts(&session->machine, host, address));
	/* The log of the machine that reads a file is not that node's. */
	if (!session->options->from)
		keep_unless_empty(remains, "kernel_lines",
				  kernel_log_lines_at(&session->machine, host, address));
}

void remains_update(json_t *state, const struct session *session)
{
	for_each_element(part, json_object_get(state, "parts"))
		if (part_is_gone(part) && !part_is_replaced(part))
			update_part(part, session);
}
