// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/checks/checks.h"
#include "policy/qos.h"
#include "probes/models.h"

/* Several settings of one port, as one finding. */
struct survey {
	struct str found, wanted, unread_title;
	struct fact unread;
	size_t asked, read, absent;
};

static struct survey survey_settings(const struct judge *judge, const struct function *function,
				     enum setting_id first, enum setting_id last)
{
	struct survey survey = { 0 };

	for (enum setting_id id = first; id <= last; id++) {
		struct comparison comparison = setting_compare(id, judge->layout, function);

		if (!comparison.asked)
			continue;
		survey.asked++;
		survey.read += known(comparison);
		survey.absent += absent(comparison);
		if (unreadable(comparison) && !survey.unread.state) {
			survey.unread = comparison.is;
			survey.unread_title = str_format("its %s", settings[id].title);
		}
		if (!comparison.differs)
			continue;
		str_join(&survey.found, "; ", "%s %s",
			 id == SETTING_DSCP_MAP ? "DSCP" : settings[id].title,
			 settings[id].text(&comparison.found).s);
		str_join(&survey.wanted, "; ", "%s %s",
			 id == SETTING_DSCP_MAP ? "DSCP" : settings[id].title,
			 settings[id].text(&comparison.wanted).s);
	}
	return survey;
}

/* Returns the finding where settings differ, for the advice, and otherwise NULL. */
static struct finding *note_survey(struct judge *judge, const struct function *function,
				   const struct survey *survey, enum status if_different,
				   const char *what)
{
	struct finding *finding = NULL;

	if (survey->found.s[0]) {
		finding = note(judge, if_different, function, "has %s (wanted: %s)",
			       survey->found.s, survey->wanted.s);
		contrast(finding, survey->found, survey->wanted);
	} else if (survey->unread.state || !survey->read) {
		note_if_unread(judge, function, survey->unread,
			       survey->unread.state ? survey->unread_title.s : what);
	} else {
		note(judge, STATUS_PASS, function, "has %s as wanted", what);
	}
	return finding;
}

static void advise_apply(const struct judge *judge, struct finding *finding)
{
	if (!finding)
		return;
	if (set_holds(judge->policy->fix, FIX_ROCE))
		advise(finding, "`railhead apply` sets it, or says why it cannot.");
	else
		advise(finding, "Correct it where it is configured, or add \"roce\" to `fix` and "
				"run `railhead apply`.");
	if (is_true(judge->node->host.lldpad))
		advise(finding, "lldpad is running and may undo it: stop it, or turn DCB off for "
				"the rails in lldptool.");
}

static struct number gid_index_of(const struct layout *layout, const struct fabric_port *port)
{
	return port->function->nic.gid_index;
}

void judge_roce_gid(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	struct number index = function->nic.gid_index;
	struct number usual = usual_among_rails(judge->layout, SCOPE_ETHERNET_RAIL, gid_index_of);
	struct finding *finding;

	if ((function->nic.port_count && !port_active_count(port)) ||
	    note_if_unread(judge, function, index.is, "its GID table"))
		return;
	if (absent(index)) {
		finding = note(judge, STATUS_FAIL, function, "has no routable RoCE v2 GID");
		contrast(finding, str_format("none"), str_format("a routable RoCE v2 GID"));
		advise(finding, "Give the interface an IP address. If it has one, check that RoCE "
				"is on (`devlink dev param show`, enable_roce).");
	} else if (index.value != usual.value) {
		finding = note(judge, STATUS_WARN, function,
			       "has its RoCE v2 GID at index %d, and its siblings at %d",
			       (int)index.value, (int)usual.value);
		contrast(finding, str_format("%d", (int)index.value),
			 str_format("%d", (int)usual.value));
		advise(finding,
		       "Leave NCCL_IB_GID_INDEX unset: from 2.21 on NCCL finds the index itself.");
	} else {
		note(judge, STATUS_PASS, function, "has a RoCE v2 GID at index %d",
		     (int)index.value);
	}
}

static bool is_out_of_reach(struct judge *judge, const struct function *function)
{
	if (judge->layout->guest)
		note(judge, STATUS_SKIP, function,
		     "is not judged: in a guest the port is the host's");
	else if (function->vendor.value != VENDOR_MELLANOX)
		note(judge, STATUS_SKIP, function,
		     "is not judged: only NVIDIA NICs' settings are known");
	else
		return false;
	return true;
}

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

	setting_read(SETTING_DSCP_MAP, node, function, &map);
	setting_read(SETTING_PFC, node, function, &pfc);
	return str_format("PFC %s; %s", qos_priorities_text(&pfc).s, qos_dscp_map_text(&map).s);
}

