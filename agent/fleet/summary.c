// SPDX-License-Identifier: GPL-2.0-or-later
/* The rails and findings are taken as the report states them: its railhead may be another. */
#include "agent/fleet/summary.h"

#include "policy/findings/check.h"
#include "probes/base/timestamp.h"
#include "probes/facts/models.h"
#include "probes/facts/node_json.h"

#define MOST_PAIRINGS 1024

/* What a node is called until somebody names it. */
static const char *const default_host_names[] = { "", "localhost", "localhost.localdomain",
						  "(none)", NULL };

bool nic_is_up(const struct function *nic)
{
	return port_active_count(&(struct fabric_port){ .function = nic }) > 0;
}

bool summary_is_gpu(const struct summary *summary, const struct function *function)
{
	if (function->kind.value != KIND_GPU)
		return false;
	if (function->class.value != CLASS_VGA)
		return true;
	for_each_pairing(pairing, summary)
		if (pairing->gpu && pairing->gpu->device.value == function->device.value)
			return true;
	return false;
}

static int check_header(const json_t *report, struct error *err)
{
	json_int_t schema = json_integer_value(json_object_get(report, "schema"));

	if (schema > REPORT_SCHEMA)
		return error_set(err, -EBADMSG,
				 "schema %lld is newer than this railhead's %d; upgrade it",
				 (long long)schema, REPORT_SCHEMA);
	if (schema < 1 || text_index(verdict_names, json_get_text(report, "verdict")) < 0 ||
	    !json_is_array(json_object_get(report, "findings")) ||
	    !json_is_array(json_object_get(report, "rails")))
		return error_set(err, -EBADMSG,
				 "not a railhead report; make one with `railhead check --json`");
	if (text_equal(json_get_text(report, "source"), "image"))
		return error_set(err, -EBADMSG, "the report of an image, not of a node");
	if (!json_object_get(report, "facts"))
		return error_set(err, -EBADMSG, "a report with no facts, which says: %s",
				 json_get_text(report, "reason"));
	return 0;
}

static const struct function *device_in(const struct summary *summary, const json_t *row,
					const char *key)
{
	pci_address address;

	return address_parse(json_get_text(row, key), &address) ? node_find(summary->node, address)
								: NULL;
}

static const char *keep_fact(struct fleet *fleet, const struct text *fact)
{
	return fact->value[0] ? fleet_keep_exact(fleet, fact->value) : NULL;
}

/* Like the host's name, what the report states goes before its facts. */
static void read_switch(struct fleet *fleet, struct rail *rail, const json_t *row,
			const struct function *function)
{
	struct text id = function->nic.switch_id, name = function->nic.switch_name,
		    port = function->nic.switch_port;

	if (*json_get_text(row, "switch")) {
		set_text(id, json_get_text(row, "switch"));
		set_text(name, json_get_text(row, "switch_name"));
		set_text(port, json_get_text(row, "switch_port"));
	}
	rail->switch_id = keep_fact(fleet, &id);
	rail->switch_name = keep_fact(fleet, &name);
	rail->switch_port = keep_fact(fleet, &port);
	rail->switchless = absent(id) && nic_is_up(function);
}

static enum traffic traffic_of(const struct host *host, const struct nic *nic)
{
	if (!known(nic_bandwidth(nic)))
		return TRAFFIC_NONE;
	if (absent(host->traffic_peer) || is_true(host->traffic_with_self))
		return TRAFFIC_LOOPBACK;
	return known(host->traffic_peer) ? TRAFFIC_PEER : TRAFFIC_NONE;
}

static int rail_of(struct summary *summary, const json_t *row, const struct function *function)
{
	struct member *member = summary->member;
	struct fleet *fleet = summary->fleet;
	const struct nic *nic = &function->nic;
	const char *slot = function_slot(function), *addresses = nic->addresses.value;
	int64_t bandwidth = known(nic_bandwidth(nic)) ? nic_bandwidth(nic).value : UNSET;

	for_each_member_rail(rail, member)
		if (rail->nic == function->address)
			return (int)(rail - member->rails);
	append(member->rails, member->rail_count,
	       (struct rail){
		       .nic = function->address,
		       .number = UNSET,
		       .rdma = keep_fact(fleet, &nic->rdma),
		       .slot = slot ? fleet_keep_exact(fleet, slot) : NULL,
		       .netdev = keep_fact(fleet, &nic->netdev),
		       .serial = keep_fact(fleet, &function->serial),
		       .subnet = keep_fact(fleet, &nic->subnet),
		       .addresses = addresses[0] ? fleet_keep_exact(fleet, addresses) : NULL,
		       .bandwidth = bandwidth,
		       .traffic = traffic_of(&summary->node->host, nic),
		       .strain = strain_of(summary->node, nic),
	       });
	read_switch(fleet, &member->rails[member->rail_count - 1], row, function);
	return (int)member->rail_count - 1;
}

