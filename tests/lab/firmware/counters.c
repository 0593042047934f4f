// SPDX-License-Identifier: GPL-2.0-or-later
/* The counters. One without a knob reads as zero; a narrow one saturates. */
#include "card.h"

#define PACKETS_PER_MIB 256

#define FILL(name, group, layout, field)                          \
	if (MLX5_GET(ppcnt_reg, in, grp) == MLX5_##group##_GROUP) \
		MLX5_SET(layout, set, field,                      \
			 min_t(u32, card->knobs.name, __mlx5_mask(layout, field)));

#define SET_WIDE(layout, place, field, value)                                \
	do {                                                                 \
		MLX5_SET(layout, place, field##_high, upper_32_bits(value)); \
		MLX5_SET(layout, place, field##_low, lower_32_bits(value));  \
	} while (0)
#define PER_PRIORITY(field, value) SET_WIDE(eth_per_prio_grp_data_layout, set, field, (u64)(value))

static u64 bytes_of(u32 mebibytes)
{
	return (u64)mebibytes << 20;
}

/* What concerns the whole port is in the set of priority 0. */
static void fill_priority(const struct knobs *knobs, int priority, void *set)
{
	if (priority == 0) {
		PER_PRIORITY(device_stall_minor_watermark_cnt, knobs->storm_warnings);
		PER_PRIORITY(device_stall_critical_watermark_cnt, knobs->storm_errors);
	}
	if (priority != knobs->traffic_priority)
		return;
	PER_PRIORITY(tx_octets, bytes_of(knobs->sent_mib));
	PER_PRIORITY(rx_octets, bytes_of(knobs->received_mib));
	PER_PRIORITY(rx_pause_duration, knobs->paused_us);
	PER_PRIORITY(tx_pause_duration, knobs->pausing_us);
	PER_PRIORITY(rx_discards, knobs->discards);
}

int access_ppcnt(struct card *card, void *in, void *out, bool write)
{
	void *set = MLX5_ADDR_OF(ppcnt_reg, out, counter_set);

	if (write || MLX5_GET(ppcnt_reg, in, clr))
		no_model("clearing counters");
	PORT_COUNTERS(FILL)
	if (MLX5_GET(ppcnt_reg, in, grp) == MLX5_PER_PRIORITY_COUNTERS_GROUP)
		fill_priority(&card->knobs, MLX5_GET(ppcnt_reg, in, prio_tc), set);
	return MLX5_CMD_STAT_OK;
}

static void fill_traffic(void *counter, u32 mebibytes)
{
	MLX5_SET64(traffic_counter, counter, octets, bytes_of(mebibytes));
	MLX5_SET64(traffic_counter, counter, packets, (u64)mebibytes * PACKETS_PER_MIB);
}

int query_vport_counters(struct card *card, void *in, void *out)
{
	fill_traffic(MLX5_ADDR_OF(query_vport_counter_out, out, transmitted_ib_unicast),
		     card->knobs.sent_mib);
	fill_traffic(MLX5_ADDR_OF(query_vport_counter_out, out, received_ib_unicast),
		     card->knobs.received_mib);
	return MLX5_CMD_STAT_OK;
}

int query_queue_counters(struct card *card, void *in, void *out)
{
	MLX5_SET(query_q_counter_out, out, packet_seq_err, card->knobs.sequence_errors);
	return MLX5_CMD_STAT_OK;
}

int query_congestion_counters(struct card *card, void *in, void *out)
{
	u64 marks = card->knobs.congestion_marks;

	SET_WIDE(query_cong_statistics_out, out, np_ecn_marked_roce_packets, marks);
	SET_WIDE(query_cong_statistics_out, out, np_cnp_sent, marks);
	SET_WIDE(query_cong_statistics_out, out, rp_cnp_handled, marks);
	return MLX5_CMD_STAT_OK;
}
