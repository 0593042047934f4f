// SPDX-License-Identifier: GPL-2.0-or-later
/* The published verdict. Its age is by boot ID and time since boot, never by the wall clock. */
#include "agent/cli/console.h"
#include "agent/commands/commands.h"
#include "agent/publish/admission.h"
#include "agent/publish/folders.h"
#include "agent/publish/publish.h"
#include "agent/publish/verdict.h"
#include "agent/report/report.h"
#include "agent/session/apply_lock.h"
#include "agent/slurm/kept_state.h"
#include "agent/slurm/standing.h"
#include "agent/terminal/terminal.h"
#include "policy/findings/counters.h"
#include "probes/base/clock.h"
#include "probes/base/file.h"
#include "probes/machine/kernel.h"

static int read_host(const struct options *options, struct host *host, struct error *err)
{
	struct dir root;
	int r = dir_open_root(options->root, &root);

	if (r < 0)
		return error_errno(err, r, "%s", options->root ? options->root : "/");
	host->boot_id = kernel_boot_id(&root);
	host->uptime = kernel_uptime(&root);
	dir_close_root(&root);
	return 0;
}

static int64_t age_ms(const json_t *report, const struct host *host)
{
	int64_t started = json_integer_value(json_object_get(report, "started_ms"));

	return MAX(host->uptime.value * MS_PER_SECOND - MAX(started, 0), 0);
}

/* Why the report is out of date, or nothing. */
static struct str staleness(const json_t *report, const struct host *host,
			    const struct options *options)
{
	if (!text_equal(json_get_text(report, "boot_id"), host->boot_id.value))
		return str_format("the report is from another boot; run `railhead check` as root");
	if (options->max_age_ms && age_ms(report, host) > options->max_age_ms)
		return str_format(
			"the report has expired: it is %d s old; run `railhead check` as root",
			(int)(age_ms(report, host) / MS_PER_SECOND));
	return (struct str){ "" };
}

static void print_report(const json_t *report, enum verdict verdict, bool with_findings,
			 const char *when)
{
	const json_t *findings = json_object_get(report, "findings");

	terminal_print_verdict(verdict, json_get_text(report, "reason"));
	if (!with_findings)
		return;
	for (size_t i = 0; i < json_array_size(findings); i++) {
		const json_t *finding = json_array_get(findings, i);
		int status = text_index(status_names, json_get_text(finding, "status"));
		const char *advice = json_get_text(finding, "advice");

		if (text_equal(advice, json_get_text(json_array_get(findings, i + 1), "advice")))
			advice = "";
		if (status >= STATUS_WARN)
			terminal_print_fault(status, json_get_text(finding, "check"),
					     json_get_text(finding, "message"), advice);
	}
	console_wrap(0, 2, "Checked at %s%s.", json_get_text(report, "time"), when);
}

static int conclude(const struct options *options, const json_t *report, bool with_findings,
		    const char *when)
{
	enum verdict verdict = MAX(text_index(verdict_names, json_get_text(report, "verdict")), 0);

	if (has_option(options, JSON))
		json_print(report);
	else
		print_report(report, verdict, with_findings, when);
	return exit_status_of(verdict, has_option(options, STRICT));
}

static int load(const char *path, json_t **ret_report, struct error *err)
{
	int r = json_read_file(path, ret_report, err);

	if (r == 0 && text_index(verdict_names, json_get_text(*ret_report, "verdict")) < 0)
		return error_set(err, -EBADMSG, "%s is not a railhead report", path);
	return r;
}

static int show_last_failure(const struct options *options, const char *path, struct error *err)
{
	AUTO_JSON json_t *report = NULL;
	int r = load(path, &report, err);

	if (r == 0)
		return conclude(options, report, true, "; the node may have recovered since");
	if (r != -ENOENT)
		return r;
	puts(has_option(options, JSON) ? "null" : "No failure has been recorded.");
	return EXIT_READY;
}

static struct path report_path(const struct options *options, const char *folder, const char *name)
{
	struct path path = path_in(folder, name);

	if (options->report)
		text_copy(path.s, sizeof(path.s), options->report);
	return path;
}

static void add_since(json_t *report, const struct machine *machine, const struct host *host)
{
	AUTO_JSON json_t *first = verdict_first_report(machine, report);

	if (!first)
		return;
	json_put(report, "since", json_text(json_get_text(first, "time")));
	json_put(report, "since_seconds", json_integer(age_ms(first, host) / MS_PER_SECOND));
}

static void print_since(const json_t *report)
{
	const json_t *seconds = json_object_get(report, "since_seconds");

	if (seconds)
		console_wrap(0, 2, "The node has been %s since %s, for %s.",
			     json_get_text(report, "verdict"), json_get_text(report, "since"),
			     span_text(json_integer_value(seconds)).s);
}

/* Returns whether a Slurm hook has anything to say. */
static bool load_standing(const struct machine *machine, const struct host *host,
			  struct kept_state *ret_kept)
{
	struct error cause;

	if (kept_state_load(machine, ret_kept, &cause) < 0)
		console_complain("%s", cause.message);
	if (text_equal(ret_kept->record.boot_id, host->boot_id.value))
		return ret_kept->record.has_standing;
	ret_kept->record = record_of_new_boot(host->boot_id.value, true);
	if (ledger_held(&ret_kept->ledger))
		ret_kept->record.standing = STANDING_HELD;
	return ret_kept->ledger.drained || ledger_held(&ret_kept->ledger);
}

