// SPDX-License-Identifier: GPL-2.0-or-later
/* An Ethernet port's counters of damage, traffic and pause. */
#include "probes/machine/counters.h"
#include "probes/machine/reader.h"

/* Statistics that are added up. It is seen once one of them is. */
struct sum {
	bool seen;
	uint64_t value;
};

static void add(struct sum *sum, const struct statistics *statistics, const char *name)
{
	uint64_t value;

	if (!statistics_find(statistics, name, &value))
		return;
	sum->seen = true;
	sum->value += value;
}

static struct counter counter_of_sum(struct sum sum, uint64_t unit)
{
	return sum.seen ? counter_of(sum.value / unit) : (struct counter){ 0 };
}

static void take_wire(const struct statistics *statistics, struct nic *nic)
{
	nic->link_losses = counter_in(statistics, LINK_LOSSES_STATISTIC);
	nic->wire_crc_errors = counter_in(statistics, "rx_crc_errors_phy");
	nic->wire_symbol_errors = counter_in(statistics, "rx_symbol_err_phy");
	/* A link that trains has bit errors, so a sample from before it came up is no baseline. */
	if (is_false(nic->carrier))
		return;
	nic->corrected_bits = counter_in(statistics, "rx_corrected_bits_phy");
	nic->uncorrected_bits = counter_in(statistics, "rx_pcs_symbol_err_phy");
}

/* The driver lists a priority's pause counters only while it has PFC. */
static bool is_lossless(const struct statistics *statistics, int priority)
{
	return known(counter_in(statistics, str_format("rx_prio%d_pause", priority).s));
}

/* The priority stands between the two parts of the name. */
static struct sum over_priorities(const struct statistics *statistics, unsigned int mask,
				  const char *before, const char *after)
{
	struct sum sum = { 0 };

	for (int priority = 0; priority < PRIORITIES; priority++)
		if (mask >> priority & 1)
			add(&sum, statistics, str_format("%s%d%s", before, priority, after).s);
	return sum;
}

static struct counter traffic(const struct statistics *statistics, unsigned int mask,
			      const char *direction)
{
	return counter_of_sum(over_priorities(statistics, mask, direction, "_bytes"), MEBIBYTE);
}

static void take_priorities(const struct statistics *statistics, struct nic *nic)
{
	struct sum paused, pausing;
	unsigned int lossless = 0;

	for (int priority = 0; priority < PRIORITIES; priority++)
		lossless |= is_lossless(statistics, priority) << priority;
	paused = over_priorities(statistics, lossless, "rx_prio", "_pause_duration");
	pausing = over_priorities(statistics, lossless, "tx_prio", "_pause_duration");
	add(&paused, statistics, "rx_global_pause_duration");
	add(&pausing, statistics, "tx_global_pause_duration");
	nic->paused_us = counter_of_sum(paused, 1);
	nic->pausing_us = counter_of_sum(pausing, 1);
	if (!lossless)
		return;
	nic->lossless_sent_mib = traffic(statistics, lossless, "tx_prio");
	nic->lossless_received_mib = traffic(statistics, lossless, "rx_prio");
	nic->lossy_sent_mib = traffic(statistics, ~lossless, "tx_prio");
	nic->lossy_received_mib = traffic(statistics, ~lossless, "rx_prio");
	nic->lossless_discards =
		counter_of_sum(over_priorities(statistics, lossless, "rx_prio", "_discards"), 1);
}

static void take_flow(const struct statistics *statistics, struct nic *nic)
{
	struct sum sent = { 0 }, received = { 0 }, stalls = { 0 };

	add(&sent, statistics, "tx_vport_rdma_unicast_bytes");
	add(&received, statistics, "rx_vport_rdma_unicast_bytes");
	add(&stalls, statistics, "outbound_pci_stalled_rd_events");
	add(&stalls, statistics, "outbound_pci_stalled_wr_events");
	nic->rdma_sent_mib = counter_of_sum(sent, MEBIBYTE);
	nic->rdma_received_mib = counter_of_sum(received, MEBIBYTE);
	nic->pcie_stalls = counter_of_sum(stalls, 1);
	nic->pause_storm_warnings = counter_in(statistics, "tx_pause_storm_warning_events");
	nic->pause_storm_errors = counter_in(statistics, "tx_pause_storm_error_events");
	take_priorities(statistics, nic);
}

static void read_statistics(const struct reading *reading)
{
	AUTO(statistics_free) struct statistics statistics = { 0 };
	int r = counters_read_statistics(reading->function, &statistics);
	struct nic *nic = &reading->function->nic;
	struct fact is = { .state = FACT_UNSEEN };

	if (r < 0 && r != -EOPNOTSUPP)
		is = fact_unreadable(r);
	block_reset(nic, &wire_block, is);
	block_reset(nic, &flow_block, is);
	nic->statistics_age = (struct number){ 0 };
	if (r < 0)
		return;
	take_wire(&statistics, nic);
	take_flow(&statistics, nic);
}

static bool needs_statistics(const struct reading *reading)
{
	if (reading->questions->wants & WANT_REUSE && known(reading->function->nic.statistics_age))
		return false;
	return has_ethernet_netdev(reading) && !function_carrier_shows_flaps(reading->function);
}

const struct reader statistics_reader = {
	.name = "statistics",
	.what = "its statistics",
	.facts = &wire_block,
	.more_facts = &flow_block,
	.pass = PASS_NETWORK,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_STATISTICS,
	.flags = LIVE_ONLY | ASKS_FIRMWARE | TAKES_NETWORK_LOCK,
	.applies = needs_statistics,
	.read = read_statistics,
};

static void read_crc(const struct reading *reading)
{
	struct dir dir = netdev_dir(reading->root, reading->function);

	reading->function->nic.crc_errors = counter_read_file(&dir, "statistics/rx_crc_errors");
}

static bool lacks_statistics(const struct reading *reading)
{
	return has_ethernet_netdev(reading) && unseen(reading->function->nic.wire_crc_errors);
}

const struct reader crc_reader = {
	.name = "crc",
	.what = "its count of damaged frames",
	.facts = &crc_block,
	.pass = PASS_NETWORK,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_STATISTICS,
	.applies = lacks_statistics,
	.read = read_crc,
};
