/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line, from one table that also gives the help. */
#pragma once

#include <stdio.h>

#include "policy/file/policy.h"

struct command;

/* In the order of the help. */
enum option_id {
	OPTION_STRICT,
	OPTION_WAIT,
	OPTION_ONLY,
	OPTION_PERIODIC,
	OPTION_BOOT,
	OPTION_EARLY,
	OPTION_FORCE,
	OPTION_LAST_FAILURE,
	OPTION_ALL,
	OPTION_MAX_AGE,
	OPTION_FORMAT,
	OPTION_STATUS_FORMAT,
	OPTION_MARKDOWN,
	OPTION_KERNEL,
	OPTION_JUNIT,
	OPTION_LISTEN,
	OPTION_PEER,
	OPTION_PORT,
	OPTION_DURATION,
	OPTION_MIN_BANDWIDTH,
	OPTION_MAX_LATENCY,
	OPTION_HTML,
	OPTION_PLAN,
	OPTION_AS_BUILT,
	OPTION_EXPECT,
	OPTION_HOSTS,
	OPTION_REPORT_AGE,
	OPTION_REQUIRE_PEER,
	OPTION_PREVIEW,
	OPTION_POLICY,
	OPTION_ROOT,
	OPTION_FROM,
	OPTION_REPORT,
	OPTION_STATE_DIR,
	OPTION_TIMEOUT,
	OPTION_READ_TIMEOUT,
	OPTION_TOOL_TIMEOUT,
	OPTION_LOCK_TIMEOUT,
	OPTION_IMAGE_TIMEOUT,
	OPTION_PEER_TIMEOUT,
	OPTION_VERBOSE,
	OPTION_JSON,
	OPTION_HELP,
	OPTION_COUNT,
};

enum topo_format {
	FORMAT_TREE,
	FORMAT_MATRIX,
	FORMAT_DOT
};

/* Each has a flag of its own. --timeout sets those whose flag is not given. */
struct limits {
	int64_t survey_ms; /* for reading the machine once */
	int64_t tool_ms;   /* for one run of another program */
	int64_t lock_ms;   /* for another apply or revert to end */
	int64_t image_ms;  /* for reading an image */
	int64_t peer_ms;   /* for the other node of an `accept` to come */
};

/* One of them is set, or neither. They are as the facts least_bandwidth and least_share. */
struct bandwidth_limit {
	int64_t rate, share;
};

struct options {
	const struct command *command;
	word_set given;
	const char *policy, *root, *from, *report, *state_dir;
	const char *kernel, *junit, *html, *peer;
	const char *plan, *as_built, *expect, *hosts;
	const char *operand; /* the first of them, or NULL */
	char **operands;
	size_t operand_count;
	int64_t wait_ms, max_age_ms, report_age_ms, duration_ms;
	int64_t timeout_ms; /* only the parser reads it */
	struct limits limits;
	int64_t port;
	struct bandwidth_limit least_bandwidth;
	int64_t most_latency_ns;
	struct check_set only;
	enum topo_format format;
};

_Static_assert(OPTION_COUNT <= 8 * sizeof(word_set), "a set of options is one word");

#define OPTION(name) ((word_set)1 << OPTION_##name)
#define has_option(options, name) (((options)->given & OPTION(name)) != 0)

/* argv[0] is the command's name. The operands are gathered behind it, over what argv held. */
int options_parse(const struct command *command, int argc, char **argv, struct options *ret_options,
		  struct error *err);
void options_print_help(const struct command *command);
