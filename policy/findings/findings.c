// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/findings/findings.h"

#include "policy/findings/check.h"

const char *const status_names[] = { "pass", "skip", "warn", "unknown", "fail", NULL };
const char *const verdict_names[] = { "ready", "degraded", "reboot-required", "not-ready", NULL };

struct str subject_text(const struct function *subject)
{
	return subject ? address_text(subject->address) : str_format("node");
}

enum status status_weighed(enum status status, enum weight weight)
{
	if (weight == WEIGHT_ONLY_WARNS && status == STATUS_FAIL)
		return STATUS_WARN;
	if (weight == WEIGHT_WARNINGS_FAIL && status == STATUS_WARN)
		return STATUS_FAIL;
	return status;
}

void finding_weigh(struct finding *finding, enum weight weight)
{
	bool can_fail = finding->check->can_fail && !finding->could_only_warn;
	/* What is unknown counts as the worst that it might have been. */
	enum status worst = can_fail ? STATUS_FAIL : STATUS_WARN;

	finding->status = status_weighed(finding->status, weight);
	if (finding->status == STATUS_UNKNOWN)
		finding->blocks = status_weighed(worst, weight) == STATUS_FAIL;
	else
		finding->blocks = finding->status == STATUS_FAIL;
}

bool finding_may_follow_apply(const struct finding *finding)
{
	/* A write keeps the card's firmware busy, and holds the lock of networking. */
	if (finding->status == STATUS_UNKNOWN)
		return true;
	return finding->check->follows_apply && !finding->dead;
}

static enum verdict verdict_of(const struct finding *finding)
{
	if (finding->blocks)
		return finding->awaits_reboot ? VERDICT_REBOOT_REQUIRED : VERDICT_NOT_READY;
	return finding->status >= STATUS_WARN ? VERDICT_DEGRADED : VERDICT_READY;
}

void findings_conclude(struct findings *findings, struct str if_ready)
{
	const struct finding *first = NULL;
	size_t count = 0;

	for_each_finding(finding, findings)
		findings->verdict = MAX(findings->verdict, verdict_of(finding));
	for_each_finding(finding, findings) {
		if (verdict_of(finding) != findings->verdict)
			continue;
		count++;
		if (!first || finding->status > first->status)
			first = finding;
	}
	if (findings->verdict == VERDICT_READY || !first) {
		text_copy(findings->reason, sizeof(findings->reason), if_ready.s);
		return;
	}
	findings->cause = first;
	text_append(findings->reason, sizeof(findings->reason), "%s: %s", check_name(first->check),
		    first->message);
	if (count > 1)
		text_append(findings->reason, sizeof(findings->reason), " (+%zu more)", count - 1);
}

void findings_free(struct findings *findings)
{
	for_each_finding(finding, findings)
		free(finding->advice);
	free(findings->list);
	*findings = (struct findings){ 0 };
}
