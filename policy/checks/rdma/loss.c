// SPDX-License-Identifier: GPL-2.0-or-later
/* roce.loss: packets that a RoCE rail lost, and their likely cause. Its pauses are in pauses.c. */
#include <inttypes.h>

#include "policy/checks/rdma/pauses.h"
#include "policy/findings/check.h"
#include "policy/findings/counters.h"

#define LEAST_LOSSES 100
#define MILLION 1e6

/* Each returns its finding, or NULL where the rail shows no such sign. */
typedef struct finding *sign(struct judge *judge, const struct function *function);

static int64_t losses_of(const struct nic *nic)
{
	return nic->out_of_sequence.rise + nic->packet_seq_err.rise +
	       nic->local_ack_timeout_err.rise;
}

static struct str losses_text(const struct nic *nic)
{
	return str_format("packet_seq_err +%" PRId64 ", out_of_sequence +%" PRId64
			  " and local_ack_timeout_err +%" PRId64 " in %s",
			  nic->packet_seq_err.rise, nic->out_of_sequence.rise,
			  nic->local_ack_timeout_err.rise,
			  span_text(nic->packet_seq_err.seconds).s);
}

static bool policy_allows_loss(const struct policy *policy)
{
	for_each_entry(class, policy->roce.classes, policy->roce.class_count)
		if (policy->roce.present && !class->lossless)
			return true;
	return false;
}

/* RDMA that loops back inside the card is on no priority, so the lossy ones must show it too. */
static bool misses_pfc(const struct counter *rdma, const struct counter *lossless,
		       const struct counter *lossy)
{
	return rdma->rise >= BUSY_MIB && lossless->seconds == rdma->seconds &&
	       2 * lossless->rise < rdma->rise && 2 * lossy->rise > rdma->rise;
}

static struct finding *note_wrong_priority(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;
	bool sent = misses_pfc(&nic->rdma_sent_mib, &nic->lossless_sent_mib, &nic->lossy_sent_mib);
	const struct counter *rdma = sent ? &nic->rdma_sent_mib : &nic->rdma_received_mib;
	const struct counter *lossless =
		sent ? &nic->lossless_sent_mib : &nic->lossless_received_mib;
	struct finding *finding;
	int percent;

	if (policy_allows_loss(judge->policy) ||
	    (!sent && !misses_pfc(rdma, lossless, &nic->lossy_received_mib)))
		return NULL;
	percent = (int)(100 * lossless->rise / rdma->rise);
	finding =
		note(judge, STATUS_WARN, function,
		     "%s %" PRId64 " MiB of RDMA in %s, and only %d%% of it on a lossless priority",
		     sent ? "sent" : "received", rdma->rise, span_text(rdma->seconds).s, percent);
	tell_age(finding, nic->statistics_age);
	contrast(finding, str_format("%d%% lossless", percent), str_format("all lossless"));
	if (sent)
		advise(finding,
		       "The likely cause is the job's traffic class. Set NCCL_IB_TC in the "
		       "job and its container, as `railhead export nccl-env` prints it.");
	else
		advise(finding, "The likely cause is the traffic class of the job on the other "
				"nodes, or a switch that rewrites DSCP.");
	return finding;
}

static struct finding *note_discards(struct judge *judge, const struct function *function)
{
	const struct counter *discards = &function->nic.lossless_discards;
	struct finding *finding;

	if (discards->rise < LEAST_LOSSES)
		return NULL;
	finding = note(judge, STATUS_WARN, function,
		       "dropped %" PRId64 " packets of a lossless priority in %s", discards->rise,
		       span_text(discards->seconds).s);
	tell_age(finding, function->nic.statistics_age);
	contrast(finding, str_format("%" PRId64 " discards", discards->rise), str_format("none"));
	if (function->nic.pausing_us.rise)
		advise(finding, "It sent pauses, so the likely cause is the switch, which ignores "
				"them. Turn PFC on for that priority on its port. On a long cable, "
				"the card's buffer may be too small instead.");
	else
		advise(finding,
		       "It sent no pauses, so the likely cause is this host's port buffer. "
		       "Look at it with `dcb buffer show dev %s`.",
		       function->nic.netdev.value);
	return finding;
}

/* Adaptive routing reorders packets, and a fabric without PFC drops some by design. */
static bool gaps_are_normal(const struct policy *policy, const struct nic *nic)
{
	return policy_allows_loss(policy) || (known(nic->pfc) && !nic->pfc.value) ||
	       (policy->roce.present && policy->roce.mode == ROCE_SPECTRUM_X);
}

