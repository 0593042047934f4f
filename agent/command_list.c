// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/commands/commands.h"

const struct command *const commands[] = {
	&check_command,	   &plan_command,	  &apply_command,	 &revert_command,
	&status_command,   &clear_command,	  &history_command,	 &evidence_command,
	&diff_command,	   &topo_command,	  &init_command,	 &explain_command,
	&validate_command, &image_command,	  &accept_command,	 &fleet_command,
	&export_command,   &slurm_health_command, &slurm_prolog_command, NULL,
};
