// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/publish/admission.h"

#include "agent/publish/doubts_json.h"
#include "probes/base/clock.h"
#include "probes/base/file.h"

#define ADMISSION_FILE "admission.json"

static const char *const excuse_names[] = {
	[EXCUSE_NEW_POLICY] = "new-policy",
	[EXCUSE_APPLYING] = "applying",
	[EXCUSE_OWN_TROUBLE] = "own-trouble",
	[EXCUSE_UNCONFIRMED] = "unconfirmed",
	[EXCUSE_NONE] = NULL,
};

/* NULL unless it is of that boot. */
static json_t *read_record(const char *run_dir, const char *boot_id)
{
	AUTO_JSON json_t *record = NULL;
	struct error ignored;

	if (json_read_file(path_in(run_dir, ADMISSION_FILE).s, &record, &ignored) < 0 ||
	    !text_equal(json_get_text(record, "boot_id"), boot_id))
		return NULL;
	return json_incref(record);
}

static json_int_t started_ms_of(const json_t *record)
{
	return json_integer_value(json_object_get(record, "started_ms"));
}

static bool was_in_service(const struct session *session, const json_t *record)
{
	int64_t lifetime_ms = (int64_t)session->policy->feature_lifetime * MS_PER_SECOND;

	return json_is_true(json_object_get(record, "in_service")) &&
	       started_ms_of(record) > session->started_ms - lifetime_ms;
}

static enum excuse weakest_excuse(const struct plea *plea)
{
	enum excuse weakest = EXCUSE_NEW_POLICY;

	for_each_entry(fault, plea->evidence->faults, plea->evidence->fault_count)
		weakest = MAX(weakest, plea_excuse(plea, fault));
	return weakest;
}

struct admission admission_decide(const struct session *session)
{
	struct admission admission = {
		.in_service = session->findings.verdict < VERDICT_REBOOT_REQUIRED,
		.doubts = no_doubts(),
	};
	AUTO(evidence_free) struct evidence evidence = { 0 };
	AUTO_JSON json_t *record = NULL;
	enum excuse excuse;
	struct plea plea;

	if (!session_speaks_for_node(session))
		return admission;
	record = read_record(session->machine.run_dir, session->node->host.boot_id.value);
	admission.doubts = doubts_from_json(record);
	evidence_gather(session, false, false, &evidence);
	plea = plea_hear(&evidence, session->policy, &admission.doubts);
	admission.doubts = plea.after;
	if (admission.in_service)
		return admission;
	excuse = weakest_excuse(&plea);
	/*
	 * With that one excuse the node is shown to be ready under the old policy. The others show
	 * nothing, so they keep a node in service and never put one there.
	 */
	if ((excuse == EXCUSE_NEW_POLICY && session->wants & WANT_FABRIC) ||
	    was_in_service(session, record))
		admission.excuse = excuse_names[excuse];
	admission.in_service = admission.excuse;
	return admission;
}

void admission_save(const struct session *session, const struct admission *admission)
{
	struct path path = path_in(session->machine.run_dir, ADMISSION_FILE);
	AUTO_JSON json_t *record = must(
		json_pack("{so sI sb ss?}", "boot_id", json_text(session->node->host.boot_id.value),
			  "started_ms", (json_int_t)session->started_ms, "in_service",
			  admission->in_service, "excuse", admission->excuse));
	AUTO_FREE char *text = NULL;
	struct error ignored;

	doubts_put(record, &admission->doubts);
	text = json_format(record);
	/* An old one would excuse every slow read as the first. */
	if (file_replace(path.s, text, FILE_VOLATILE, &ignored) < 0)
		unlink(path.s);
}

struct str admission_excuse_for(const char *run_dir, const json_t *report)
{
	AUTO_JSON json_t *record = read_record(run_dir, json_get_text(report, "boot_id"));

	if (started_ms_of(record) != started_ms_of(report))
		return (struct str){ "" };
	return str_format("%s", json_get_text(record, "excuse"));
}