static struct finding *note_gaps(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;
	int limit = judge->policy->errors.lost_per_million;
	double rate = MILLION * (double)losses_of(nic) / (double)MAX(nic_recent_packets(nic), 1);
	struct finding *finding;

	if (gaps_are_normal(judge->policy, nic) || !nic_recent_packets(nic) ||
	    losses_of(nic) < LEAST_LOSSES || rate < limit)
		return NULL;
	finding = note(judge, STATUS_WARN, function, "loses %.0f packets in a million: %s%s",
		       MIN(rate, MILLION), losses_text(nic).s, age_text(nic->transport_age).s);
	contrast(finding, str_format("%.0f in a million", MIN(rate, MILLION)),
		 str_format("under %d in a million", limit));
	advise(finding, "This port did not drop them, so the likely cause is a switch that drops, "
			"or a bad cable elsewhere. Check PFC on the switches, and run `railhead "
			"fleet` over the job's nodes.");
	return finding;
}

/* A cause comes before what follows from it. */
static sign *const signs[] = { note_wrong_priority, note_discards, note_pausing, note_paused,
			       note_gaps };

/* A wrong setting or a bad cable loses packets too, and has its own finding. */
static const enum check_id causes[] = { CHECK_port_errors, CHECK_port_ber, CHECK_roce_qos,
					CHECK_roce_tos };

static bool note_if_unread_counters(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;
	const struct counter *const warning[] = { &nic->port_xmit_packets, &nic->port_rcv_packets,
						  &nic->out_of_sequence, &nic->packet_seq_err,
						  &nic->local_ack_timeout_err };

	if (unreadable(nic->pause_storm_errors))
		return note_if_unread(judge, function, nic->pause_storm_errors.is, "its pauses");
	for_each_row(counter, warning) {
		if (!unreadable(**counter))
			continue;
		note_if_unread(judge, function, (*counter)->is, "its counters of traffic and loss");
		judge->findings->list[judge->findings->count - 1].could_only_warn = true;
		return true;
	}
	return false;
}

static void note_quiet(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;
	struct str figures = { "" };

	if (nic->packet_seq_err.seconds)
		str_join(&figures, "", "; it counted %s", losses_text(nic).s);
	if (!nic->rdma_sent_mib.seconds && !nic->port_xmit_packets.seconds)
		note_skip(judge, WHY_NOT_IN_SOURCE, function,
			  "is not judged: no earlier count of its traffic is known%s", figures.s);
	else if (!nic_is_busy(nic))
		note_skip(judge, WHY_NOT_APPLICABLE, function,
			  "is not judged: it has carried almost no RDMA traffic lately%s",
			  figures.s);
	else
		note(judge, STATUS_PASS, function,
		     "has carried its traffic without many losses or pauses%s", figures.s);
}

/* Prologs leave out the traffic's counters, whose baseline can then be older than the flaps'. */
static bool went_down_meanwhile(const struct nic *nic, const struct counter *flaps)
{
	int64_t seconds = MAX(nic->packet_seq_err.seconds, nic->rdma_sent_mib.seconds);

	if (seconds <= flaps->seconds)
		return flaps->rise;
	return flaps->rise || (seconds <= HOUR_SECONDS ? flaps->hour.rise : flaps->day.rise);
}

static void judge_roce_loss(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	const struct nic *nic = &function->nic;

	/* A card that stalls has no traffic to show. */
	if (port_is_down(port) || note_storm(judge, function) ||
	    note_if_unread_counters(judge, function))
		return;
	for_each_row(cause, causes)
		if (note_if_told(judge, *cause, function, STATUS_WARN))
			return;
	/* A new PFC mask bounces the link, and changes what the sums of priorities are of. */
	if (went_down_meanwhile(nic, &nic->link_losses) ||
	    went_down_meanwhile(nic, &nic->carrier_losses)) {
		note_skip(judge, WHY_NOT_APPLICABLE, function,
			  "is not judged: its link went down lately, which loses packets");
		return;
	}
	for_each_row(note_sign, signs)
		if (nic_is_busy(nic) && (*note_sign)(judge, function))
			return;
	note_quiet(judge, function);
}

const struct check check_roce_loss = {
	.id = CHECK_roce_loss,
	.judge_port = judge_roce_loss,
	.scope = SCOPE_ETHERNET_RAIL,
	.can_fail = true,
	.is_local = true,
	.finds = "Looks at each rail that carried RDMA traffic in the last ten minutes. Warns if "
		 "most of that traffic was outside the lossless priority, or if the rail dropped "
		 "packets of that priority. Warns if it paused, or was paused, far more than the "
		 "other rails, or lost more packets than `errors.lost_per_million` allows. Also "
		 "warns of a pause storm, in which the card stalls and holds up the switch. Fails "
		 "if such storms keep coming.",
	.reads = "ethtool's statistics of an mlx5 port, and the RDMA device's `counters` and "
		 "`hw_counters`. Congestion marks and short pauses are normal, and never a "
		 "finding.",
	.matters = "After one lost packet, RDMA sends all later packets again. One slow rail then "
		   "slows the whole job.",
	.mend = "Start with the likely cause that the finding names. It is this host, the switch, "
		"or the job's traffic class.",
};
