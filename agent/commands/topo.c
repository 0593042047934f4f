// SPDX-License-Identifier: GPL-2.0-or-later
/* The PCIe tree, in the format that was asked for. */
#include "agent/topo/topo.h"

#include "agent/commands/commands.h"
#include "agent/publish/outcome.h"

static int run_topo(const struct options *options, struct error *err)
{
	AUTO(session_close) struct session session = { 0 };
	int r = session_open(&session, options, err);
	struct run_result result;

	if (r == 0)
		r = session_observe(&session, err);
	if (r < 0)
		return r;
	result = session_result(&session);
	if (has_option(options, JSON))
		topo_print_json(&result);
	else if (options->format == FORMAT_MATRIX)
		topo_print_matrix(&result);
	else if (options->format == FORMAT_DOT)
		topo_print_dot(&result);
	else
		topo_print_tree(&result);
	return outcome_store(&session, err);
}

const struct command topo_command = {
	.name = "topo",
	.summary = "Show the PCIe tree, and which rail belongs to which GPU.",
	.about = "Shows the PCIe tree with its links, slots and CPUs, and which rail belongs to "
		 "which GPU.",
	.run = run_topo,
	.options = SURVEY_OPTIONS | SOURCE_OPTIONS | REPORT_OPTIONS | OPTION(FORMAT),
	.wants = WANT_VERDICT | WANT_LOCALITY,
};
