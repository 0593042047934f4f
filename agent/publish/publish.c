// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/publish/publish.h"

#include <fcntl.h>

#include "agent/history/record.h"
#include "agent/publish/outlets.h"
#include "agent/publish/verdict.h"
#include "agent/session/accepted_policy.h"
#include "agent/session/apply_lock.h"
#include "agent/session/policy_file.h"
#include "probes/state/errand.h"

#define PUBLISH_WAIT_MS 2000

/* Half-applied settings and a bouncing link are no verdict, but a dead card is. */
static bool outweighs_apply(const struct session *session)
{
	int began = apply_began(session->options);
	bool is_overdue = began != UNSET && session_uptime(session) >= began + APPLY_SECONDS;

	for_each_finding(finding, &session->findings)
		if (finding->blocks && (is_overdue || !finding_may_follow_apply(finding)))
			return true;
	return false;
}

/* A trial with another policy, or a part of the checks, must not be published. */
static bool may_publish(const struct session *session)
{
	const struct options *options = session->options;

	if (!options->command->publishes || has_option(options, ONLY) || has_option(options, EARLY))
		return false;
	/* A command that changes the machine holds that lock itself. */
	if (!options->command->changes_machine && apply_is_running(options) &&
	    !outweighs_apply(session))
		return false;
	return session_speaks_for_node(session);
}

/* One line nearly always shows that it is not; parsing it all would take a tenth of a run. */
static bool published_is_later(const char *path, const json_t *report)
{
	json_int_t started_ms = json_integer_value(json_object_get(report, "started_ms"));
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_JSON json_t *published = NULL;
	AUTO_FREE char *text = NULL;
	const char *start;
	struct error ignored;

	if (fd < 0 || fd_read_all(fd, JSON_FILE_LIMIT, &text) < 0)
		return false;
	start = text_behind(text, "\n \"started_ms\": ");
	if (start && strtoll(start, NULL, 10) <= started_ms)
		return false;
	return json_parse(text, &published, &ignored) == 0 &&
	       text_equal(json_get_text(published, "boot_id"), json_get_text(report, "boot_id")) &&
	       json_integer_value(json_object_get(published, "started_ms")) > started_ms;
}

static int lock_report(const struct machine *machine)
{
	return file_lock(path_in(machine->run_dir, "report.lock").s, PUBLISH_WAIT_MS);
}

static int withdraw_from(const char *folder, struct error *err)
{
	struct path path = path_in(folder, REPORT_FILE);

	if (unlink(path.s) == 0 || errno == ENOENT || access(path.s, F_OK) < 0)
		return 0;
	return error_errno(err, -EIO, "cannot remove %s", path.s);
}

int publish_withdraw(const struct session *session, struct error *err)
{
	AUTO_CLOSE int lock_fd = lock_report(&session->machine);
	int r = withdraw_from(session->machine.run_dir, err);

	outlets_remove_labels(session);
	if (r < 0)
		return r;
	/* The machine changes whichever folder this run keeps its state in. */
	return withdraw_from(RUN_DIR, err);
}

/* A run that sends nothing, as a job's prolog does, cannot know that the subnet has recovered. */
static bool would_hide_subnet_fault(const struct session *session)
{
	return !(session->wants & WANT_FABRIC) &&
	       session->findings.verdict < VERDICT_REBOOT_REQUIRED &&
	       last_verdict_blames_fabric(session);
}

/* The verdict rests on none of these, and the disk may hang, so they come last. */
static void keep_on_disk(const struct session *session, const char *report_text)
{
	struct error ignored;

	if (session->findings.verdict == VERDICT_NOT_READY)
		errand_write(&session->machine, LAST_FAILURE_FILE, report_text, FILE_VOLATILE,
			     &ignored);
	policy_file_remember(session);
	history_record(session, true);
}

int publish_report(const struct session *session, const json_t *report,
		   enum published *ret_published, struct error *err)
{
	const struct machine *machine = &session->machine;
	struct path path;
	bool stands;
	int r;

	*ret_published = NOT_PUBLISHED;
	if (!machine->keeps_state)
		return 0;
	if (file_make_dirs(machine->run_dir, err) < 0) {
		outlets_remove(session);
		return -EIO;
	}
	path = path_in(machine->run_dir, REPORT_FILE);
	/* Without the lock the worst is that the earlier of two good reports stands. */
	AUTO_CLOSE int lock_fd = lock_report(machine);

	/* Unlike the report, the last boot's metrics and labels have outlived the reboot. */
	if (has_option(session->options, EARLY) && !file_is_regular(path.s))
		outlets_remove(session);
	stands = may_publish(session);
	if (stands)
		accepted_policy_update(session);
	if (!stands || published_is_later(path.s, report) || would_hide_subnet_fault(session)) {
		history_record(session, false);
		return 0;
	}
	AUTO_FREE char *text = json_format(report);

	r = file_replace(path.s, text, FILE_VOLATILE, err);
	if (r < 0) {
		unlink(path.s);
		outlets_remove(session);
	} else {
		struct admission admission = admission_decide(session);

		admission_save(session, &admission);
		*ret_published =
			verdict_remember(session, report) ? PUBLISHED_CHANGED : PUBLISHED_SAME;
		outlets_write(session, &admission);
	}
	keep_on_disk(session, text);
	return r;
}
