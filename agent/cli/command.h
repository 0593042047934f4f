/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A command's description, which the parser, the help and the session follow. */
#pragma once

#include "agent/cli/exit_status.h"
#include "agent/cli/options.h"
#include "probes/facts/wants.h"

struct command {
	const char *name, *summary;
	const char *about; /* for the manual, written as that of a struct key */
	/* Returns the exit status, or a negative errno with `err` set when it could not run. */
	int (*run)(const struct options *options, struct error *err);

	const char *operand; /* as the help shows it, or NULL */
	size_t most_operands;
	word_set options;
	word_set implied_options; /* they hold without being given */
	int64_t timeout_ms; /* for a missing --timeout; with 0 each limit has its own default */

	unsigned int wants; /* of enum want */
	bool keeps_state;   /* such as the counters' baselines */
	bool publishes;	    /* its report may become the published one */
	bool changes_machine;
	bool calls_slurm;
	bool applies_policy; /* which ends a new policy's grace */
};

#define SOURCE_OPTIONS (OPTION(ROOT) | OPTION(FROM))
#define REPORT_OPTIONS (OPTION(REPORT) | OPTION(JSON))
/* Of every command that reads a machine. */
#define SURVEY_OPTIONS                                                                 \
	(OPTION(POLICY) | OPTION(STATE_DIR) | OPTION(TIMEOUT) | OPTION(READ_TIMEOUT) | \
	 OPTION(VERBOSE))
