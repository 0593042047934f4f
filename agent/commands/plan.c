// SPDX-License-Identifier: GPL-2.0-or-later
/* What an apply would change. */
#include "agent/cli/console.h"
#include "agent/commands/commands.h"
#include "agent/publish/outcome.h"
#include "agent/session/apply_lock.h"
#include "agent/terminal/terminal.h"
#include "fixups/apply/apply.h"
#include "fixups/firmware/link_type.h"

static int run_plan(const struct options *options, struct error *err)
{
	AUTO(session_close) struct session session = { 0 };
	int r = session_open(&session, options, err);

	if (r == 0)
		r = session_observe(&session, err);
	if (r < 0)
		return r;
	/* A card takes one firmware command at a time. */
	if (session_is_live(&session) && !apply_is_running(options)) {
		console_progress("Asking the firmware");
		link_type_query(&session.machine, session.node, session.layout, false);
		console_progress("");
		session_judge(&session);
	}
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
		plan_stage(session.layout, stage, has_option(options, FORCE), &session.changes);
	r = outcome_conclude(&session, terminal_print_plan, err);
	return r < 0 ? r : EXIT_READY;
}

const struct command plan_command = {
	.name = "plan",
	.summary = "Show what apply would change. Changes nothing.",
	.about = "Shows each setting that `apply` would change, with its present and its new "
		 "value. It changes nothing.",
	.run = run_plan,
	.options = SURVEY_OPTIONS | SOURCE_OPTIONS | REPORT_OPTIONS | OPTION(FORCE) |
		   OPTION(TOOL_TIMEOUT),
	.wants = WANT_VERDICT | WANT_USERS,
};
