// SPDX-License-Identifier: GPL-2.0-or-later
/* Slurm's HealthCheckProgram. */
#include "agent/commands/commands.h"
#include "agent/session/service.h"
#include "agent/slurm/hooks.h"

static int run_slurm_health(const struct options *options, struct error *err)
{
	bool unfit;
	int r = slurm_hook_run(options, false, &unfit, err);

	if (r < 0) {
		service_note(err->message);
		return r;
	}
	return unfit ? EXIT_NOT_READY : EXIT_READY;
}

const struct command slurm_health_command = {
	.name = "slurm-health",
	.summary = "Check this node, and drain or undrain it in Slurm.",
	.about = "Checks the node, publishes the report, and drains or undrains the node in "
		 "Slurm. It ends only a drain whose reason begins with `railhead:`.",
	.run = run_slurm_health,
	.options = SURVEY_OPTIONS | OPTION(ROOT),
	.implied_options = OPTION(PERIODIC),
	.timeout_ms = HOOK_TIMEOUT_MS,
	.wants = WANT_VERDICT | WANT_SLOW,
	.keeps_state = true,
	.publishes = true,
	.calls_slurm = true,
};
