// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/export/textfile.h"

#include <fcntl.h>

#include "agent/console.h"
#include "agent/export/prometheus.h"
#include "agent/publish.h"
#include "probes/base/clock.h"
#include "probes/base/file.h"
#include "probes/base/worker.h"

#define TEXTFILE "railhead.prom"
/* Short, since a Slurm hook has still to drain the node. */
#define LOCK_WAIT_MS 500
#define STEP_MS INT64_C(1500)

enum step {
	STEP_WRITE,
	STEP_REMOVE, /* unless it was written */
	STEP_COUNT
};

/* Shared with the worker: the folder may be on a file system that hangs. */
struct update {
	struct path path;
	const char *text; /* NULL only to remove the file */
	int errors[STEP_COUNT];
};

/* Where the folder cannot be changed, an empty file at least claims nothing. */
static int withdraw(const char *path)
{
	if (unlink(path) == 0 || !file_is_regular(path))
		return 0;
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_CLOEXEC);

	return fd < 0 ? -errno : 0;
}

static void run(void *context, size_t step)
{
	struct update *update = context;

	if (step == STEP_WRITE && update->text)
		update->errors[step] = file_replace_entry(update->path.s, update->text);
	else if (step == STEP_REMOVE && (!update->text || update->errors[STEP_WRITE] < 0))
		update->errors[step] = withdraw(update->path.s);
}

static void lose(void *context, size_t step, int error, pid_t worker)
{
	struct update *update = context;

	update->errors[step] = -error;
}

static void update_file(const char *folder, const char *text)
{
	struct update *update = alloc_shared(sizeof(*update));
	struct job job = {
		STEP_COUNT, update, run, lose, -1, STEP_MS, clock_now_ms() + STEP_COUNT * STEP_MS
	};

	*update = (struct update){ path_in(folder, TEXTFILE), text };
	job_run_in_turn(&job);
	if (update->errors[STEP_WRITE] < 0)
		console_complain("cannot write the metrics to %s: %s", update->path.s,
				 strerror(-update->errors[STEP_WRITE]));
	if (update->errors[STEP_REMOVE] < 0)
		console_complain("cannot remove the old metrics in %s: %s", update->path.s,
				 strerror(-update->errors[STEP_REMOVE]));
	free_shared(update, sizeof(*update));
}

void textfile_follow_report(const struct session *session, const json_t *report)
{
	const struct options *options = session->options;
	const char *folder = session->policy->prometheus_folder,
		   *run_dir = session->machine.run_dir;
	AUTO_JSON json_t *published = NULL;
	struct error ignored;

	/* The policy inside a saved report names a folder on another machine. */
	if (!*folder || !session->machine.keeps_state || (options->from && !options->policy))
		return;
	/* Under the report's lock, so that the later of two runs wins here as it does there. */
	AUTO_CLOSE int lock_fd = file_lock(path_in(run_dir, "report.lock").s, LOCK_WAIT_MS);

	json_read_file(path_in(run_dir, REPORT_FILE).s, &published, &ignored);
	if (json_equal(published, report)) {
		AUTO_FREE char *text = prometheus_text(session);

		update_file(folder, text);
	} else if (!report || (!published && has_option(options, EARLY))) {
		/* Unlike the report, the last boot's file has outlived the reboot. */
		update_file(folder, NULL);
	}
}