static void print_standing(const struct kept_state *kept, int now)
{
	struct str text = standing_text(kept, now);

	if (kept->ledger.drained)
		console_wrap(0, 2, "railhead has drained the node in Slurm: %s",
			     kept->ledger.reason.s);
	else if (kept->record.maybe_drained && kept->record.standing == STANDING_FIT)
		console_wrap(0, 2,
			     "railhead knows of no drain of its own, and has yet to ask Slurm.");
	else
		console_wrap(0, 2, "railhead has not drained the node in Slurm.");
	if (text.s[0])
		console_wrap(0, 2, "%s", text.s);
	for_each_ledger_entry(entry, &kept->ledger)
		if (entry->held)
			console_wrap(0, 2, "Held: %s.", held_text(entry).s);
}

/* Always gives a report. Returns whether it is a published one that still holds. */
static bool load_current(const struct options *options, const char *path, const struct host *host,
			 json_t **ret_report)
{
	struct error cause;
	int r = load(path, ret_report, &cause);
	struct str stale;

	if (r == -ENOENT && apply_is_running(options))
		error_format(&cause, "there is no report: an apply is running");
	else if (r == -ENOENT)
		error_format(&cause,
			     "there is no report of this boot; run `railhead check` as root");
	if (r < 0) {
		json_decref(*ret_report);
		*ret_report = report_stub(host, options->root ? "root" : "live", VERDICT_NOT_READY,
					  cause.message);
		return false;
	}
	stale = staleness(*ret_report, host, options);
	if (stale.s[0]) {
		json_put(*ret_report, "verdict", json_text(verdict_names[VERDICT_NOT_READY]));
		json_put(*ret_report, "reason", json_text(stale.s));
	}
	return !stale.s[0];
}

static int show_current(const struct options *options, const struct machine *machine,
			const struct host *host)
{
	AUTO_JSON json_t *report = NULL;
	bool holds = load_current(options, report_path(options, machine->run_dir, REPORT_FILE).s,
				  host, &report);
	int now = (int)MIN(host->uptime.value, INT_MAX), status;
	struct kept_state kept;
	/* A report that is named may be any node's. */
	bool has_standing = !options->report && load_standing(machine, host, &kept);

	if (holds && !options->report)
		add_since(report, machine, host);
	if (has_standing)
		json_put(report, "slurm", standing_to_json(&kept, now));
	status = conclude(options, report, holds,
			  str_format(", %d s ago", (int)(age_ms(report, host) / MS_PER_SECOND)).s);
	if (has_option(options, JSON))
		return status;
	print_since(report);
	if (has_standing)
		print_standing(&kept, now);
	return status;
}

/* One line. The detector reads 0 as healthy, 1 as a problem, and anything else as unknown. */
static int tell_detector(const struct options *options, const struct machine *machine,
			 const struct host *host)
{
	AUTO_JSON json_t *report = NULL;
	bool holds = load_current(options, report_path(options, machine->run_dir, REPORT_FILE).s,
				  host, &report);
	const char *verdict = json_get_text(report, "verdict");
	struct str excuse = admission_excuse_for(machine, host, report);
	AUTO_FREE char *reason = must(strdup(json_get_text(report, "reason")));
	bool strict = has_option(options, STRICT);

	text_clean(reason);
	if (!holds) {
		printf("unknown: %s\n", reason);
		return EXIT_COULD_NOT_RUN;
	}
	if (excuse.s[0] && !options->report) {
		text_clean(excuse.s);
		printf("%s, excused as %s: %s\n", verdict, excuse.s, reason);
		return strict ? EXIT_NOT_READY : EXIT_READY;
	}
	printf("%s: %s\n", verdict, reason);
	if (exit_status_of(text_index(verdict_names, verdict), strict) == EXIT_READY)
		return EXIT_READY;
	return EXIT_NOT_READY;
}

static int run_status(const struct options *options, struct error *err)
{
	struct state_folders folders;
	struct machine machine = machine_to_look_at(options, &folders);
	struct host host = { 0 };
	int r = read_host(options, &host, err);

	if (r < 0)
		return r;
	if (has_option(options, STATUS_FORMAT) &&
	    (has_option(options, JSON) || has_option(options, LAST_FAILURE)))
		return error_set(err, -EINVAL,
				 "--format npd goes with neither --json nor --last-failure");
	if (has_option(options, STATUS_FORMAT))
		return tell_detector(options, &machine, &host);
	if (has_option(options, LAST_FAILURE))
		return show_last_failure(
			options, report_path(options, machine.durable_dir, LAST_FAILURE_FILE).s,
			err);
	return show_current(options, &machine, &host);
}

const struct command status_command = {
	.name = "status",
	.summary = "Show the last published verdict; not ready if it is missing or too old.",
	.about = "Shows the verdict of the last published report. The node counts as not ready if "
		 "that report is missing, has expired or is from another boot. It also says how "
		 "long the verdict has stood, whether railhead has drained the node in Slurm, and "
		 "when it will undrain it.",
	.run = run_status,
	.options = REPORT_OPTIONS | OPTION(POLICY) | OPTION(STATE_DIR) | OPTION(TIMEOUT) |
		   OPTION(ROOT) | OPTION(STRICT) | OPTION(LAST_FAILURE) | OPTION(MAX_AGE) |
		   OPTION(STATUS_FORMAT),
};
