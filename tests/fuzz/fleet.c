// SPDX-License-Identifier: GPL-2.0-or-later
/* The input is the output of a run on many hosts, such as a report a line. */
#include "agent/fleet/print/render.h"
#include "agent/fleet/reports/wrappers.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = text_of_input(data, size);
	AUTO(fleet_free) struct fleet fleet = { 0 };
	struct error err;

	if (size % 2)
		fleet.terms = (struct terms){ .now = 1800000000,
					      .max_age = 3600,
					      .policy_text = "rails = { mtu = 9000; };",
					      .policy_name = "policy" };
	fleet_add_text(&fleet, "node.json", text, blank_node());
	if (fleet_compare(&fleet, &err) < 0)
		return 0;
	fleet_print_text(&fleet);
	fleet_print_json(&fleet);
	free(fleet_html(&fleet));
	return 0;
}
