// SPDX-License-Identifier: GPL-2.0-or-later
/* Judging each report's facts under another policy, before that is rolled out. */
#include "agent/fleet/steps.h"
#include "agent/fleet/summary.h"
#include "agent/report/report.h"
#include "policy/judge/judge.h"

struct judgement {
	struct policy policy;
	struct layout layout;
	struct findings findings;
};

static void release_judgement(struct judgement **judgement)
{
	findings_free(&(*judgement)->findings);
	free(*judgement);
}

static int judge_under(const struct node *node, const char *text, const char *name,
		       struct judgement *judgement, struct error *err)
{
	int r = policy_parse(text, name, &node->host, &judgement->policy, err);

	if (r < 0)
		return r;
	layout_build(node, &judgement->policy, &judgement->layout);
	findings_judge(&judgement->layout, &all_checks, &judgement->findings);
	return 0;
}

static void mark_unread(const struct findings *findings, struct check_set *set, bool value)
{
	for_each_finding(finding, findings)
		if (finding->status == STATUS_SKIP && finding->why == WHY_NOT_IN_SOURCE)
			set->has[finding->check->id] = value;
}

/* A script may have put the switches into the rows. */
static json_t *with_stated_switches(json_t *rows, const json_t *stated_rows)
{
	static const char *const keys[] = { "switch", "switch_name", "switch_port" };

	for_each_element(row, rows) {
		for_each_element(stated, stated_rows) {
			if (!*json_get_text(stated, "switch") ||
			    !text_equal(json_get_text(stated, "nic"), json_get_text(row, "nic")))
				continue;
			for_each_row(key, keys)
				json_put(row, *key, json_text(json_get_text(stated, *key)));
		}
	}
	return rows;
}

static bool has_failure(const json_t *report)
{
	for_each_element(finding, json_object_get(report, "findings")) {
		if (text_index(status_names, json_get_text(finding, "status")) > STATUS_WARN)
			return true;
	}
	return false;
}

static void restate(json_t *report, const struct judgement *judgement, bool was_ready)
{
	const struct findings *findings = &judgement->findings;

	/* No policy revives a report that `railhead status` found expired. */
	if (was_ready || has_failure(report)) {
		json_put(report, "verdict", json_text(verdict_names[findings->verdict]));
		json_put(report, "reason", json_text(findings->reason));
	}
	json_put(report, "findings", findings_to_json(findings));
	json_put(report, "profile", json_integer(judgement->policy.profile));
	json_put(report, "rails",
		 with_stated_switches(rails_to_json(&judgement->layout),
				      json_object_get(report, "rails")));
}

int summary_judge_again(struct summary *summary, struct error *err)
{
	AUTO(release_judgement) struct judgement *next = alloc_zeroed(sizeof(*next));
	AUTO(release_judgement) struct judgement *own = alloc_zeroed(sizeof(*own));
	struct forecast *forecast = &summary->member->forecast;
	const struct terms *terms = &summary->fleet->terms;
	json_t *report = summary->report;
	struct error ignored;
	int r = judge_under(summary->node, terms->policy_text, terms->policy_name, next, err);

	if (r < 0)
		return r;
	mark_unread(&next->findings, &forecast->unjudged, true);
	if (judge_under(summary->node, json_get_text(report, "policy"), "", own, &ignored) == 0)
		mark_unread(&own->findings, &forecast->unjudged, false);
	/* The hooks send no traffic. */
	for_each_finding(finding, &next->findings)
		if (finding->blocks && !finding->check->needs_traffic)
			forecast->drains.has[finding->check->id] = true;
	forecast->was_ready =
		text_index(verdict_names, json_get_text(report, "verdict")) <= VERDICT_DEGRADED;
	summary->fleet->has_topology_file |=
		!text_equal(next->policy.topology_file, own->policy.topology_file);
	restate(report, next, forecast->was_ready);
	return 0;
}

static int compare_commonest_first(const void *a, const void *b)
{
	const struct drain_cause *left = a, *right = b;

	return ORDER(right->hosts.count, left->hosts.count) ?: strcmp(left->check, right->check);
}

static void sum_up_check(struct fleet *fleet, enum check_id id)
{
	struct drain_cause cause = { .check = check_names[id] };
	AUTO_HOSTS struct hosts unjudged = { 0 };

	for_each_member(member, fleet) {
		if (member->forecast.drains.has[id])
			hosts_add(&cause.hosts, member->host);
		if (member->forecast.unjudged.has[id])
			hosts_add(&unjudged, member->host);
	}
	if (cause.hosts.count)
		append(fleet->preview.causes, fleet->preview.cause_count, cause);
	fleet_note(
		fleet, &unjudged,
		"the preview cannot judge all of %s, as the reports lack facts that only the new "
		"policy asks for",
		check_names[id]);
}

void fleet_sum_up_preview(struct fleet *fleet)
{
	static const struct check_set none;
	struct preview *preview = &fleet->preview;

	for_each_member(member, fleet) {
		if (memcmp(&member->forecast.drains, &none, sizeof(none)) == 0)
			continue;
		hosts_add(&preview->drained, member->host);
		preview->nodes++;
		preview->newly += member->forecast.was_ready;
	}
	for (enum check_id id = 0; id < FIRST_IMAGE_CHECK; id++)
		sum_up_check(fleet, id);
	sort_array(preview->causes, preview->cause_count, compare_commonest_first);
	if (fleet->has_topology_file)
		fleet_note(
			fleet, NULL,
			"The policy changes `rails.topology_file`, which only a node can read, so "
			"the preview pairs GPUs and rails by the old one");
}
