// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/findings/counters.h"

/* RS(544,514) and the transcoding before it add a sixteenth to the bits on the line. */
#define LINE_BITS_PER_MEGABIT 1062500.0

/* The count keeps two runs a second apart from alarming; the pace, two runs a week apart. */
bool period_reaches(struct period period, int64_t limit, int64_t seconds)
{
	return period.seconds && period.rise >= limit &&
	       (double)period.rise * (double)seconds >= (double)limit * period.seconds;
}

struct period spells_of(struct period period)
{
	return (struct period){ .rise = period.spells, .seconds = period.seconds };
}

struct period counter_recent(const struct counter *counter)
{
	return (struct period){ .rise = counter->rise, .seconds = (int32_t)counter->seconds };
}

bool counter_is_rising(const struct counter *counter, int limit)
{
	return period_reaches(counter_recent(counter), limit, HOUR_SECONDS);
}

struct str span_text(int64_t seconds)
{
	if (seconds < 120)
		return str_format("%d s", (int)seconds);
	if (seconds >= INT64_C(3) * HOUR_SECONDS)
		return str_format("%d h", (int)(seconds / HOUR_SECONDS));
	return str_format("%d min", (int)(seconds / 60));
}

struct str age_text(struct number age)
{
	return known(age) ? str_format(" (read %s ago)", span_text(age.value).s)
			  : str_format("%s", "");
}

void tell_age(struct finding *finding, struct number age)
{
	text_append(finding->message, sizeof(finding->message), "%s", age_text(age).s);
}

struct real bit_error_rate(const struct nic *nic, const struct counter *bits)
{
	double seconds = (double)MAX(bits->seconds, LEAST_RATE_SECONDS);
	double line_bits = seconds * (double)nic->speed.value * LINE_BITS_PER_MEGABIT;

	if (!bits->seconds || nic->speed.value <= 0)
		return (struct real){ 0 };
	return (struct real){ .is.state = FACT_KNOWN, .value = (double)bits->rise / line_bits };
}

int64_t nic_recent_packets(const struct nic *nic)
{
	return nic->port_xmit_packets.rise + nic->port_rcv_packets.rise;
}

bool nic_is_busy(const struct nic *nic)
{
	return nic->rdma_sent_mib.rise + nic->rdma_received_mib.rise >= BUSY_MIB ||
	       nic->port_xmit_mib.rise + nic->port_rcv_mib.rise >= BUSY_MIB ||
	       nic_recent_packets(nic) >= BUSY_PACKETS;
}
