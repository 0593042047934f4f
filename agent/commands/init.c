// SPDX-License-Identifier: GPL-2.0-or-later
/* A policy that pins a good node. */
#include "agent/cli/console.h"
#include "agent/commands/commands.h"
#include "agent/publish/outcome.h"
#include "policy/judge/judge.h"
#include "policy/judge/pin.h"
#include "probes/base/json.h"

static void warn(json_t *warnings, const char *lead, const char *text)
{
	AUTO_FREE char *line = text_format("%s: %s", lead, text);

	console_complain("%s", line);
	json_push(warnings, json_text(line));
}

/* Reads the new policy back, and says what the node's own check would make of it. */
static int try_policy(const struct node *node, const char *text, json_t *warnings,
		      struct error *err)
{
	AUTO_FREE struct policy *policy = alloc_zeroed(sizeof(*policy));
	AUTO_FREE struct layout *layout = alloc_zeroed(sizeof(*layout));
	AUTO(findings_free) struct findings findings = { 0 };
	int r = policy_parse(text, "line", &node->host, policy, err);

	if (r < 0)
		return error_wrap(err, r, "this node's facts give no valid policy");
	layout_build(node, policy, layout);
	findings_judge(layout, &all_checks, &findings);
	if (findings.verdict != VERDICT_READY)
		warn(warnings,
		     str_format("under this policy the node is %s", verdict_names[findings.verdict])
			     .s,
		     findings.reason);
	return 0;
}

static int print_policy(const struct session *session, struct error *err)
{
	AUTO_JSON json_t *warnings = must(json_array());
	AUTO_JSON json_t *object = NULL;
	AUTO(pin_free) struct pin pin = { 0 };
	int r;

	pin_node(session->layout, &session->findings, &pin);
	for_each_pin_warning(warning, &pin)
		warn(warnings, warning->path, warning->text.s);
	r = try_policy(session->node, pin.text, warnings, err);
	if (r < 0)
		return r;
	object = must(json_pack("{sosO}", "policy", json_text(pin.text), "warnings", warnings));
	if (has_option(session->options, JSON))
		json_print(object);
	else
		fputs(pin.text, stdout);
	return EXIT_READY;
}

static int run_init(const struct options *options, struct error *err)
{
	AUTO(session_close) struct session session = { 0 };
	int r = session_open(&session, options, err);

	if (r == 0)
		r = session_observe(&session, err);
	if (r == 0)
		r = outcome_store(&session, err);
	if (r < 0)
		return r;
	if (session.findings.verdict >= VERDICT_REBOOT_REQUIRED) {
		console_complain("this node is not ready, and a policy made from it would accept "
				 "its faults; repair it, or use a healthy node: %s",
				 session.findings.reason);
		return EXIT_NOT_READY;
	}
	return print_policy(&session, err);
}

const struct command init_command = {
	.name = "init",
	.summary = "Print a policy that requires what this healthy node has now.",
	.about = "Prints a policy that requires what this healthy node has now. Read it before "
		 "you install it. `init` refuses a node that has failures. It does not require a "
		 "value that looks degraded, and warns of it on standard error and in a comment. "
		 "The node's RoCE QoS is written as a comment, so it is not enforced until you "
		 "uncomment it.",
	.run = run_init,
	.options = SURVEY_OPTIONS | SOURCE_OPTIONS | REPORT_OPTIONS,
	.wants = WANT_VERDICT | WANT_EVERY_PORT,
};
