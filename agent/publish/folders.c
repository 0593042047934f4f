// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/publish/folders.h"

static struct path folder_of(const struct options *options, const char *usual)
{
	struct path path;

	if (options->state_dir)
		text_copy(path.s, sizeof(path.s), options->state_dir);
	else
		snprintf(path.s, sizeof(path.s), "%s%s", options->root ? options->root : "", usual);
	return path;
}

struct machine machine_to_look_at(const struct options *options, struct state_folders *ret_folders)
{
	ret_folders->run = folder_of(options, RUN_DIR);
	ret_folders->durable = folder_of(options, DURABLE_DIR);
	return (struct machine){ .run_dir = ret_folders->run.s,
				 .durable_dir = ret_folders->durable.s };
}
