// SPDX-License-Identifier: GPL-2.0-or-later
/* The verdict on a node. */
#include "policy/findings/check.h"
#include "agent/commands/commands.h"
#include "agent/publish/outcome.h"
#include "agent/terminal/terminal.h"
#include "probes/base/clock.h"

static int run_check(const struct options *options, struct error *err)
{
	AUTO(session_close) struct session session = { 0 };
	int64_t deadline = clock_now_ms() + options->wait_ms;
	int r = session_open(&session, options, err);

	/* Only the timer's check runs other programs, and keeps their answers for the rest. */
	if (has_option(options, PERIODIC))
		session.wants |= WANT_PROGRAMS;
	if (r == 0)
		r = session_observe(&session, err);
	if (r == 0)
		r = session_wait(&session, deadline, &all_checks, err);
	if (r < 0)
		return r;
	session_read_slow_facts(&session);
	return outcome_conclude(&session, terminal_print_report, err);
}

const struct command check_command = {
	.name = "check",
	.summary = "Check this node, and say whether it is ready.",
	.about = "Checks the node and prints the verdict, with advice for each fault. A full run "
		 "on this machine, as root and with the installed policy, also publishes its "
		 "report for `status` and for other programs.",
	.run = run_check,
	.options = SURVEY_OPTIONS | SOURCE_OPTIONS | REPORT_OPTIONS | OPTION(STRICT) |
		   OPTION(WAIT) | OPTION(ONLY) | OPTION(PERIODIC),
	.wants = WANT_VERDICT | WANT_SLOW,
	.keeps_state = true,
	.publishes = true,
};
