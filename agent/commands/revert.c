// SPDX-License-Identifier: GPL-2.0-or-later
/* Puts back what the journal says that apply replaced. */
#include "agent/cli/console.h"
#include "agent/commands/changing.h"
#include "agent/commands/commands.h"
#include "agent/publish/outcome.h"
#include "agent/terminal/terminal.h"
#include "policy/findings/check.h"
#include "probes/base/clock.h"

/* A revert has no verdict, so it says itself when a link that it took down has not come back. */
static void note_lost_links(struct session *session)
{
	if (has_option(session->options, WAIT) && !session->options->wait_ms)
		return;
	for_each_change(change, &session->changes) {
		const struct function *function = change_function(change, session->node);

		if (change->result != RESULT_APPLIED || !change->dropped_live_link || !function ||
		    !is_false(function->nic.carrier))
			continue;
		for_each_finding(finding, &session->findings)
			if (finding->subject == function && finding->blocks &&
			    finding->check->settles)
				change_end(change, RESULT_FAILED,
					   "it is back, and the link is still down. %s",
					   finding->advice);
	}
}

static int run_revert(const struct options *options, struct error *err)
{
	AUTO(session_close) struct session session = { 0 };
	struct workbench bench;
	AUTO_CLOSE int lock_fd = changing_begin(&session, options, &bench, err);
	size_t unrestored = 0;
	int r;

	if (lock_fd < 0)
		return lock_fd;
	r = session_observe(&session, err);
	if (r == 0)
		r = revert_all(&bench, &unrestored, err);
	if (r == 0)
		r = await_links(&session, clock_now_ms(), err);
	if (r < 0)
		return r;
	note_lost_links(&session);
	r = outcome_conclude(&session, terminal_print_reverted, err);
	if (r < 0)
		return r;
	if (unrestored)
		console_complain("the journal has %zu damaged line%s, whose old values are lost; a "
				 "reboot restores them",
				 unrestored, plural(unrestored));
	/* Modules stay by design. */
	for_each_change(change, &session.changes)
		unrestored += change->result >= RESULT_REFUSED && !change->setting->stays;
	return unrestored ? EXIT_NOT_READY : EXIT_READY;
}

const struct command revert_command = {
	.name = "revert",
	.summary = "Undo what apply has changed in this boot, and any pending link type.",
	.about = "Restores the settings as they were before the first `apply` of this boot, and "
		 "takes back a link type that still waits for a reboot. Kernel modules stay "
		 "loaded. To go back to an earlier policy instead, apply that policy.",
	.run = run_revert,
	.options = SURVEY_OPTIONS | REPORT_OPTIONS | CHANGING_OPTIONS,
	.wants = WANT_VERDICT | WANT_EVERY_PORT,
	.keeps_state = true,
	.publishes = true,
	.changes_machine = true,
};
