// SPDX-License-Identifier: GPL-2.0-or-later
/* The input is a cabling plan for three nodes of two rails, and its first line a host list too. */
#include "agent/fleet/print/render.h"
#include "agent/fleet/reports/wrappers.h"
#include "tests/fuzz/fuzz.h"

#define RAIL_FACTS                                                                              \
	"{\"address\": \"0000:0%d:00.0\", \"kind\": \"nic\", \"nic\": {\"rdma\": \"mlx5_%d\", " \
	"\"switch_id\": \"0x0002c9030000000%d\", \"switch_name\": \"leaf%d\", "                 \
	"\"switch_port\": \"swp%d\"}}"

static void add_node(struct fleet *fleet, int number)
{
	AUTO_FREE char *report = text_format(
		"{\"schema\": 1, \"host\": \"gpu%d\", \"verdict\": \"ready\", \"findings\": [], "
		"\"rails\": [{\"nic\": \"0000:01:00.0\"}, {\"nic\": \"0000:02:00.0\"}], "
		"\"facts\": {\"host\": {}, \"modules\": {}, \"functions\": [" RAIL_FACTS
		", " RAIL_FACTS "]}}",
		number, 1, 0, 0, 0, number, 2, 1, 1, 1, number);

	fleet_add_text(fleet, "node.json", report, blank_node());
	if (fleet->unread_count)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = text_of_input(data, size);
	AUTO_FREE char *list = must(strndup(text, strcspn(text, "\n")));
	AUTO(hosts_free_parsed) struct hosts expected = { 0 };
	AUTO(plan_free) struct plan plan = { 0 };
	AUTO(fleet_free) struct fleet fleet = { .terms.plan = &plan };
	struct error err;

	if (hosts_parse(list, &expected, &err) == 0)
		fleet.terms.expected = &expected;
	if (plan_parse(&fleet, text, "plan", &plan, &err) < 0)
		return 0;
	for (int number = 1; number <= 3; number++)
		add_node(&fleet, number);
	if (fleet_compare(&fleet, &err) < 0)
		return 0;
	fleet_print_text(&fleet);
	fleet_print_json(&fleet);
	free(fleet_html(&fleet));
	free(plan_as_built(&fleet));
	return 0;
}
