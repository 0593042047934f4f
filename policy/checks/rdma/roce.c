// SPDX-License-Identifier: GPL-2.0-or-later
/* roce.ecn, roce.tos and roce.arp: a rail's settings besides its QoS. */
#include "policy/checks/rdma/comparisons.h"
#include "policy/settings/qos.h"

/* Says in words what the tally lists by the settings' titles. */
static struct finding *note_wrong_ecn(struct judge *judge, const struct function *function,
				      const struct setting_tally *tally)
{
	struct comparison ecn = setting_compare(&setting_ecn, judge->layout, function);
	struct comparison dscp = setting_compare(&setting_cnp_dscp, judge->layout, function);
	struct comparison priority =
		setting_compare(&setting_cnp_priority, judge->layout, function);
	struct str found = { "" }, wanted = { "" }, marking = { "" }, right_marking = { "" };
	struct finding *finding;

	if (ecn.differs) {
		found = str_format("has ECN on priority %s", setting_ecn.text(&ecn.found).s);
		if (!ecn.found.number)
			found = str_format("has ECN off");
		wanted = str_format("ECN on priority %s", setting_ecn.text(&ecn.wanted).s);
	}
	if (dscp.differs) {
		marking = str_format("with DSCP %d", (int)dscp.found.number);
		right_marking = str_format("DSCP %d", (int)dscp.wanted.number);
	}
	if (priority.differs) {
		if (priority.found.number < 0)
			str_join(&marking, ", ", "at the priority of the data");
		else
			str_join(&marking, ", ", "at priority %d", (int)priority.found.number);
		str_join(&right_marking, " and ", "priority %d", (int)priority.wanted.number);
	}
	if (marking.s[0]) {
		str_join(&found, ", and ", "sends congestion notifications %s", marking.s);
		str_join(&wanted, ", and notifications with ", "%s", right_marking.s);
	}
	finding = note(judge, STATUS_FAIL, function, "%s. The policy wants %s", found.s, wanted.s);
	contrast(finding, tally->found, tally->wanted);
	return finding;
}

static void judge_roce_ecn(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	struct setting_tally tally = tally_group(judge, function, GROUP_ECN);

	if (!judge->policy->roce.present || note_if_out_of_reach(judge, function))
		return;
	if (!tally.asked)
		note(judge, STATUS_SKIP, function,
		     "is not judged: on Spectrum-X, NVIDIA's DOCA software sets congestion "
		     "control");
	else if (!tally.read && is_true(judge->node->host.lockdown))
		note(judge, STATUS_SKIP, function,
		     "is not judged: kernel lockdown hides its ECN settings");
	else if (tally.found.s[0])
		advise_apply(judge, note_wrong_ecn(judge, function, &tally));
	else
		advise_apply(judge,
			     note_tally(judge, function, &tally, STATUS_FAIL,
					"its settings for ECN and congestion notifications"));
}

const struct check check_roce_ecn = {
	.id = CHECK_roce_ecn,
	.judge_port = judge_roce_ecn,
	.scope = SCOPE_ETHERNET_RAIL,
	.can_fail = true,
	.follows_apply = true,
	.finds = "Fails if ECN, or the DSCP or priority of congestion notifications, differs from "
		 "the policy's `roce` section. With ECN, a switch marks packets when a queue "
		 "fills, and the receiver sends a notification that slows the sender. Settings "
		 "that the driver does not show are skipped.",
	.reads = "With OFED, the interface's `ecn` folder. With the kernel's own driver, "
		 "`cc_params` in debugfs, which does not show whether ECN is on.",
	.matters = "Notifications that wait in a queue behind the data come too late to prevent "
		   "pauses and drops.",
	.mend = "Run `railhead apply`.",
};

/* railhead 0.1 set this one on Spectrum-X too, and an upgrade must not drain such a fleet. */
static bool has_former_default(const struct roce *roce, const struct nic *nic)
{
	return roce->mode == ROCE_SPECTRUM_X && roce->dscp_by_mode &&
	       nic->rdma_cm_tos.value >> 2 == DEFAULT_DSCP &&
	       (!known(nic->traffic_class) || nic->traffic_class.value >> 2 == DEFAULT_DSCP);
}

