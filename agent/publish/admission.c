// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/publish/admission.h"

#include "agent/publish/doubts_json.h"
#include "probes/base/clock.h"
#include "probes/base/file.h"
#include "probes/state/run_dir.h"

#define ADMISSION_FILE "admission.json"

static const char *const excuse_names[] = {
	[EXCUSE_NEW_POLICY] = "new-policy",
	[EXCUSE_APPLYING] = "applying",
	[EXCUSE_OWN_TROUBLE] = "own-trouble",
	[EXCUSE_UNCONFIRMED] = "unconfirmed",
	[EXCUSE_NONE] = NULL,
};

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
	record = run_dir_load(&session->machine, ADMISSION_FILE, &session->node->host.boot_id);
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
	AUTO_JSON json_t *record = must(
		json_pack("{so sI sb ss?}", "boot_id", json_text(session->node->host.boot_id.value),
			  "started_ms", (json_int_t)session->started_ms, "in_service",
			  admission->in_service, "excuse", admission->excuse));
	struct error ignored;

	doubts_put(record, &admission->doubts);
	/* An old one would excuse every slow read as the first. */
	if (run_dir_save(&session->machine, ADMISSION_FILE, record, &ignored) < 0)
		unlink(path_in(session->machine.run_dir, ADMISSION_FILE).s);
}

struct str admission_excuse_for(const struct machine *machine, const struct host *host,
				const json_t *report)
{
	AUTO_JSON json_t *record = run_dir_load(machine, ADMISSION_FILE, &host->boot_id);

	if (started_ms_of(record) != started_ms_of(report))
		return (struct str){ "" };
	return str_format("%s", json_get_text(record, "excuse"));
}
