// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/report/report.h"

#include "policy/findings/acceptance.h"
#include "policy/findings/check.h"
#include "probes/base/timestamp.h"
#include "probes/facts/node_json.h"

static const char *const source_names[] = {
	[SOURCE_LIVE] = "live",
	[SOURCE_ROOT] = "root",
	[SOURCE_FILE] = "file",
};

static json_t *known_text(const struct text *fact)
{
	return json_text(known(*fact) ? fact->value : NULL);
}

static json_t *known_number(struct number fact)
{
	return known(fact) ? json_integer(fact.value) : json_null();
}

static json_t *address_of(const struct function *function)
{
	return json_text(function ? address_text(function->address).s : NULL);
}

/* Only some runs ask the fabric or send traffic, so these members are left out where unknown. */
static void add_fabric_facts(json_t *row, const struct nic *nic)
{
	if (known(nic->switch_id)) {
		json_put(row, "switch", json_text(nic->switch_id.value));
		json_put(row, "switch_name", known_text(&nic->switch_name));
		json_put(row, "switch_port", known_text(&nic->switch_port));
	}
	if (known(nic_bandwidth(nic)))
		json_put(row, "bandwidth_mbps", json_integer(nic_bandwidth(nic).value));
	if (known(nic->traffic_latency))
		json_put(row, "latency_ns", json_integer(nic->traffic_latency.value));
}

json_t *rails_to_json(const struct layout *layout)
{
	json_t *rails = json_array();

	for_each_pair(pair, layout) {
		const struct function *nic = pair->rail->function;
		const struct function *gpu = pair->gpu ? pair->gpu->function : NULL;
		json_t *row = json_pack(
			"{sosososososo}", "gpu", address_of(gpu), "nic", address_of(nic), "rdma",
			known_text(&nic->nic.rdma), "distance",
			json_text(pair->gpu ? distance_names[pair->distance] : NULL), "netdev",
			known_text(&nic->nic.netdev), "slot", json_text(function_slot(nic)));

		add_fabric_facts(row, &nic->nic);
		json_push(rails, row);
	}
	return rails;
}

json_t *devices_to_json(const struct layout *layout)
{
	json_t *devices = json_array();

	for_each_function(function, layout->node) {
		const struct fabric_port *port = layout_port(layout, function);

		if (function->kind.value == KIND_BRIDGE)
			continue;
		json_push(devices,
			  json_pack("{sosssssosososososososo}", "address", address_of(function),
				    "kind", kind_names[function->kind.value], "name",
				    device_label(layout, function).s, "role",
				    json_text(port ? role_names[port->role] : NULL), "model",
				    known_text(&function->model), "slot",
				    json_text(function_slot(function)), "parent",
				    address_of(function_parent(function)), "numa",
				    known_number(function->numa), "cpus",
				    known_text(&function->cpus), "rdma",
				    known_text(&function->nic.rdma), "netdev",
				    known_text(&function->nic.netdev)));
	}
	return devices;
}

json_t *findings_to_json(const struct findings *findings)
{
	json_t *list = json_array();

	for_each_finding(finding, findings) {
		json_push(list, json_pack("{sssssssosososo}", "check", check_name(finding->check),
					  "status", status_names[finding->status], "subject",
					  subject_text(finding->subject).s, "found",
					  json_text(finding->found.s), "wanted",
					  json_text(finding->wanted.s), "message",
					  json_text(finding->message), "advice",
					  json_text(finding->advice)));
		if (finding->kernel)
			json_put(json_array_get(list, finding - findings->list), "kernel",
				 json_text(finding->kernel));
	}
	return list;
}

static json_t *changes_to_json(const struct changes *changes)
{
	json_t *list = json_array();

	for_each_change(change, changes) {
		const struct setting *setting = change->setting;
		json_t *object = json_pack("{ssssssssssss}", "fixup", fixup_names[setting->fixup],
					   "subject", change_subject(change).s, "setting",
					   setting->name, "from", setting->text(&change->from).s,
					   "to", setting->text(&change->to).s, "result",
					   result_names[change->result]);

		if (change->detail[0])
			json_put(object, "detail", json_text(change->detail));
		json_push(list, object);
	}
	return list;
}

json_t *report_stub(const struct host *host, const char *source, enum verdict verdict,
		    const char *reason)
{
	return must(json_pack("{sisssssssssssssssosbsss[]s[]s[]}", "schema", REPORT_SCHEMA,
			      "version", VERSION, "host", host->name.value, "source", source,
			      "boot_id", host->boot_id.value, "time", timestamp_now().s, "platform",
			      "unknown", "verdict", verdict_names[verdict], "reason",
			      json_text(reason), "changed", false, "reboot",
			      reboot_names[REBOOT_NONE], "rails", "findings", "changes"));
}

json_t *report_to_json(const struct run_result *result)
{
	const struct findings *findings = result->findings;
	json_t *report = report_stub(&result->layout->node->host, source_names[result->run.source],
				     findings->verdict, findings->reason);
	json_t *not_covered = json_array();
	struct gaps gaps = coverage_gaps(result->layout);
	bool changed = false;

	for_each_change(change, result->changes)
		changed |= change->written;
	for (const char *const *item = gaps.items; *item; item++)
		json_push(not_covered, json_text(*item));
	/* Judging old facts again does not make them new. */
	if (result->layout->node->reported_at)
		json_put(report, "time",
			 json_text(timestamp_text(result->layout->node->reported_at).s));
	json_put(report, "platform", json_text(result->layout->platform->name));
	json_put(report, "changed", json_boolean(changed));
	json_put(report, "reboot", json_text(reboot_names[findings->reboot]));
	json_put(report, "rails", rails_to_json(result->layout));
	json_put(report, "findings", findings_to_json(findings));
	json_put(report, "changes", changes_to_json(result->changes));
	json_put(report, "rebooting", json_boolean(result->run.rebooting));
	json_put(report, "started_ms", json_integer(result->run.started_ms));
	json_put(report, "guest", json_boolean(result->layout->guest));
	json_put(report, "profile",
		 result->layout->policy->profile ? json_integer(result->layout->policy->profile)
						 : json_null());
	json_put(report, "not_covered", not_covered);
	json_put(report, "devices", devices_to_json(result->layout));
	json_put(report, "policy", json_text(result->run.policy_text));
	json_put(report, "facts", node_to_json(result->layout->node));
	return report;
}
