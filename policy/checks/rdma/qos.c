// SPDX-License-Identifier: GPL-2.0-or-later
/* roce.qos: whether a rail's RoCE traffic is classed, scheduled and paused as the policy wants. */
#include <inttypes.h>

#include "policy/checks/rdma/comparisons.h"
#include "policy/settings/qos.h"
#include "policy/settings/qos_limits.h"

/* Equal for rails with the same PFC mask and the same DSCPs on lossless priorities. */
static struct number qos_fingerprint(const struct layout *layout, const struct fabric_port *port)
{
	const struct nic *nic = &port->function->nic;
	uint64_t print = 0, trusts_dscp = 0;

	if (!known(nic->pfc) || !known(nic->dscp_map))
		return (struct number){ 0 };
	for (int dscp = 0; dscp < DSCP_VALUES; dscp++) {
		trusts_dscp |= nic->dscp_map.value[dscp] != 0;
		print = print * 31 + (nic->dscp_map.value[dscp] & nic->pfc.value);
	}
	/* On a tie the higher wins, which should be the rail that somebody configured. */
	return number_of((int64_t)((uint64_t)nic->pfc.value << 41 | trusts_dscp << 40 |
				   (print & UINT32_MAX)));
}

static struct str qos_summary(const struct node *node, const struct function *function)
{
	struct value map, pfc;

	setting_value(&setting_dscp_map, node, function, &map);
	setting_value(&setting_pfc, node, function, &pfc);
	return str_format("PFC %s; %s", setting_pfc.text(&pfc).s, setting_dscp_map.text(&map).s);
}

static void judge_qos_by_siblings(struct judge *judge, const struct fabric_port *port)
{
	const struct layout *layout = judge->layout;
	struct number own = qos_fingerprint(layout, port),
		      usual = usual_among_rails(layout, SCOPE_ETHERNET_RAIL, qos_fingerprint);
	struct str found = qos_summary(judge->node, port->function), wanted = found;
	struct number pfc = port->function->nic.pfc;
	struct finding *finding;

	if (unreadable(pfc) && pfc.is.error == EIO && !pfc.is.lost) {
		advise(note(judge, STATUS_WARN, port->function,
			    "cannot be compared with the other rails: the card did not show its "
			    "PFC"),
		       "Check again; if it stays so, look for the cause in the kernel log.");
		return;
	}
	if (!known(own)) {
		note(judge, STATUS_SKIP, port->function,
		     "is not judged: its QoS is not visible, and the policy has no `roce` section");
		return;
	}
	if (own.value == usual.value) {
		note(judge, STATUS_PASS, port->function, "has the same QoS as the other rails: %s",
		     found.s);
		return;
	}
	for_each_rail(rail, layout)
		if (known(qos_fingerprint(layout, rail)) &&
		    qos_fingerprint(layout, rail).value == usual.value)
			wanted = qos_summary(judge->node, rail->function);
	finding = note(judge, STATUS_WARN, port->function, "has %s, and the other rails have %s",
		       found.s, wanted.s);
	contrast(finding, found, wanted);
	advise(finding, "Add a `roce` section to the policy and run `railhead apply`.");
}

/* Returns whether a setting has that kind of doubt. */
static bool note_doubt(struct judge *judge, const struct function *function, enum doubt doubt)
{
	struct str titles = { "" };
	struct finding *finding;

	for_each_setting(setting)
		if (setting->group == GROUP_QOS &&
		    setting_compare(setting, judge->layout, function).doubt == doubt)
			str_join(&titles, " and its ", "%s", setting->title);
	if (!titles.s[0])
		return false;
	finding = note(judge, STATUS_FAIL, function,
		       "may not have the settings that its driver shows, because a write of its %s "
		       "failed or was cut short",
		       titles.s);
	contrast(finding, str_format("in doubt: %s", titles.s), str_format("a whole write"));
	if (doubt == DOUBT_RELOAD)
		advise(finding,
		       "Writing it again cannot fix that. Drain the node and reboot it. Where the "
		       "receive buffers were never set by hand, it is enough to run `devlink dev "
		       "reload pci/%s`, bring the interface up again, and run `railhead apply`.",
		       address_text(function->address).s);
	else
		advise(finding, "`railhead apply` writes it again, or says why it cannot.");
	return true;
}

/* The value may be meant, so this only warns. Returns whether it did. */
static bool note_keepable(struct judge *judge, const struct function *function,
			  const struct setting *setting)
{
	struct setting_tally tally = { 0 };
	struct finding *finding;

	tally_add(&tally, judge, function, setting);
	if (!tally.found.s[0])
		return false;
	finding = note_tally(judge, function, &tally, STATUS_WARN, setting->title);
	advise(finding, "%s If you want it so, add \"%s\" to `roce.keep`.", setting->warning,
	       setting->name);
	advise_apply(judge, finding);
	return true;
}

