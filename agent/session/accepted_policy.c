// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/session/accepted_policy.h"

#include "agent/session/policy_file.h"
#include "probes/base/file.h"
#include "probes/state/run_dir.h"

#define ACCEPTED_FILE "accepted-policy.json"

static char *copy_text(const json_t *record)
{
	const char *text = json_string_value(json_object_get(record, "policy"));

	return text ? must(strdup(text)) : NULL;
}

char *accepted_policy_text(const struct machine *machine)
{
	AUTO_JSON json_t *record = run_dir_load_any_boot(machine, ACCEPTED_FILE);

	return copy_text(record);
}

/* A release that kept no such record may have run in this boot, before an upgrade. */
static bool has_verdict_of_boot(const struct session *session)
{
	AUTO_FREE char *text = NULL;
	struct error ignored;

	return file_read_text(path_in(session->machine.run_dir, VERDICT_FILE).s, JSON_FILE_LIMIT,
			      &text, &ignored) == 0 &&
	       text_after(text, session->node->host.boot_id.value);
}

/* Returns whether it is from this boot's record. */
static bool load(const struct session *session, struct accepted_policy *ret_accepted)
{
	AUTO_JSON json_t *record =
		run_dir_load(&session->machine, ACCEPTED_FILE, &session->node->host.boot_id);
	struct error ignored;

	*ret_accepted = (struct accepted_policy){ 0 };
	if (record) {
		ret_accepted->text = copy_text(record);
		ret_accepted->at = (int)json_integer_value(json_object_get(record, "at"));
		return ret_accepted->text;
	}
	if (has_verdict_of_boot(session))
		policy_file_read_last_good(&session->machine, &ret_accepted->text, &ignored);
	return false;
}

void accepted_policy_load(const struct session *session, struct accepted_policy *ret_accepted)
{
	load(session, ret_accepted);
}

void accepted_policy_free(struct accepted_policy *accepted)
{
	free(accepted->text);
}

static bool accepts(const struct session *session)
{
	/* A run that sends nothing has not tried all that the policy asks. */
	return session->options->command->applies_policy ||
	       (session->findings.verdict < VERDICT_REBOOT_REQUIRED &&
		session->wants & WANT_FABRIC);
}

static void save(const struct session *session, const char *policy, int at)
{
	AUTO_JSON json_t *record = must(json_pack("{so si so}", "boot_id",
						  json_text(session->node->host.boot_id.value),
						  "at", at, "policy", json_text(policy)));
	struct error ignored;

	/* An old one would excuse what the present policy finds. */
	if (run_dir_save(&session->machine, ACCEPTED_FILE, record, &ignored) < 0)
		unlink(path_in(session->machine.run_dir, ACCEPTED_FILE).s);
}

void accepted_policy_update(const struct session *session)
{
	AUTO(accepted_policy_free) struct accepted_policy accepted = { 0 };
	bool is_recorded = load(session, &accepted);

	if (!known(session->node->host.boot_id))
		return;
	if (!accepted.text ||
	    (accepts(session) && !text_equal(accepted.text, session->policy_text)))
		save(session, session->policy_text, session_uptime(session));
	else if (!is_recorded)
		save(session, accepted.text, accepted.at);
}
