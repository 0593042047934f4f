// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/session/session.h"

#include <libgen.h>
#include <sys/stat.h>

#include "agent/cli/console.h"
#include "agent/session/policy_file.h"
#include "probes/base/clock.h"
#include "probes/base/file.h"
#include "probes/import/import.h"
#include "probes/machine/kernel.h"

static void set_up_machine(struct session *session)
{
	const struct options *options = session->options;
	struct machine *machine = &session->machine;
	bool may_write_state = false;

	if (options->state_dir) {
		machine->run_dir = options->state_dir;
		machine->durable_dir = options->state_dir;
		may_write_state = true;
	} else if (session_is_live(session)) {
		machine->run_dir = RUN_DIR;
		machine->durable_dir = DURABLE_DIR;
		may_write_state = geteuid() == 0;
	}
	machine->keeps_state = options->command->keeps_state && may_write_state;
	machine->root_path = options->root ? options->root : "";
	machine->verbose = has_option(options, VERBOSE);
	machine->timeout_ms = options->limits.survey_ms;
	machine->tool_timeout_ms = options->limits.tool_ms;
}

static int open_source(struct session *session, struct error *err)
{
	const struct options *options = session->options;
	struct machine *machine = &session->machine;
	int r;

	if (options->from)
		return import_file(options->from, session->node, &session->policy_text, err);
	r = dir_open_root(options->root, &machine->root);
	if (r == -ENOTDIR)
		return error_set(
			err, r,
			"%s is not a folder; unpack an archive first, or use --from for a file",
			options->root);
	if (r < 0)
		return error_errno(err, r, "%s", machine->root_path);
	return 0;
}

static int check_report_path(const char *path, struct error *err)
{
	AUTO_FREE char *copy = must(strdup(path));
	struct stat info;
	bool exists = stat(path, &info) == 0;

	if (exists && S_ISDIR(info.st_mode))
		return error_errno(err, -EISDIR, "cannot write %s", path);
	if (access(exists && !S_ISREG(info.st_mode) ? path : dirname(copy), W_OK) < 0)
		return error_errno(err, -errno, "cannot write %s", path);
	return 0;
}

int session_open(struct session *session, const struct options *options, struct error *err)
{
	int r;

	*session = (struct session){
		.options = options,
		.wants = options->command->wants,
		.machine.root.root_fd = -1,
		.policy = alloc_zeroed(sizeof(struct policy)),
		.node = node_new(),
		.layout = alloc_zeroed(sizeof(struct layout)),
	};
	set_up_machine(session);
	r = open_source(session, err);
	if (r == 0)
		r = policy_file_load(session, err);
	if (r == 0 && options->state_dir && session->machine.keeps_state)
		r = file_make_dirs(options->state_dir, err);
	if (r == 0 && options->report)
		r = check_report_path(options->report, err);
	return r;
}

void session_close(struct session *session)
{
	console_progress("");
	if (!session->node)
		return;
	dir_close_root(&session->machine.root);
	findings_free(&session->findings);
	changes_free(&session->changes);
	free(session->layout);
	node_free(session->node);
	free(session->policy);
	free(session->policy_text);
}

int session_uptime(const struct session *session)
{
	if (session_is_live(session))
		return (int)(clock_now_ms() / MS_PER_SECOND);
	return (int)MIN(session->node->host.uptime.value, INT_MAX / 2);
}

void session_read_clock(struct session *session)
{
	session->node->host.boot_id = kernel_boot_id(&session->machine.root);
	session->node->host.uptime = kernel_uptime(&session->machine.root);
}

static bool names_default_policy(const char *path)
{
	AUTO_FREE char *given = NULL, *usual = NULL;

	if (text_equal(path, POLICY_DEFAULT_PATH))
		return true;
	given = realpath(path, NULL);
	usual = realpath(POLICY_DEFAULT_PATH, NULL);
	return given && usual && text_equal(given, usual);
}

bool session_speaks_for_node(const struct session *session)
{
	const struct options *options = session->options;

	if (options->state_dir && !text_equal(options->state_dir, RUN_DIR))
		return true;
	return session_is_live(session) &&
	       (!options->policy || names_default_policy(options->policy));
}

static enum source_kind source_of(const struct options *options)
{
	if (options->from)
		return SOURCE_FILE;
	return options->root ? SOURCE_ROOT : SOURCE_LIVE;
}

struct run_result session_result(const struct session *session)
{
	return (struct run_result){
		.layout = session->layout,
		.findings = &session->findings,
		.changes = &session->changes,
		.run = {
			.source = source_of(session->options),
			.policy_text = session->policy_text,
			.started_ms = session->started_ms,
			.rebooting = session->rebooting,
		},
	};
}
