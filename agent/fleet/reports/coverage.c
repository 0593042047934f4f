// SPDX-License-Identifier: GPL-2.0-or-later
/* What a report that says "ready" does not prove: it may be old, partial, or of idle cables. */
#include <inttypes.h>

#include "agent/fleet/steps.h"
#include "agent/fleet/summary.h"

#define MINUTE_SECONDS 60
/* Without --max-age, how far a report may lag behind the newest. */
#define MOST_LAG (INT64_C(7) * DAY_SECONDS)
#define MOST_AHEAD HOUR_SECONDS

/* A whole run of every release has a finding of each of these, if only a skip. */
static const enum check_id first_checks[] = {
	CHECK_gpu_count,
	CHECK_gpu_alive,
	CHECK_nic_count,
	CHECK_nic_driver,
	CHECK_nic_firmware,
	CHECK_pcie_link,
	CHECK_pcie_affinity,
	CHECK_pcie_acs,
	CHECK_pcie_iommu,
	CHECK_pcie_errors,
	CHECK_port_link_type,
	CHECK_port_state,
	CHECK_port_rate,
	CHECK_port_mtu,
	CHECK_port_errors,
	CHECK_roce_gid,
	CHECK_roce_qos,
	CHECK_gdr_path,
	CHECK_host_verbs,
	CHECK_host_memlock,
	CHECK_nic_model,
	CHECK_pcie_capability,
	CHECK_pcie_tuning,
	CHECK_ib_sm,
	CHECK_ib_pkey,
	CHECK_ib_sharp,
	CHECK_roce_ecn,
	CHECK_roce_tos,
	CHECK_roce_arp,
	CHECK_gdr_data_direct,
	CHECK_host_fabric_manager,
};

void summary_find_run(struct summary *summary)
{
	struct member *member = summary->member;
	const struct host *host = &summary->node->host;
	bool accepted = is_true(host->acceptance);
	struct check_set ran = { 0 };

	for_each_element(finding, json_object_get(summary->report, "findings")) {
		const char *check = json_get_text(finding, "check");

		accepted |= text_after(check, "accept.") != NULL;
		for_each_row(id, first_checks)
			ran.has[*id] |= text_equal(check, check_names[*id]);
	}
	/* What another program wrote does not say which checks it should have. */
	if (json_object_get(summary->report, "version"))
		for_each_row(id, first_checks)
			member->checks_left_out += !ran.has[*id];
	member->met_peer = known(host->traffic_peer) && !is_true(host->traffic_with_self);
	if (accepted)
		member->run = RUN_ACCEPT;
	else
		member->run = member->checks_left_out ? RUN_PARTIAL : RUN_CHECK;
}

struct str long_span_text(int64_t seconds)
{
	if (seconds >= INT64_C(2) * DAY_SECONDS)
		return str_format("%" PRId64 " days", seconds / DAY_SECONDS);
	if (seconds >= INT64_C(2) * HOUR_SECONDS)
		return str_format("%" PRId64 " hours", seconds / HOUR_SECONDS);
	if (seconds >= INT64_C(2) * MINUTE_SECONDS)
		return str_format("%" PRId64 " minutes", seconds / MINUTE_SECONDS);
	return str_format("%" PRId64 " second%s", seconds, plural(seconds));
}

static void judge_age(struct fleet *fleet, struct member *member)
{
	int64_t age = fleet->terms.now - member->instant;

	if (member->instant == UNSET || -age > MOST_AHEAD)
		fleet_add_fault(
			fleet, member, NULL, STATUS_FAIL, "fleet.age",
			str_format("the age of its report is not known, as its time is \"%s\"",
				   member->time)
				.s,
			"Set the node's clock, and check the node again.");
	else if (age > fleet->terms.max_age)
		fleet_add_fault(fleet, member, NULL, STATUS_FAIL, "fleet.age",
				str_format("its report is %s old, and --max-age allows %s",
					   long_span_text(age).s,
					   long_span_text(fleet->terms.max_age).s)
					.s,
				"Check the node again, and fetch its new report.");
	else if (member->from_file)
		fleet_add_fault(
			fleet, member, NULL, STATUS_WARN, "fleet.age",
			"its report was made with --from, so its facts may be older than its time",
			"Fetch a report that was made on the node.");
}

static void judge_ages(struct fleet *fleet)
{
	int64_t newest = 0;

	for_each_member(member, fleet)
		if (member->instant <= fleet->terms.now + MOST_AHEAD)
			newest = MAX(newest, member->instant);
	for_each_member(member, fleet) {
		if (fleet->terms.max_age)
			judge_age(fleet, member);
		else if (member->instant != UNSET && newest - member->instant > MOST_LAG)
			fleet_add_fault(fleet, member, NULL, STATUS_WARN, "fleet.age",
					str_format("its report is %s older than the newest",
						   long_span_text(newest - member->instant).s)
						.s,
					"Check the node again, and fetch its new report.");
	}
}

static enum traffic least_traffic(const struct member *member)
{
	enum traffic least = member->rail_count ? TRAFFIC_PEER : TRAFFIC_NONE;

	for_each_member_rail(rail, member)
		least = MIN(least, rail->traffic);
	return least;
}

static bool has_loopback(const struct member *member)
{
	for_each_member_rail(rail, member)
		if (rail->traffic == TRAFFIC_LOOPBACK)
			return true;
	return false;
}

static void judge_traffic(struct fleet *fleet)
{
	enum status status = fleet->terms.needs_peer ? STATUS_FAIL : STATUS_WARN;
	bool is_hand_over;

	for_each_member(member, fleet)
		fleet->traffic[least_traffic(member)]++;
	/* One node that was tested after a repair does not put the others in doubt. */
	is_hand_over =
		fleet->terms.needs_peer || 2 * fleet->traffic[TRAFFIC_NONE] <= fleet->member_count;
	for_each_member(member, fleet) {
		const char *message = "some of its cables have carried no test traffic";

		/* A node that is not ready has to be tested again in any case. */
		if (least_traffic(member) == TRAFFIC_PEER || !member->rail_count ||
		    member->verdict > VERDICT_DEGRADED)
			continue;
		if (has_loopback(member))
			message = "it was tested only in loopback, so its cables have carried no "
				  "traffic";
		else if (!is_hand_over)
			continue;
		fleet_add_fault(fleet, member, NULL, status, "fleet.traffic", message,
				"Run `railhead accept --peer` against another node.");
	}
}

void fleet_judge_reports(struct fleet *fleet)
{
	for_each_member(member, fleet)
		if (member->run == RUN_PARTIAL && member->verdict <= VERDICT_DEGRADED)
			fleet_add_fault(
				fleet, member, NULL, STATUS_WARN, "fleet.partial",
				str_format("its report is of a partial run, which left out %zu "
					   "or more checks",
					   member->checks_left_out)
					.s,
				"Run `railhead check --json` on it without --only.");
	judge_traffic(fleet);
	judge_ages(fleet);
}