/* `apply` writes only to rails, and the ToS belongs to the RDMA device. */
static bool note_if_device_is_unmanaged(struct judge *judge, const struct fabric_port *port)
{
	const struct function *owner = port_rdma_owner(judge->layout, port);

	if (port_is_judged(layout_port(judge->layout, owner)))
		return false;
	advise(note(judge, STATUS_WARN, port->function,
		    "gets no default ToS: its bond's RDMA device lies on %s, which is not a rail",
		    address_text(owner->address).s),
	       "Give that port the role \"rail\", or take it out of the bond.");
	return true;
}

static void judge_roce_tos(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	struct setting_tally tally = tally_group(judge, function, GROUP_TOS);
	struct finding *finding;

	if (judge->policy->roce.present && port_is_uplink(judge->layout, port))
		note_skip(judge, WHY_NOT_APPLICABLE, function,
			  "is not judged: in switchdev mode each VF has a ToS of its own");
	if (!tally.asked || note_if_device_is_unmanaged(judge, port))
		return;
	if (absent(function->nic.rdma_cm_tos)) {
		finding = note(judge, STATUS_FAIL, function,
			       "has no default ToS, as rdma_cm is not loaded");
		contrast(finding, str_format("none"),
			 str_format("%d", qos_tos(judge->policy, USER_RDMA_CM)));
		advise_apply(judge, finding);
	} else if (unreadable(function->nic.rdma_cm_tos) &&
		   function->nic.rdma_cm_tos.is.error == ENOENT) {
		advise(note(judge, STATUS_UNKNOWN, function,
			    "has no reading: rdma_cm's default ToS is not in configfs"),
		       "Mount configfs on /sys/kernel/config.");
	} else if (has_former_default(&judge->policy->roce, &function->nic)) {
		finding = note_tally(judge, function, &tally, STATUS_WARN, "its default ToS");
		advise(finding,
		       "Spectrum-X marks with DSCP %d. If this fabric uses %d, set `roce.dscp`.",
		       SPECTRUM_X_DSCP, DEFAULT_DSCP);
		advise_apply(judge, finding);
	} else {
		advise_apply(judge,
			     note_tally(judge, function, &tally, STATUS_FAIL, "its default ToS"));
	}
}

/* OFED's override marks every sender's traffic, NCCL's too. */
static bool driver_marks_all(const struct layout *layout, int tos)
{
	for_each_rail(rail, layout) {
		struct number class = rail->function->nic.traffic_class;

		if (port_is_ethernet_rail(layout, rail) &&
		    (!known(class) || class.value >> 2 != tos >> 2))
			return false;
	}
	return true;
}

static void judge_nccl_tos(struct judge *judge)
{
	struct comparison class = setting_compare(&setting_nccl_tc, judge->layout, NULL);
	struct str found = setting_nccl_tc.text(&class.found),
		   wanted = setting_nccl_tc.text(&class.wanted);
	struct finding *finding;

	if (!class.asked)
		return;
	if (class.is.lost) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL,
			  "the read of /etc/nccl.conf did not end");
		return;
	}
	/* This half of the check only warns, so an unread file must not drain the node either. */
	if (unreadable(class)) {
		advise(note(judge, STATUS_WARN, NULL,
			    "cannot read /etc/nccl.conf, which gives NCCL its traffic class: %s",
			    strerror(class.is.error)),
		       "Make it readable; if it is a link, mount what it points to.");
		return;
	}
	if (note_if_unread(judge, NULL, class.is, "/etc/nccl.conf"))
		return;
	if (!class.differs || driver_marks_all(judge->layout, (int)class.wanted.number)) {
		note(judge, STATUS_PASS, NULL,
		     "NCCL sends with traffic class %s; containers need NCCL_IB_TC set to it",
		     wanted.s);
		return;
	}
	finding =
		note(judge, STATUS_WARN, NULL,
		     "nothing gives NCCL the traffic class %s: NCCL_IB_TC is %s in /etc/nccl.conf",
		     wanted.s, found.s);
	contrast(finding, found, wanted);
	if (is_true(judge->node->host.nccl_tc_foreign))
		advise(finding,
		       "railhead did not write that line, so correct or remove it yourself.");
	else
		advise_apply(judge, finding);
}

