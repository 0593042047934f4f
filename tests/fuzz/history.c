// SPDX-License-Identifier: GPL-2.0-or-later
/* A history file, as a captured tree may hold it, and all that is made of one. */
#include "agent/evidence/ticket.h"
#include "agent/history/print.h"
#include "tests/fuzz/linked_tree.h"

static const char *const names[] = { "history-head.json" };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct policy policy;
	static struct layout layout;
	const struct linked_tree *tree = linked_tree_of(names, ARRAY_SIZE(names), data, size);
	struct machine machine = { .run_dir = tree->folder, .durable_dir = tree->folder };
	struct findings findings = { 0 };
	const struct run_result result = { .layout = &layout, .findings = &findings };
	AUTO_HISTORY struct history history = { 0 };
	AUTO_JSON json_t *ticket = NULL;
	struct node *node = blank_node();
	struct error err;
	struct function *nic = node_add(node, address_make(0, 0x0c, 0, 0), &err);

	nic->kind = number_of(KIND_NIC);
	set_text(nic->serial, "MT1");
	if (policy_parse("", "policy", &node->host, &policy, &err) < 0)
		abort();
	layout_build(node, &policy, &layout);
	findings_judge(&layout, &all_checks, &findings);

	history_load(&machine, &history, &err);
	history_print(&history);
	if (ticket_build(&result, &history, NULL, &ticket, &err) == 0)
		ticket_print(ticket);
	findings_free(&findings);
	return 0;
}
