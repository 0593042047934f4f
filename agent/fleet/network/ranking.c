// SPDX-License-Identifier: GPL-2.0-or-later
/* For a slow job: which of its rails have errors, lose packets or are paused. */
#include "agent/fleet/steps.h"
#include "agent/fleet/summary.h"

#define US_PER_SECOND 1e6
/* As bad as being paused for a hundredth of the time. An error means a bad part besides a loss. */
#define LOSSES_A_PERCENT 100.0
#define ERRORS_A_PERCENT 10.0

struct reckoning {
	int64_t uptime;
	bool since_boot;
};

static double per_second(struct reckoning *reckoning, struct counter counter)
{
	if (!known(counter))
		return 0;
	if (counter.seconds > 0)
		return (double)counter.rise / (double)counter.seconds;
	if (reckoning->uptime <= 0 || counter.value <= 0)
		return 0;
	reckoning->since_boot = true;
	return (double)counter.value / (double)reckoning->uptime;
}

/* Several counters can count one event, so the highest stands for them. */
static double highest(struct reckoning *reckoning, const struct counter *counters, size_t count)
{
	double most = 0;

	for_each_entry(counter, counters, count)
		most = MAX(most, per_second(reckoning, *counter));
	return most;
}

struct strain strain_of(const struct node *node, const struct nic *nic)
{
	const struct counter errors[] = { nic->symbol_error, nic->port_rcv_errors, nic->crc_errors,
					  nic->wire_crc_errors, nic->wire_symbol_errors };
	const struct counter pauses[] = { nic->paused_us, nic->pausing_us };
	const struct counter losses[] = { nic->out_of_sequence, nic->packet_seq_err,
					  nic->local_ack_timeout_err, nic->lossless_discards };
	struct reckoning reckoning = { .uptime = node->host.uptime.value };
	struct strain strain = { .errors = highest(&reckoning, errors, ARRAY_SIZE(errors)) };

	for_each_row(counter, losses)
		strain.losses += per_second(&reckoning, *counter);
	/* The priorities' pauses are summed, and may overlap. */
	strain.paused = MIN(highest(&reckoning, pauses, ARRAY_SIZE(pauses)) / US_PER_SECOND, 1.0);
	strain.since_boot = reckoning.since_boot;
	return strain;
}

static double weight_of(const struct strain *strain)
{
	return strain->errors / ERRORS_A_PERCENT + strain->losses / LOSSES_A_PERCENT +
	       100 * strain->paused;
}

static int compare_worst_first(const void *a, const void *b)
{
	const struct ranked_rail *left = a, *right = b;
	int order = ORDER(weight_of(&right->rail->strain), weight_of(&left->rail->strain));

	if (!order)
		order = ORDER(left->member, right->member);
	if (!order)
		order = ORDER(left->rail, right->rail);
	return order;
}

void fleet_rank_rails(struct fleet *fleet)
{
	for_each_member(member, fleet)
		for_each_member_rail(rail, member)
			if (weight_of(&rail->strain) > 0)
				append(fleet->ranking, fleet->ranked_count,
				       (struct ranked_rail){ .member = member, .rail = rail });
	sort_array(fleet->ranking, fleet->ranked_count, compare_worst_first);
}
