/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the fuzzers share: input as text, and everything that is done with a parser's result. */
#pragma once

#include "agent/report/report.h"
#include "agent/terminal/terminal.h"
#include "fixups/apply/apply.h"
#include "policy/findings/check.h"
#include "policy/judge/judge.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline char *text_of_input(const uint8_t *data, size_t size)
{
	return memcpy(alloc_zeroed(size + 1), data, size);
}

/* One node for all runs: mapping a fresh one each time would take most of the time. */
static inline struct node *blank_node(void)
{
	static struct node *node;

	if (!node)
		node = node_new();
	memset(node, 0, offsetof(struct node, most_used));
	return node;
}

static inline void judge_plan_and_render(struct node *node, struct policy *policy)
{
	static struct layout layout;
	struct findings findings = { 0 };
	struct changes changes = { 0 };
	const struct run_result result = {
		.layout = &layout,
		.findings = &findings,
		.changes = &changes,
		.run = { .source = SOURCE_FILE, .policy_text = "" },
	};

	layout_build(node, policy, &layout);
	findings_judge(&layout, &all_checks, &findings);
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
		plan_stage(&layout, stage, false, &changes);
	terminal_print_report(&result);
	json_decref(report_to_json(&result));
	findings_free(&findings);
	changes_free(&changes);
}

/* Under a policy that asks for everything, so that every check and fixup runs. */
static inline void use_node(struct node *node)
{
	static const char demanding[] =
		"pcie = { gen = 5; width = 16; }; roce = { };"
		"rails = { link_type = \"eth\"; mtu = 9000; firmware = \"28.39\"; };"
		"fix = [ \"modules\", \"link-type\", \"roce\", \"mtu\", \"arp\", \"acs\" ];";
	static struct policy policy;
	struct error err;

	if (policy_parse(node->count % 2 ? demanding : "", "policy", &node->host, &policy, &err) <
	    0)
		abort();
	judge_plan_and_render(node, &policy);
}
