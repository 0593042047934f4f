// SPDX-License-Identifier: GPL-2.0-or-later
/* What differs between two reports, of one node or of two. */
#include "agent/diff/diff.h"

#include <sys/stat.h>

#include "agent/commands/commands.h"
#include "agent/session/session.h"

/* The session points at `ret_options`. */
static int observe(const struct options *options, const char *path, struct options *ret_options,
		   struct session *ret_session, struct error *err)
{
	struct stat info;
	int r;

	*ret_options = *options;
	if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
		ret_options->root = path;
	else
		ret_options->from = path;
	r = session_open(ret_session, ret_options, err);
	return r < 0 ? r : session_observe(ret_session, err);
}

static void print_text(const json_t *diff, char *const *paths)
{
	const char *old = json_get_text(diff, "old"), *new = json_get_text(diff, "new");

	if (*old && *new && !json_is_true(json_object_get(diff, "same_node")))
		diff_print(diff, old, new);
	else if (!text_equal(basename(paths[0]), basename(paths[1])))
		diff_print(diff, basename(paths[0]), basename(paths[1]));
	else
		diff_print(diff, "OLD", "NEW");
}

static int run_diff(const struct options *options, struct error *err)
{
	struct options old_options, new_options;
	AUTO(session_close) struct session old = { 0 };
	AUTO(session_close) struct session new = { 0 };
	struct run_result old_result, new_result;
	AUTO_JSON json_t *diff = NULL;
	int r;

	if (options->operand_count < 2)
		return error_set(err, -EINVAL, "diff needs two reports: railhead diff OLD NEW");
	r = observe(options, options->operands[0], &old_options, &old, err);
	if (r == 0)
		r = observe(options, options->operands[1], &new_options, &new, err);
	if (r < 0)
		return r;
	old_result = session_result(&old);
	new_result = session_result(&new);
	diff = diff_build(&old_result, &new_result, has_option(options, ALL));
	if (has_option(options, JSON))
		json_print(diff);
	else
		print_text(diff, options->operands);
	return EXIT_READY;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "Show what differs between two reports, of one node or of two.",
	.about = "Shows what differs between two reports. They may be of one node at two times, "
		 "or of two nodes.",
	.run = run_diff,
	.operand = "OLD NEW",
	.most_operands = 2,
	.options = OPTION(ALL) | OPTION(POLICY) | OPTION(TIMEOUT) | OPTION(JSON),
	.wants = WANT_VERDICT | WANT_PARTS,
};
