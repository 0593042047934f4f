// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/publish/verdict.h"

#include "policy/judge/judge.h"
#include "probes/base/file.h"
#include "probes/state/run_dir.h"

#define VERDICT_FILE_SIZE 16384
#define SINCE_FILE "since.json"

static struct str line_of(const struct finding *finding)
{
	return str_format("%s %s %s\n", status_names[finding->status], check_name(finding->check),
			  subject_text(finding->subject).s);
}

json_t *verdict_first_report(const struct machine *machine, const json_t *report)
{
	AUTO_JSON json_t *first = run_dir_load_any_boot(machine, SINCE_FILE);

	if (!text_equal(json_get_text(first, "boot_id"), json_get_text(report, "boot_id")) ||
	    !text_equal(json_get_text(first, "verdict"), json_get_text(report, "verdict")))
		return NULL;
	return json_incref(first);
}

static void remember_since(const struct machine *machine, const json_t *report)
{
	static const char *const keys[] = { "boot_id", "verdict", "time", "started_ms" };
	AUTO_JSON json_t *first = verdict_first_report(machine, report);
	struct error ignored;

	if (first)
		return;
	first = must(json_object());
	for_each_row(key, keys)
		json_object_set(first, *key, json_object_get(report, *key));
	run_dir_save(machine, SINCE_FILE, first, &ignored);
}

/* Figures that drift are left out. */
bool verdict_remember(const struct session *session, const json_t *report)
{
	char text[VERDICT_FILE_SIZE] = "";
	struct error ignored;

	remember_since(&session->machine, report);
	text_append(text, sizeof(text), "%s %s\n", session->node->host.boot_id.value,
		    verdict_names[session->findings.verdict]);
	for_each_finding(finding, &session->findings)
		if (finding->status >= STATUS_WARN)
			text_append(text, sizeof(text), "%s", line_of(finding).s);
	return file_update(path_in(session->machine.run_dir, VERDICT_FILE).s, text, FILE_VOLATILE,
			   &ignored) != 0;
}

static bool last_verdict_holds(const struct session *session, const char *words)
{
	AUTO_FREE char *text = NULL;
	struct error ignored;

	return file_read_text(path_in(session->machine.run_dir, VERDICT_FILE).s, VERDICT_FILE_SIZE,
			      &text, &ignored) == 0 &&
	       text_after(text, session->node->host.boot_id.value) && strstr(text, words);
}

bool last_verdict_has_failure(const struct session *session, const struct finding *finding)
{
	return finding->status == STATUS_FAIL && last_verdict_holds(session, line_of(finding).s);
}

bool last_verdict_blames_fabric(const struct session *session)
{
	for (enum check_id id = 0; id < FIRST_IMAGE_CHECK; id++)
		if (checks[id]->asks_fabric &&
		    last_verdict_holds(session, str_format(" %s ", check_names[id]).s))
			return true;
	return false;
}
