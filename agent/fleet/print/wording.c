// SPDX-License-Identifier: GPL-2.0-or-later
/* The plan, the preview, the test traffic and the ranking, as the text and the page word them. */
#include "agent/fleet/print/render.h"

#define LEAST_AGE_TOLD (INT64_C(2) * DAY_SECONDS)

struct str fleet_plan_text(const struct fleet *fleet)
{
	const struct plan *plan = fleet->terms.plan;
	struct str text = { "" };
	size_t count;

	if (!plan)
		return text;
	count = plan->counts[CABLE_RIGHT] + plan->counts[CABLE_WRONG] + plan->counts[CABLE_UNSEEN] +
		plan->counts[CABLE_UNREPORTED];
	text = str_format("%zu cable%s planned: %zu right, %zu wrong", count, plural(count),
			  plan->counts[CABLE_RIGHT], plan->counts[CABLE_WRONG]);
	if (plan->counts[CABLE_UNSEEN])
		str_join(&text, ", ", "%zu not seen", plan->counts[CABLE_UNSEEN]);
	if (plan->counts[CABLE_UNREPORTED])
		str_join(&text, ", ", "%zu on %s with no report", plan->counts[CABLE_UNREPORTED],
			 plan->unreported.count == 1 ? "a node" : "nodes");
	return text;
}

struct str fleet_traffic_text(const struct fleet *fleet)
{
	static const char *const labels[TRAFFIC_COUNT] = { "with an untested rail", "in loopback",
							   "with a peer" };
	struct str counts = { "" };

	if (fleet->traffic[TRAFFIC_NONE] == fleet->member_count)
		return counts;
	for (int traffic = TRAFFIC_PEER; traffic >= TRAFFIC_NONE; traffic--)
		if (fleet->traffic[traffic])
			str_join(&counts, ", ", "%zu %s", fleet->traffic[traffic], labels[traffic]);
	return str_format("Nodes by test traffic: %s", counts.s);
}

struct str fleet_preview_text(const struct fleet *fleet)
{
	const struct preview *preview = &fleet->preview;
	struct str text = { "" };

	if (!fleet->terms.policy_text)
		return text;
	text = str_format("The policy would drain %zu of %zu node%s", preview->nodes,
			  fleet->member_count, plural(fleet->member_count));
	if (preview->newly < preview->nodes)
		str_join(&text, " ", "(%zu not ready already)", preview->nodes - preview->newly);
	for_each_entry(cause, preview->causes, preview->cause_count)
		str_join(&text, cause == preview->causes ? ": " : ", ", "%s %zu", cause->check,
			 cause->hosts.count);
	return text;
}

struct str fleet_age_text(const struct fleet *fleet)
{
	int64_t most = 0;

	for_each_member(member, fleet)
		if (member->instant != UNSET)
			most = MAX(most, fleet->terms.now - member->instant);
	if (most < LEAST_AGE_TOLD)
		return (struct str){ "" };
	return str_format("The oldest report is %s old", long_span_text(most).s);
}

static void add_rate(struct str *text, double per_second, const char *what)
{
	if (per_second >= 10)
		str_join(text, ", ", "%.0f %s a second", per_second, what);
	else if (per_second * HOUR_SECONDS >= 10)
		str_join(text, ", ", "%.0f %s an hour", per_second * HOUR_SECONDS, what);
	else if (per_second > 0)
		str_join(text, ", ", "%.3g %s a day", per_second * DAY_SECONDS, what);
}

struct str strain_text(const struct strain *strain)
{
	struct str text = { "" };

	add_rate(&text, strain->errors, "errors");
	add_rate(&text, strain->losses, "losses");
	if (strain->paused >= 0.001)
		str_join(&text, ", ", "paused %.1f%% of the time", 100 * strain->paused);
	else if (strain->paused > 0)
		str_join(&text, ", ", "paused under 0.1%% of the time");
	if (strain->since_boot)
		str_join(&text, ", ", "on average since boot");
	return text;
}

struct str planned_rail_name(const struct planned_cable *cable)
{
	const char *port = cable->ends[0].port;

	if (cable->rail)
		return rail_name(cable->rail);
	return str_format("%s%s", port[strspn(port, "0123456789")] ? "" : "rail ", port);
}

static int compare_reasons(const void *a, const void *b)
{
	return strcmp((*(const struct planned_cable *const *)a)->reason,
		      (*(const struct planned_cable *const *)b)->reason);
}

static int compare_reasons_then_hosts(const void *a, const void *b)
{
	const struct planned_cable *const *left = a, *const *right = b;
	int order = compare_reasons(a, b);

	if (!order)
		order = ORDER((*left)->member, (*right)->member);
	if (!order)
		order = ORDER(*left, *right);
	return order;
}

struct blind_spots fleet_blind_spots(const struct fleet *fleet)
{
	AUTO_FREE const struct planned_cable **cables = NULL;
	struct blind_spots spots = { 0 };
	size_t count = 0;

	if (!fleet->terms.plan)
		return spots;
	for_each_planned_cable(cable, fleet->terms.plan)
		if (cable->outcome == CABLE_UNSEEN)
			append(cables, count, cable);
	sort_array(cables, count, compare_reasons_then_hosts);
	for_each_run(first, length, cables, count, compare_reasons) {
		struct blind_spot spot = { .reason = cables[first]->reason,
					   .first = cables[first],
					   .count = length };

		for_each_entry(cable, cables + first, length)
			hosts_add(&spot.hosts, (*cable)->member->host);
		append(spots.list, spots.count, spot);
	}
	return spots;
}

void blind_spots_free(struct blind_spots *spots)
{
	for_each_entry(spot, spots->list, spots->count)
		hosts_free(&spot->hosts);
	free(spots->list);
}