const struct check check_roce_tos = {
	.id = CHECK_roce_tos,
	.judge_node = judge_nccl_tos,
	.judge_port = judge_roce_tos,
	.scope = SCOPE_ETHERNET_RAIL,
	.can_fail = true,
	.follows_apply = true,
	.finds = "Fails if the default ToS of rdma_cm, or OFED's override of it, differs from the "
		 "policy's `roce` section. The ToS, or traffic class, is the byte of a packet "
		 "that holds its DSCP. Warns if nothing gives NCCL its traffic class.",
	.reads = "rdma_cm's configfs, OFED's `traffic_class` and /etc/nccl.conf.",
	.matters = "The sender picks the DSCP. By default it picks 0, and that traffic is not "
		   "lossless.",
	.mend = "Run `railhead apply`. A container has its own /etc/nccl.conf, so set NCCL_IB_TC "
		"there too.",
};

/* All rails' subnets come from one list, so its failure is none of theirs. */
static void judge_subnet_list(struct judge *judge)
{
	for_each_rail(rail, judge->layout) {
		if (unreadable(rail->function->nic.subnet)) {
			note_if_unread(judge, NULL, rail->function->nic.subnet.is,
				       "the rails' subnets");
			return;
		}
	}
}

/* The strict filter deafens all rails of a subnet but one, and roce.route fails those. */
static bool is_told_as_a_route(const struct judge *judge, const struct function *function)
{
	if (setting_compare(&setting_arp_ignore, judge->layout, function).differs ||
	    setting_compare(&setting_arp_announce, judge->layout, function).differs)
		return false;
	for_each_finding(finding, judge->findings) {
		const struct function *deaf = finding->subject;

		if (finding->check->id == CHECK_roce_route && finding->status >= STATUS_WARN &&
		    is_false(deaf->nic.hears_subnet) &&
		    text_equal(deaf->nic.subnet.value, function->nic.subnet.value))
			return true;
	}
	return false;
}

static void judge_roce_arp(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	struct setting_tally tally = tally_group(judge, function, GROUP_ARP);
	struct finding *finding;

	if (unreadable(function->nic.subnet))
		return;
	if (!tally.asked) {
		if (port_is_uplink(judge->layout, port) || known(function->nic.vf_rdma))
			note_skip(judge, WHY_NOT_APPLICABLE, function,
				  "is not judged: its addresses are on VFs");
		else if (!note_if_unread(judge, function, function->nic.subnet.is, "its subnet"))
			note(judge, STATUS_PASS, function,
			     "shares no IPv4 subnet with another rail");
		return;
	}
	if (is_told_as_a_route(judge, function)) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, function,
			  "is not judged: roce.route already reports its subnet's rp_filter");
		return;
	}
	finding = note_tally(judge, function, &tally, STATUS_WARN, "its ARP settings");
	if (finding)
		advise(finding,
		       "Rails share a subnet, so one may answer for another. Set these sysctls, or "
		       "add \"arp\" to `fix`.");
}

const struct check check_roce_arp = {
	.id = CHECK_roce_arp,
	.judge_node = judge_subnet_list,
	.judge_port = judge_roce_arp,
	.scope = SCOPE_ETHERNET_RAIL,
	.finds = "Warns if rails share an IPv4 subnet, and their ARP or reverse-path settings let "
		 "one rail answer for another.",
	.reads = "Each rail's address, and its sysctls arp_ignore, arp_announce and rp_filter.",
	.matters = "By default any interface answers for any local address, so other nodes learn "
		   "the MAC address of the wrong rail.",
	.mend = "Set the sysctls, or add \"arp\" to `fix` in the policy and run `railhead apply`. "
		"RDMA needs no source routing rules, but if each rail has one, rp_filter may stay "
		"at 1.",
};