/* It may be the firmware's own choice, so it only warns. */
static bool note_buffer_shortage(struct judge *judge, const struct function *function)
{
	const char *netdev = function->nic.netdev.value;
	struct buffer_shortage shortage;
	struct finding *finding;

	if (!limits_find_shortage(judge->layout, function, &shortage))
		return false;
	finding =
		note(judge, STATUS_WARN, function,
		     "has a receive buffer of %" PRId64 " bytes for the lossless priority %d, and "
		     "needs %" PRId64 " at its speed",
		     shortage.size, shortage.priority, shortage.needed);
	contrast(finding, str_format("%" PRId64, shortage.size),
		 str_format("at least %" PRId64, shortage.needed));
	advise(finding,
	       "It can overflow before the switch has paused. Where the buffers are set by hand, "
	       "make it larger. To do so now, drain the node, and run `dcb buffer set dev %s "
	       "buffer-size %d:%" PRId64 "`, `dcb pfc set dev %s prio-pfc all:off` and `railhead "
	       "apply`.",
	       netdev, shortage.buffer, 2 * shortage.needed, netdev);
	return true;
}

/* Returns whether there is anything to say of a port whose QoS reads as wanted. */
static bool note_what_defeats_it(struct judge *judge, const struct function *function)
{
	/* A port gets one finding, so the most harmful come first. */
	if (note_doubt(judge, function, DOUBT_REWRITE) ||
	    note_keepable(judge, function, &setting_max_rate) ||
	    note_buffer_shortage(judge, function))
		return true;
	for_each_setting(setting)
		if (setting->group == GROUP_QOS && setting->warning &&
		    note_keepable(judge, function, setting))
			return true;
	return false;
}

static bool only_warns(const struct setting *setting, const struct layout *layout,
		       const struct function *function)
{
	if (!setting->warning || !setting_compare(setting, layout, function).differs)
		return false;
	return !setting->is_grave || !setting->is_grave(layout, function);
}

/* Leaves out the differences that only warn. */
static struct setting_tally tally_qos(const struct judge *judge, const struct function *function)
{
	struct setting_tally tally = { 0 };

	for_each_setting(setting)
		if (setting->group == GROUP_QOS && !only_warns(setting, judge->layout, function))
			tally_add(&tally, judge, function, setting);
	return tally;
}

static void judge_qos_by_policy(struct judge *judge, const struct function *function)
{
	struct setting_tally tally = tally_qos(judge, function);

	if (tally.absent) {
		advise(note(judge, STATUS_FAIL, function,
			    "has no DCB support, so its QoS cannot be set"),
		       "Use a kernel with CONFIG_DCB and CONFIG_MLX5_CORE_EN_DCB. On a BlueField "
		       "in DPU mode, set QoS on the DPU and turn roce.qos off.");
		return;
	}
	if (note_doubt(judge, function, DOUBT_RELOAD))
		return;
	if (!tally.found.s[0] && !tally.unread.state && note_what_defeats_it(judge, function))
		return;
	advise_apply(judge, note_tally(judge, function, &tally, STATUS_FAIL, "its QoS"));
}

/* Such a port carries a share of the traffic, and would be left lossy without a word. */
static void judge_unmanaged_ports(struct judge *judge)
{
	for_each_nic(port, judge->layout)
		if (port->serves_rail && qos_is_managed(judge->layout, port->function))
			advise(note(judge, STATUS_WARN, port->function,
				    "carries a rail's traffic but is not a rail, so its QoS is not "
				    "set"),
			       "Each plane and each member of a bond is a rail: count it in "
			       "`rails.count`, or give it the role \"rail\" under `ports`.");
}

static void judge_roce_qos(struct judge *judge, const struct fabric_port *port)
{
	if (note_if_out_of_reach(judge, port->function))
		return;
	if (judge->policy->roce.present)
		judge_qos_by_policy(judge, port->function);
	else
		judge_qos_by_siblings(judge, port);
}

const struct check check_roce_qos = {
	.id = CHECK_roce_qos,
	.judge_node = judge_unmanaged_ports,
	.judge_port = judge_roce_qos,
	.scope = SCOPE_ETHERNET_RAIL,
	.can_fail = true,
	.follows_apply = true,
	.finds = "Fails if the card's quality of service (QoS) differs from the policy's `roce` "
		 "section: who controls DCBX, the trust mode, the DSCP map, ETS or PFC. Also "
		 "fails after a write that the card refused, if a receive buffer is too small to "
		 "be lossless, or if a rate limit is under a tenth of the port's speed. Warns of "
		 "a higher rate limit, of global pause, and of a buffer that is small for the "
		 "link's speed. Without a `roce` section, it warns if the rails differ from each "
		 "other.",
	.reads = "The card's settings through DCB netlink and ethtool, and railhead's record of "
		 "failed writes. This works only on a running machine.",
	.matters = "Under load, the network drops traffic that is outside the lossless priority. "
		   "RDMA retries it until the job hangs.",
	.mend = "Run `railhead apply`. The card forgets these settings, so it must run at every "
		"boot.",
};
