// SPDX-License-Identifier: GPL-2.0-or-later
/* What changed on this node, and when. */
#include "agent/commands/commands.h"
#include "agent/history/print.h"
#include "agent/publish/folders.h"

static void print_json(const struct history *history)
{
	AUTO_JSON json_t *document =
		must(json_pack("{sO sI sb}", "events", history->events, "dropped",
			       (json_int_t)history->dropped, "unsaved", history->is_unsaved));

	json_print(document);
}

static int run_history(const struct options *options, struct error *err)
{
	AUTO_HISTORY struct history history = { 0 };
	struct state_folders folders;
	struct machine machine = machine_to_look_at(options, &folders);
	const char *named = options->state_dir ? options->state_dir : options->root;
	int r;

	/* A mistyped folder must not read as a node to which nothing has happened. */
	if (named && access(named, F_OK) < 0)
		return error_errno(err, -errno, "%s", named);
	r = history_load(&machine, &history, err);
	if (r < 0 && !json_array_size(history.events))
		return r;
	if (has_option(options, JSON))
		print_json(&history);
	else
		history_print(&history);
	return r < 0 ? error_wrap(err, r, "the earlier events are missing") : EXIT_READY;
}

const struct command history_command = {
	.name = "history",
	.summary = "Show what changed on this node and when, across reboots.",
	.about = "Shows what changed on this node and when, across reboots: verdicts, drains, "
		 "runs of `apply`, parts, firmware, the kernel and the driver.",
	.run = run_history,
	.options =
		OPTION(POLICY) | OPTION(STATE_DIR) | OPTION(TIMEOUT) | OPTION(ROOT) | OPTION(JSON),
};
