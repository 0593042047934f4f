// SPDX-License-Identifier: GPL-2.0-or-later
/* Each rail's counters, error rates and module. */
#include "agent/export/metrics.h"
#include "policy/findings/counters.h"
#include "policy/findings/optics.h"

#define AT(member) offsetof(struct nic, member)
#define MOST_SERIES 12

/* clang-format off */
static const struct counter_metric {
	const char *name, *help, *label;
	double unit; /* of the fact, in the metric's; 0 where they are the same */
	struct series {
		const char *label_value;
		size_t offset;
	} series[MOST_SERIES];
} counter_metrics[] = {
	{ "rail_errors_total", "The rail's error counters.", "counter", 0, {
		{ "link_downed", AT(link_downed) },
		{ "link_losses", AT(link_losses) },
		{ "carrier_losses", AT(carrier_losses) },
		{ "link_error_recovery", AT(link_error_recovery) },
		{ "symbol_error", AT(symbol_error) },
		{ "rx_symbol_err_phy", AT(wire_symbol_errors) },
		{ "port_rcv_errors", AT(port_rcv_errors) },
		/* A port has only one of these two. */
		{ "rx_crc_errors", AT(wire_crc_errors) },
		{ "rx_crc_errors", AT(crc_errors) },
		{ "local_link_integrity_errors", AT(local_link_integrity_errors) },
		{ "excessive_buffer_overrun_errors", AT(excessive_buffer_overrun_errors) } } },
	{ "rail_bit_errors_total", "Wrong bits, by whether FEC repaired them.", "fec", 0, {
		{ "corrected", AT(corrected_bits) },
		{ "uncorrected", AT(uncorrected_bits) } } },
	{ "rail_rdma_bytes_total", "RDMA traffic.", "direction", MEBIBYTE, {
		{ "sent", AT(port_xmit_mib) },
		{ "received", AT(port_rcv_mib) } } },
	{ "rail_rdma_packets_total", "RDMA packets.", "direction", 0, {
		{ "sent", AT(port_xmit_packets) },
		{ "received", AT(port_rcv_packets) } } },
	{ "rail_losses_total", "Signs of lost RDMA packets.", "counter", 0, {
		{ "packet_seq_err", AT(packet_seq_err) },
		{ "out_of_sequence", AT(out_of_sequence) },
		{ "local_ack_timeout_err", AT(local_ack_timeout_err) },
		{ "lossless_discards", AT(lossless_discards) } } },
	{ "rail_congestion_notifications_total", "Requests to slow down.", "direction", 0, {
		{ "sent", AT(np_cnp_sent) },
		{ "received", AT(rp_cnp_handled) } } },
	{ "rail_pause_seconds_total", "Time under pauses that it sent or received.", "direction", 1e-6, {
		{ "sent", AT(pausing_us) },
		{ "received", AT(paused_us) } } },
	{ "rail_pause_storms_total", "Stalls in which it held up the switch.", "level", 0, {
		{ "warning", AT(pause_storm_warnings) },
		{ "error", AT(pause_storm_errors) } } },
};
/* clang-format on */

static void add_counters(json_t *samples, const struct counter_metric *metric,
			 const struct function *function)
{
	for_each_row(series, metric->series) {
		const struct counter *counter =
			(const void *)((const char *)&function->nic + series->offset);
		json_t *labels;

		if (!series->label_value || !known(*counter))
			continue;
		labels = labels_with(function, metric->label, series->label_value);
		if (metric->unit)
			add_real_sample(samples, labels, (double)counter->value * metric->unit);
		else
			add_sample(samples, labels, counter->value);
	}
}

static void add_error_rates(json_t *metrics, const struct layout *layout)
{
	json_t *samples =
		add_metric(metrics, "rail_bit_error_ratio",
			   "The share of bits that arrived wrong in the last ten minutes.");

	for_each_rail(rail, layout) {
		const struct nic *nic = &rail->function->nic;
		struct real raw = bit_error_rate(nic, &nic->corrected_bits);
		struct real left = bit_error_rate(nic, &nic->uncorrected_bits);

		if (known(raw))
			add_real_sample(samples, labels_with(rail->function, "fec", "corrected"),
					raw.value);
		if (known(left))
			add_real_sample(samples, labels_with(rail->function, "fec", "uncorrected"),
					left.value);
	}
}

static void add_heat(json_t *samples, const struct function *function, struct number heat)
{
	if (known(heat))
		add_real_sample(samples, labels_of(function), (double)heat.value / 1000);
}

static void add_lanes(json_t *samples, const struct function *function, const char *direction,
		      const struct number_list *powers)
{
	for (int lane = 0; lane < powers->count; lane++) {
		json_t *labels = labels_with(function, "direction", direction);

		json_put(labels, "lane", json_text(str_format("%d", lane + 1).s));
		add_real_sample(samples, labels, power_in_dbm(powers->value[lane]));
	}
}

static void add_floor(json_t *samples, const struct function *function, const char *direction,
		      const struct number_list *limits)
{
	if (limits->value[LOW_WARNING])
		add_real_sample(samples, labels_with(function, "direction", direction),
				power_in_dbm(limits->value[LOW_WARNING]));
}

static void add_modules(json_t *metrics, const struct layout *layout)
{
	json_t *info = add_metric(metrics, "module_info", "The module of a rail's cable.");
	json_t *heat = add_metric(metrics, "module_temperature_celsius", "The module's heat.");
	json_t *most_heat = add_metric(metrics, "module_temperature_limit_celsius",
				       "The heat above which the module itself warns.");
	json_t *light = add_metric(metrics, "module_light_dbm", "The light of each lane.");
	json_t *least_light = add_metric(metrics, "module_light_limit_dbm",
					 "The light below which the module itself warns.");

	for_each_rail(rail, layout) {
		const struct function *function = rail->function;
		const struct nic *nic = &function->nic;
		json_t *labels;

		if (!known(nic->module_kind))
			continue;
		labels = labels_with(function, "vendor", nic->module_vendor.value);
		json_put(labels, "part", json_text(nic->module_part.value));
		json_put(labels, "serial", json_text(nic->module_serial.value));
		add_sample(info, labels, 1);
		add_heat(heat, function, nic->module_temperature);
		if (nic->module_heat_warning.value > 0)
			add_heat(most_heat, function, nic->module_heat_warning);
		add_lanes(light, function, "sent", &nic->module_tx_power);
		add_lanes(light, function, "received", &nic->module_rx_power);
		add_floor(least_light, function, "sent", &nic->module_tx_limits);
		add_floor(least_light, function, "received", &nic->module_rx_limits);
	}
}

void add_link_metrics(json_t *metrics, const struct layout *layout)
{
	for_each_row(metric, counter_metrics) {
		json_t *samples = add_metric(metrics, metric->name, metric->help);

		for_each_rail(rail, layout)
			add_counters(samples, metric, rail->function);
	}
	add_error_rates(metrics, layout);
	add_modules(metrics, layout);
}
