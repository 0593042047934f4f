// SPDX-License-Identifier: GPL-2.0-or-later
/* roce.switch. It only warns, since what a switch announces need not be what it does. */
#include "policy/findings/check.h"
#include "policy/findings/counters.h"
#include "policy/settings/qos.h"

#define RECHECK_ADVICE "The timer's next check, or `railhead check --periodic`, asks lldpd again."

/* The policy's, as a rail that differs from those is told by roce.qos; else the rail's own. */
static struct number lossless_priorities(const struct policy *policy, const struct nic *nic)
{
	return policy->roce.present ? number_of(qos_lossless_priorities(&policy->roce)) : nic->pfc;
}

/* "leaf-03 port swp17" */
static struct str switch_text(const struct nic *nic)
{
	struct str text = str_format("%s", known(nic->switch_name) ? nic->switch_name.value
								   : nic->switch_id.value);

	if (known(nic->switch_port))
		str_join(&text, " ", "port %s", nic->switch_port.value);
	return text;
}

static void note_pfc(struct judge *judge, const struct function *function, int64_t lossless)
{
	const struct nic *nic = &function->nic;
	struct str found = qos_mask_text(nic->switch_pfc.value), wanted = qos_mask_text(lossless);
	struct finding *finding =
		note(judge, STATUS_WARN, function,
		     "needs PFC on priority %s, and its switch (%s) announces it on %s", wanted.s,
		     switch_text(nic).s, found.s);

	tell_age(finding, nic->neighbour_age);
	contrast(finding, found, wanted);
	advise(finding,
	       "Turn PFC on for priority %s on that switch port, or move the hosts' RoCE traffic "
	       "to a priority that the switch keeps lossless. " RECHECK_ADVICE,
	       wanted.s);
}

static void note_frame_size(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;
	int size = (int)nic->switch_frame_size.value, mtu = (int)nic->mtu.value;
	struct finding *finding = note(
		judge, STATUS_WARN, function,
		"has MTU %d, and its switch (%s) announces frames of at most %d bytes%s", mtu,
		switch_text(nic).s, size,
		size < RDMA_MTU && mtu >= ROCE_FULL_MTU ? ", too few for its RDMA packets" : "");

	tell_age(finding, nic->neighbour_age);
	contrast(finding, str_format("%d", size), str_format("%d", mtu));
	advise(finding, "Raise the MTU of that switch port to at least %d. " RECHECK_ADVICE, mtu);
}

/* Notes what keeps the comparison from being made. */
static bool note_if_silent(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;

	if (unreadable(nic->switch_id) && judge->policy->checks_fail.has[CHECK_roce_switch])
		return note_if_unread(judge, function, nic->switch_id.is, "lldpd's record");
	if (unreadable(nic->switch_id))
		note_skip(judge, WHY_TOLD_ELSEWHERE, function,
			  "is not judged: lldpd's record could not be read");
	else if (!known(nic->switch_id))
		note_skip(judge, WHY_NOT_ASKED, function,
			  "is not judged: there is no recent record of its switch from lldpd");
	else if (!known(nic->switch_pfc) && !known(nic->switch_frame_size))
		note_skip(judge, WHY_NOT_IN_SOURCE, function,
			  "is not judged: its switch announces neither PFC nor a frame size");
	else
		return false;
	return true;
}

static void judge_roce_switch(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	const struct nic *nic = &function->nic;
	struct number lossless = lossless_priorities(judge->policy, nic);
	size_t before = judge->findings->count;
	struct str agreed = { "" };

	if (port_is_down(port) || note_if_silent(judge, function))
		return;
	/* More lossless priorities on the switch do no harm. */
	if (known(nic->switch_pfc) && lossless.value & ~nic->switch_pfc.value)
		note_pfc(judge, function, lossless.value);
	else if (known(nic->switch_pfc) && lossless.value)
		str_join(&agreed, " and ", "PFC");
	/* Makers differ on whether the size counts the Ethernet header, so more is never wrong. */
	if (known(nic->switch_frame_size) && nic->switch_frame_size.value < nic->mtu.value)
		note_frame_size(judge, function);
	else if (known(nic->switch_frame_size) && known(nic->mtu))
		str_join(&agreed, " and ", "the frame size");
	if (judge->findings->count > before)
		return;
	if (known(nic->switch_pfc) && unreadable(lossless) &&
	    judge->policy->checks_fail.has[CHECK_roce_switch])
		note_if_unread(judge, function, lossless.is, "its PFC");
	else if (agreed.s[0])
		note(judge, STATUS_PASS, function, "agrees with its switch (%s) on %s",
		     switch_text(nic).s, agreed.s);
	else
		note_skip(judge, WHY_NOT_APPLICABLE, function,
			  "is not judged: it shows no setting to compare with its switch's");
}

const struct check check_roce_switch = {
	.id = CHECK_roce_switch,
	.judge_port = judge_roce_switch,
	.scope = SCOPE_ETHERNET_RAIL,
	.finds = "Warns if the host has a lossless priority for which its switch announces no "
		 "PFC. Also warns if the switch announces a frame size below the rail's MTU. A "
		 "switch that announces neither is skipped.",
	.reads = "What lldpd has heard from each rail's switch. `check --periodic`, `apply` and "
		 "`accept` ask lldpd, and keep the answer for other runs. To see PFC takes lldpd "
		 "1.0.15 or later.",
	.matters = "With PFC on different priorities, neither side pauses for the other, and "
		   "packets are dropped under load. Frames that are too large are always dropped.",
	.mend = "Correct the switch port, or set the switch's priority in the policy's `roce` "
		"section.",
};
