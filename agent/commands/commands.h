/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each command is a row in the file of its name. agent/command_list.c lists them. */
#pragma once

#include "agent/cli/command.h"

extern const struct command check_command;
extern const struct command plan_command;
extern const struct command apply_command;
extern const struct command revert_command;
extern const struct command status_command;
extern const struct command clear_command;
extern const struct command history_command;
extern const struct command evidence_command;
extern const struct command diff_command;
extern const struct command topo_command;
extern const struct command init_command;
extern const struct command explain_command;
extern const struct command validate_command;
extern const struct command image_command;
extern const struct command accept_command;
extern const struct command fleet_command;
extern const struct command export_command;
extern const struct command slurm_health_command;
extern const struct command slurm_prolog_command;

/* In the order of the help, and ended by NULL. */
extern const struct command *const commands[];

#define for_each_command(it) for (const struct command *const *(it) = commands; *(it); (it)++)
