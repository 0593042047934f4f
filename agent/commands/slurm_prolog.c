// SPDX-License-Identifier: GPL-2.0-or-later
/* Slurm's Prolog. It runs before every job, so it sends nothing into the fabric. */
#include "agent/cli/console.h"
#include "agent/commands/commands.h"
#include "agent/session/service.h"
#include "agent/slurm/hooks.h"

/* Any other status than 0 drains the node for good, so trouble of railhead's own gives 0. */
static int run_slurm_prolog(const struct options *options, struct error *err)
{
	bool unfit;

	if (slurm_hook_run(options, true, &unfit, err) < 0) {
		console_complain("%s", err->message);
		service_note(err->message);
	}
	return unfit ? EXIT_NOT_READY : EXIT_READY;
}

const struct command slurm_prolog_command = {
	.name = "slurm-prolog",
	.summary = "Keep a job off this node, and drain it, if it is not ready.",
	.about = "Checks the node before a job starts. If the node is not ready, it drains the "
		 "node and exits with 1, which keeps the job off it.",
	.run = run_slurm_prolog,
	.options = SURVEY_OPTIONS | OPTION(ROOT),
	.implied_options = OPTION(PERIODIC),
	.timeout_ms = HOOK_TIMEOUT_MS,
	.wants = WANT_VERDICT | WANT_REUSE,
	.keeps_state = true,
	.publishes = true,
	.calls_slurm = true,
};
