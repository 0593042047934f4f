// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/publish/outlets.h"

#include <fcntl.h>

#include "agent/cli/console.h"
#include "agent/export/export.h"
#include "probes/state/errand.h"

#define USUAL_FEATURE_FOLDER "/etc/kubernetes/node-feature-discovery/features.d"

struct outlet {
	const char *folder, *name, *what;
	char *(*format)(const struct run_result *result);
	bool makes_folder;
	const char *text; /* while it is written */
};

static struct outlet metrics_of(const struct session *session)
{
	return (struct outlet){ .folder = session->policy->prometheus_folder,
				.name = "railhead.prom",
				.what = "metrics",
				.format = prometheus_text };
}

/* On a new node the boot's verdict comes before the pod that would make the folder. */
static struct outlet labels_of(const struct session *session)
{
	return (struct outlet){ .folder = session->policy->feature_folder,
				.name = "railhead",
				.what = "labels",
				.format = nfd_text,
				.makes_folder = true };
}

/* Where the folder cannot be changed, an empty file at least claims nothing. */
static int withdraw(const struct errand *errand, struct error *err)
{
	const struct outlet *outlet = errand->context;

	if (unlink(errand->path) == 0 || !file_is_regular(errand->path))
		return 0;
	AUTO_CLOSE int fd = open(errand->path, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_CLOEXEC);

	if (fd < 0)
		return error_errno(err, -errno, "cannot remove the old %s in %s", outlet->what,
				   errand->path);
	return 0;
}

static int replace(const struct errand *errand, struct error *err)
{
	const struct outlet *outlet = errand->context;
	int r = outlet->makes_folder ? file_make_dirs(outlet->folder, err) : 0;

	if (r < 0)
		return error_wrap(err, r, "cannot write the %s", outlet->what);
	r = file_replace_entry(errand->path, outlet->text);
	if (r < 0)
		return error_errno(err, r, "cannot write the %s to %s", outlet->what, errand->path);
	return 0;
}

/* The folder may be on a file system that hangs. */
static bool run_errand(const struct session *session, struct outlet *outlet, struct errand errand)
{
	struct path path = path_in(outlet->folder, outlet->name);
	struct error cause;

	errand.path = path.s;
	errand.context = outlet;
	if (errand_run(&session->machine, &errand, &cause) == 0)
		return true;
	console_complain("%s", cause.message);
	return false;
}

/* The policy inside a saved report names a folder on another machine. */
static bool is_wanted(const struct session *session, const struct outlet *outlet)
{
	return *outlet->folder && (!session->options->from || session->options->policy);
}

static void remove_outlet(const struct session *session, struct outlet outlet)
{
	if (is_wanted(session, &outlet))
		run_errand(session, &outlet, (struct errand){ .verb = "remove", .run = withdraw });
}

static void write_outlet(const struct session *session, const struct run_result *result,
			 struct outlet outlet)
{
	AUTO_FREE char *text = NULL;

	if (!is_wanted(session, &outlet))
		return;
	outlet.text = text = outlet.format(result);
	if (!run_errand(session, &outlet, (struct errand){ .verb = "write", .run = replace }))
		remove_outlet(session, outlet);
}

void outlets_write(const struct session *session, const struct admission *admission)
{
	struct run_result result = session_result(session);

	result.run.checked_at = time(NULL);
	result.run.excuse = admission->excuse;
	/* A saved report may be of any age, and of any node. */
	if (!session->options->from)
		write_outlet(session, &result, labels_of(session));
	write_outlet(session, &result, metrics_of(session));
}

void outlets_remove_labels(const struct session *session)
{
	struct outlet labels = labels_of(session);

	remove_outlet(session, labels);
	/* An apply under a trial policy names no folder, and still changes this machine. */
	labels.folder = USUAL_FEATURE_FOLDER;
	if (session_is_live(session) && session->options->command->changes_machine)
		remove_outlet(session, labels);
}

void outlets_remove(const struct session *session)
{
	outlets_remove_labels(session);
	remove_outlet(session, metrics_of(session));
}
