// SPDX-License-Identifier: GPL-2.0-or-later
/* The verdict and the rails as Prometheus metrics. docs/export.md lists them: rename none. */
#include <time.h>

#include "agent/export/export.h"
#include "agent/export/metrics.h"
#include "policy/findings/check.h"

#define BYTES_PER_MEGABIT 125000

static void add_single(json_t *metrics, const char *name, const char *help, int64_t value)
{
	add_sample(add_metric(metrics, name, help), json_object(), value);
}

static void add_node(json_t *metrics, const struct run_result *result)
{
	const struct layout *layout = result->layout;
	enum verdict found = result->findings->verdict;
	json_t *samples;

	add_sample(add_metric(metrics, "info", "The version of railhead, and the platform."),
		   json_pack("{ssss}", "version", VERSION, "platform", layout->platform->name), 1);
	add_single(metrics, "last_check_timestamp_seconds", "When these metrics were made.",
		   time(NULL));
	add_single(metrics, "ready", "Whether jobs may run: the verdict is ready or degraded.",
		   found <= VERDICT_DEGRADED);
	samples = add_metric(metrics, "verdict", "1 for the present verdict, 0 for the others.");
	for (enum verdict verdict = 0; verdict_names[verdict]; verdict++)
		add_sample(samples, json_pack("{ss}", "verdict", verdict_names[verdict]),
			   verdict == found);
	add_single(metrics, "reboot_pending", "Whether a firmware change awaits a reboot.",
		   result->findings->reboot != REBOOT_NONE);
	add_single(metrics, "gpus", "GPUs on the bus.", (int64_t)layout->gpu_count);
	add_single(metrics, "rails", "NIC functions that are rails.", (int64_t)layout->rail_count);
}

/* Zeros too, so that a series does not begin only with its first fault. */
static void add_checks(json_t *metrics, const struct findings *findings)
{
	json_t *samples = add_metric(metrics, "findings", "Findings of each check, by status.");

	for (enum check_id id = 0; id < FIRST_IMAGE_CHECK; id++)
		for (enum status status = STATUS_WARN; status <= STATUS_FAIL; status++) {
			int64_t count = 0;

			for_each_finding(finding, findings)
				count += finding->check->id == id && finding->status == status;
			add_sample(samples,
				   json_pack("{ssss}", "check", check_names[id], "status",
					     status_names[status]),
				   count);
		}
}

static bool repeats_a_series(const struct findings *findings, const struct finding *finding)
{
	for (const struct finding *other = findings->list; other < finding; other++)
		if (other->check == finding->check && other->subject == finding->subject &&
		    other->status == finding->status)
			return true;
	return false;
}

static void add_device_faults(json_t *metrics, const struct findings *findings)
{
	json_t *samples =
		add_metric(metrics, "device_fault", "Present while a check faults this device.");

	for_each_finding(finding, findings)
		if (finding->subject && finding->status >= STATUS_WARN &&
		    !repeats_a_series(findings, finding))
			add_sample(samples,
				   json_pack("{ssssss}", "address",
					     subject_text(finding->subject).s, "check",
					     check_name(finding->check), "status",
					     status_names[finding->status]),
				   1);
}

static struct number rail_is_up(const struct layout *layout, const struct fabric_port *rail)
{
	const struct nic *nic = &rail->function->nic;

	if (!port_is_driven(layout, rail))
		return number_of(false);
	if (port_active_count(rail))
		return number_of(true);
	if (nic->port_count ? known(nic->ports[0].state) : known(nic->carrier))
		return number_of(false);
	return (struct number){ 0 };
}

static void add_rails(json_t *metrics, const struct layout *layout)
{
	json_t *info = add_metric(metrics, "rail_info", "The names and the firmware of a rail.");
	json_t *up = add_metric(metrics, "rail_up", "Whether the rail has an active port.");
	json_t *rates = add_metric(metrics, "rail_rate_bytes_per_second",
				   "The link rate of the rail's active ports.");

	for_each_rail(rail, layout) {
		const struct function *function = rail->function;
		const struct nic *nic = &function->nic;
		const char *slot = function_slot(function);
		const char *link_type =
			known(nic->link_type) ? link_type_names[nic->link_type.value] : "";
		struct number rate = port_rate(layout->node, rail);

		add_sample(info,
			   json_pack("{ssssssssssss}", "address", address_text(function->address).s,
				     "rdma", nic->rdma.value, "netdev", nic->netdev.value, "slot",
				     slot ? slot : "", "link_type", link_type, "firmware",
				     nic->firmware.value),
			   1);
		add_reading(up, function, rail_is_up(layout, rail));
		rate.value *= BYTES_PER_MEGABIT;
		add_reading(rates, function, rate);
	}
}

static void add_pcie_links(json_t *metrics, const struct layout *layout)
{
	json_t *generations = add_metric(metrics, "pcie_link_generation",
					 "The PCIe generation at which a GPU or a rail runs.");
	json_t *lanes = add_metric(metrics, "pcie_link_lanes",
				   "The PCIe width at which a GPU or a rail runs.");

	for_each_function(function, layout->node) {
		const struct fabric_port *port = layout_port(layout, function);

		if (function->kind.value != KIND_GPU && !(port && port->role == ROLE_RAIL))
			continue;
		add_reading(generations, function, function->gen);
		add_reading(lanes, function, function->width);
	}
}

static void add_metrics(json_t *document, const struct run_result *result)
{
	json_t *metrics = json_array();

	add_node(metrics, result);
	add_checks(metrics, result->findings);
	add_device_faults(metrics, result->findings);
	add_rails(metrics, result->layout);
	add_pcie_links(metrics, result->layout);
	add_link_metrics(metrics, result->layout);
	add_gpu_metrics(metrics, result->layout);
	json_put(document, "metrics", metrics);
}

int prometheus_build(const struct run_result *result, json_t *document, struct error *err)
{
	if (is_false(result->layout->node->host.privileged) && result->run.source == SOURCE_LIVE)
		export_note(document, "without root some checks cannot read, and count as unknown");
	add_metrics(document, result);
	return 0;
}

/* Facts are printable ASCII, so there is no line break to escape. */
static void write_labels(json_t *labels, FILE *out)
{
	char separator = '{';
	const json_t *value;
	const char *name;

	json_object_foreach(labels, name, value) {
		fprintf(out, "%c%s=\"", separator, name);
		for (const char *c = json_string_value(value); *c; c++)
			fprintf(out, "%s%c", strchr("\"\\", *c) ? "\\" : "", *c);
		fputc('"', out);
		separator = ',';
	}
	if (json_object_size(labels))
		fputc('}', out);
}

void prometheus_write(const json_t *document, FILE *out)
{
	for_each_element(metric, json_object_get(document, "metrics")) {
		const json_t *samples = json_object_get(metric, "samples");
		const char *name = json_get_text(metric, "name");

		if (json_array_size(samples))
			fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name,
				json_get_text(metric, "help"), name, json_get_text(metric, "type"));
		for_each_element(sample, samples) {
			fputs(name, out);
			write_labels(json_object_get(sample, "labels"), out);
			/* These digits hold any counter whole. */
			fprintf(out, " %.15g\n",
				json_number_value(json_object_get(sample, "value")));
		}
	}
}

char *prometheus_text(const struct run_result *result)
{
	AUTO_JSON json_t *document = must(json_object());

	add_metrics(document, result);
	return export_text(prometheus_write, document);
}