static int read_rails(struct summary *summary, struct error *err)
{
	const json_t *rows = json_object_get(summary->report, "rails");

	if (json_array_size(rows) > MOST_PAIRINGS)
		return error_set(err, -E2BIG, "rails: more than a node can have");
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);
		const struct function *nic = device_in(summary, row, "nic");

		if (!nic || nic->kind.value != KIND_NIC)
			return error_set(err, -EBADMSG, "rails: row %zu names no NIC of the facts",
					 i + 1);
		append(summary->pairings, summary->pairing_count,
		       (struct pairing){
			       .gpu = device_in(summary, row, "gpu"),
			       .nic = nic,
			       .rail = rail_of(summary, row, nic),
		       });
	}
	return 0;
}

/* Nodes under different profiles of the policy are meant to differ. */
static const char *kind_of(const struct summary *summary)
{
	json_int_t profile = json_integer_value(json_object_get(summary->report, "profile"));
	const struct text *product = &summary->node->host.product;
	struct str kind = str_format("%.32s", summary->member->platform);

	if (json_is_true(json_object_get(summary->report, "guest")))
		str_join(&kind, " ", "guest");
	if (product->value[0])
		str_join(&kind, ", ", "%s", product->value);
	/* These platforms' names do not say which GPU they have. */
	if (!platform_of(summary->node)->board && summary->pairing_count && summary->pairings->gpu)
		str_join(&kind, ", ", "%s", summary->pairings->gpu->model.value);
	if (profile)
		str_join(&kind, ", ", "profile %lld", (long long)profile);
	return fleet_keep(summary->fleet, "%s", kind.s);
}

static void read_time(struct summary *summary)
{
	const char *text = json_get_text(summary->report, "time");
	struct member *member = summary->member;

	member->instant = timestamp_parse(text);
	member->time =
		fleet_keep(summary->fleet, "%.32s",
			   member->instant == UNSET ? text : timestamp_text(member->instant).s);
}

static void read_header(struct summary *summary, const char *label)
{
	struct member *member = summary->member;
	struct fleet *fleet = summary->fleet;
	const json_t *report = summary->report;
	struct number uptime = summary->node->host.uptime;

	member->host = fleet_keep(fleet, "%.253s", json_get_text(report, "host"));
	member->nameless = text_index(default_host_names, member->host) >= 0;
	if (member->nameless && label) {
		member->host = fleet_keep(fleet, "%.253s", label);
		member->nameless = false;
	}
	read_time(summary);
	member->boot_id = fleet_keep(fleet, "%.64s", json_get_text(report, "boot_id"));
	member->uptime = known(uptime) ? uptime.value : UNSET;
	member->from_file = text_equal(json_get_text(report, "source"), "file");
	member->platform = fleet_keep(fleet, "%.64s", json_get_text(report, "platform"));
	member->reason = fleet_keep(fleet, "%s", json_get_text(report, "reason"));
	member->verdict = text_index(verdict_names, json_get_text(report, "verdict"));
	member->kind = kind_of(summary);
}

static void add_member(struct fleet *fleet, struct member member)
{
	member.rails =
		pool_copy(&fleet->pool, member.rails, member.rail_count * sizeof(struct rail));
	member.traits =
		pool_copy(&fleet->pool, member.traits, member.trait_count * sizeof(struct trait));
	append(fleet->members, fleet->member_count, member);
}

int fleet_add_report(struct fleet *fleet, const char *path, const char *label, json_t *report,
		     struct node *node, struct error *err)
{
	struct member member = { .path = fleet_keep_exact(fleet, path) };
	struct summary summary = { .fleet = fleet, .member = &member, .node = node };
	int r = check_header(report, err);

	if (r < 0)
		return r;
	summary.report = report;
	/* By `most_used`, node_add() knows which functions the last report has filled. */
	memset(node, 0, offsetof(struct node, most_used));
	r = node_from_json(json_object_get(report, "facts"), node, err);
	if (r == 0 && fleet->terms.policy_text)
		r = summary_judge_again(&summary, err);
	if (r == 0)
		r = read_rails(&summary, err);
	if (r == 0) {
		read_header(&summary, label);
		summary_find_run(&summary);
		summary_number_rails(&summary);
		summary_add_faults(&summary);
		summary_add_traits(&summary);
		add_member(fleet, member);
	}
	free(member.rails);
	free(member.traits);
	free(summary.pairings);
	return r;
}