static void judge_qos_by_siblings(struct judge *judge, const struct fabric_port *port)
{
	const struct layout *layout = judge->layout;
	struct number own = qos_fingerprint(layout, port),
		      usual = usual_among_rails(layout, SCOPE_ETHERNET_RAIL, qos_fingerprint);
	struct str found = qos_summary(judge->node, port->function), wanted = found;
	struct finding *finding;

	if (!known(own)) {
		note(judge, STATUS_SKIP, port->function,
		     "is not judged: its QoS is not visible, and the policy has no `roce` section");
		return;
	}
	if (own.value == usual.value) {
		note(judge, STATUS_PASS, port->function, "has the QoS of its siblings: %s",
		     found.s);
		return;
	}
	for_each_rail(rail, layout)
		if (known(qos_fingerprint(layout, rail)) &&
		    qos_fingerprint(layout, rail).value == usual.value)
			wanted = qos_summary(judge->node, rail->function);
	finding = note(judge, STATUS_WARN, port->function, "has %s, and its siblings %s", found.s,
		       wanted.s);
	contrast(finding, found, wanted);
	advise(finding, "Add a `roce` section to the policy and run `railhead apply`.");
}

void judge_roce_qos(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	struct survey survey = survey_settings(judge, function, SETTING_DCBX, SETTING_PFC);

	if (is_out_of_reach(judge, function))
		return;
	if (!judge->policy->roce.present)
		judge_qos_by_siblings(judge, port);
	else if (survey.absent)
		advise(note(judge, STATUS_FAIL, function,
			    "has no DCB support, so its QoS cannot be set"),
		       "Use a kernel with CONFIG_DCB and CONFIG_MLX5_CORE_EN_DCB. On a BlueField "
		       "in DPU mode, set QoS on the DPU and turn roce.qos off.");
	else
		advise_apply(judge, note_survey(judge, function, &survey, STATUS_FAIL, "its QoS"));
}

void judge_roce_ecn(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	struct survey survey = survey_settings(judge, function, SETTING_ECN, SETTING_CNP_PRIORITY);

	if (!judge->policy->roce.present || is_out_of_reach(judge, function))
		return;
	if (!survey.asked)
		note(judge, STATUS_SKIP, function,
		     "is not judged: on Spectrum-X, congestion control is DOCA's");
	else if (!survey.read && is_true(judge->node->host.lockdown))
		note(judge, STATUS_SKIP, function,
		     "is not judged: kernel lockdown hides its ECN settings");
	else
		advise_apply(judge, note_survey(judge, function, &survey, STATUS_FAIL,
						"its ECN and CNP marking"));
}

void judge_roce_tos(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	struct survey survey =
		survey_settings(judge, function, SETTING_RDMA_CM_TOS, SETTING_TRAFFIC_CLASS);
	struct finding *finding;

	if (!survey.asked)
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
	} else {
		advise_apply(judge,
			     note_survey(judge, function, &survey, STATUS_FAIL, "its default ToS"));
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

void judge_nccl_tos(struct judge *judge)
{
	struct comparison class = setting_compare(SETTING_NCCL_TC, judge->layout, NULL);
	struct str found = settings[SETTING_NCCL_TC].text(&class.found),
		   wanted = settings[SETTING_NCCL_TC].text(&class.wanted);
	struct finding *finding;

	if (!class.asked)
		return;
	/* This half of the check only warns, so its not knowing must not drain the node either. */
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
		advise(finding, "Correct or remove that line, which is not railhead's.");
	else
		advise_apply(judge, finding);
}

void judge_roce_arp(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	struct survey survey =
		survey_settings(judge, function, SETTING_ARP_IGNORE, SETTING_RP_FILTER);
	struct finding *finding;

	if (!survey.asked) {
		if (!note_if_unread(judge, function, function->nic.subnet.is, "its subnet"))
			note(judge, STATUS_PASS, function,
			     "shares no IPv4 subnet with another rail");
		return;
	}
	finding = note_survey(judge, function, &survey, STATUS_WARN, "its ARP settings");
	if (finding)
		advise(finding,
		       "Rails share a subnet, so one may answer for another. Set these sysctls, or "
		       "add \"arp\" to `fix`. Each rail also needs a source route.");
}
