// SPDX-License-Identifier: GPL-2.0-or-later
/* What an InfiniBand subnet owes its ports: a manager, partitions and SHARP. */
#include "policy/findings/check.h"
#include "probes/facts/models.h"

/* A fault of the subnet shows on all its ports, which share one finding. */
struct port_list {
	const struct function *first;
	struct str names;
	size_t count;
};

static bool is_active_infiniband(const struct layout *layout, const struct fabric_port *port)
{
	return port_is_within(layout, port, SCOPE_TYPED) &&
	       port->function->nic.link_type.value == LINK_INFINIBAND &&
	       nic_active_port(&port->function->nic);
}

static void list_port(const struct judge *judge, struct port_list *ports,
		      const struct fabric_port *port)
{
	if (!ports->count++)
		ports->first = port->function;
	str_join(&ports->names, ", ", "%s", device_label(judge->layout, port->function).s);
}

static struct finding *note_ports(struct judge *judge, enum status status,
				  const struct port_list *ports, const char *what)
{
	if (ports->count == 1)
		return note(judge, status, ports->first, ": %s", what);
	return note(judge, status, NULL, "%s: %s", ports->names.s, what);
}

/* EPROTONOSUPPORT is the kernel's word for a port without QP0. */
static bool lacks_smi_device(const struct function *function)
{
	return function->nic.master_sm.is.error == EPROTONOSUPPORT &&
	       model_has(function, MODEL_XDR) && !known(function->nic.smi_rdma);
}

/* Returns whether the port's question was not put, or did not end. */
static bool note_if_unasked(struct judge *judge, const struct fabric_port *port,
			    struct port_list *unasked)
{
	const struct text *master = &port->function->nic.master_sm;
	struct fact lost = master->is.lost ? master->is : port->function->nic.sm_lid.is;

	/* host.probe warns of it, which is not enough for a node to be accepted. */
	if (lost.lost && is_true(judge->node->host.acceptance))
		note_if_unread(judge, port->function, lost, "the subnet manager's answer");
	else if (lost.lost)
		note_skip(judge, WHY_TOLD_ELSEWHERE, port->function,
			  "is not judged: its question to the fabric did not end");
	else if (unseen(*master))
		list_port(judge, unasked, port);
	else if (unreadable(*master) && error_is_library(master->is.error))
		note_skip(
			judge, WHY_NOT_ASKED, port->function,
			"is not judged: libibmad or libibumad cannot be loaded; install libibmad5, "
			"or on RHEL infiniband-diags");
	else if (unreadable(*master) && lacks_smi_device(port->function))
		note_skip(judge, WHY_NOT_ASKED, port->function,
			  "is not judged: it cannot ask the subnet manager (%s); a multi-plane "
			  "port needs an SMI device: `rdma dev add NAME type SMI parent %s`",
			  strerror(master->is.error), port->function->nic.rdma.value);
	else if (unreadable(*master))
		note_skip(judge, WHY_NOT_ASKED, port->function,
			  "is not judged: it cannot ask the subnet manager (%s); that takes root, "
			  "ib_umad, and a port that may send subnet management packets",
			  strerror(master->is.error));
	return !known(*master) && !absent(*master);
}

static void note_unasked(struct judge *judge, const struct port_list *unasked)
{
	if (!unasked->count)
		return;
	if (judge->node->host.origin.value == ORIGIN_LIVE)
		note_skip(judge, WHY_NOT_ASKED, NULL, "this run did not ask the subnet manager");
	else
		note_skip(judge, WHY_NOT_IN_SOURCE, NULL,
			  "this source cannot ask the subnet manager");
}

static void judge_ib_sm(struct judge *judge)
{
	struct port_list unanswered = { 0 }, unasked = { 0 };
	bool answered = false;
	struct finding *finding;

	for_each_nic(port, judge->layout) {
		const struct nic *nic = &port->function->nic;

		if (!is_active_infiniband(judge->layout, port) ||
		    note_if_unasked(judge, port, &unasked))
			continue;
		answered |= known(nic->master_sm);
		if (absent(nic->master_sm))
			list_port(judge, &unanswered, port);
		else
			note(judge, STATUS_PASS, port->function,
			     "has a master subnet manager, %s at LID %d", nic->master_sm.value,
			     (int)nic->sm_lid.value);
	}
	note_unasked(judge, &unasked);
	if (!unanswered.count)
		return;
	/* Running jobs survive it, and a failure would drain every node of the subnet at once. */
	finding =
		note_ports(judge, is_true(judge->node->host.acceptance) ? STATUS_FAIL : STATUS_WARN,
			   &unanswered, "active, and no master subnet manager answers");
	contrast(finding,
		 str_format("no answer from LID %d", (int)unanswered.first->nic.sm_lid.value),
		 str_format("a master"));
	if (answered)
		advise(finding,
		       "Other ports were answered: check again, and if they share its subnet, "
		       "look at this one's route to the manager. If not:");
	advise(finding,
	       "Start the subnet manager (opensm, UFM or the switch's own). Until then, no "
	       "port that loses its link comes back.");
}

const struct check check_ib_sm = {
	.id = CHECK_ib_sm,
	.judge_node = judge_ib_sm,
	.can_fail = true,
	.asks_fabric = true,
	.follows_apply = true,
	.step = IN_STEP(STEP_PORTS),
	.finds = "Warns if InfiniBand ports are active but no master subnet manager answers. In "
		 "`accept` this is a failure. A port that cannot ask is skipped, such as a "
		 "virtual function, or a multi-plane card without an SMI device.",
	.reads = "The subnet manager's answer to an SMInfo query. railhead asks once for each "
		 "subnet, and in `accept` from every port. It tells subnets apart by their prefix "
		 "and the manager's address (LID). The Slurm prolog does not ask.",
	.matters = "A port stays active after its subnet manager dies, but a link that then goes "
		   "down does not come back.",
	.mend = "Start opensm, UFM or the switch's subnet manager.",
};

static void judge_ib_sharp(struct judge *judge)
{
	struct port_list lacking = { 0 }, unanswered = { 0 }, unasked = { 0 };
	struct finding *finding;

	if (!judge->policy->sharp) {
		note_skip(judge, WHY_NOT_APPLICABLE, NULL, "the policy does not ask for SHARP");
		return;
	}
	for_each_rail(port, judge->layout) {
		const struct nic *nic = &port->function->nic;

		if (!is_active_infiniband(judge->layout, port) ||
		    note_if_unasked(judge, port, &unasked))
			continue;
		if (is_true(nic->sharp))
			note(judge, STATUS_PASS, port->function, "has a SHARP aggregation manager");
		else if (known(nic->sharp))
			list_port(judge, &lacking, port);
		else if (unreadable(nic->sharp))
			list_port(judge, &unanswered, port);
		else
			list_port(judge, &unasked, port);
	}
	if (unasked.count)
		note_skip(judge, WHY_NOT_ASKED, NULL, "no subnet manager was asked for SHARP");
	/* A busy subnet manager must not drain its whole subnet. */
	if (unanswered.count)
		advise(note_ports(judge, STATUS_WARN, &unanswered,
				  "the subnet manager did not say whether SHARP is there"),
		       "Check again, and try `saquery SR`.");
	if (!lacking.count)
		return;
	finding = note_ports(judge, STATUS_FAIL, &lacking,
			     "the subnet has no SHARP aggregation manager");
	contrast(finding, str_format("none"), str_format("an aggregation manager"));
	advise(finding, "Start sharp_am, with SHARP enabled in the subnet manager; or take "
			"`infiniband.sharp` out of the policy.");
}

const struct check check_ib_sharp = {
	.id = CHECK_ib_sharp,
	.judge_node = judge_ib_sharp,
	.can_fail = true,
	.asks_fabric = true,
	.follows_apply = true,
	.finds = "Fails if `infiniband.sharp` is true and a rail's subnet has no SHARP "
		 "aggregation manager. Warns if the subnet manager does not say whether there is "
		 "one.",
	.reads = "The subnet administrator's service record SHArP.AggregationManager.",
	.matters = "SHARP lets the switches do part of a collective operation. Without it, jobs "
		   "fall back to slower methods on the hosts, and do not say so.",
	.mend = "Start sharp_am, with SHARP enabled in the subnet manager.",
};

static void judge_ib_pkey(struct judge *judge, const struct fabric_port *port)
{
	const struct nic *nic = &port->function->nic;
	struct str missing = { "" }, wanted = { "" };
	bool limited = false, unsought = false;
	struct finding *finding;

	if (!judge->policy->pkey_count || !is_active_infiniband(judge->layout, port) ||
	    note_if_unread(judge, port->function, nic->pkeys.is, "its partitions"))
		return;
	for_each_entry(pkey, judge->policy->pkeys, judge->policy->pkey_count) {
		str_join(&wanted, " ", "0x%04x", *pkey);
		unsought |= unseen(pkeys_hold(nic, *pkey));
		if (!is_false(pkeys_hold(nic, *pkey)))
			continue;
		str_join(&missing, " ", "0x%04x", *pkey);
		limited |= is_true(pkeys_hold(nic, *pkey & ~PKEY_FULL_MEMBER));
	}
	if (!missing.s[0] && !unsought) {
		note(judge, STATUS_PASS, port->function, "is in the partitions %s", wanted.s);
	} else if (!missing.s[0]) {
		note_skip(judge, WHY_NOT_IN_SOURCE, port->function,
			  "is not judged: this source holds only a part of its partitions");
	} else {
		finding = note(judge, STATUS_FAIL, port->function, "lacks the partition key %s%s",
			       missing.s, limited ? "; it is only a limited member" : "");
		contrast(finding, str_format("%s", nic->pkeys.value), wanted);
		advise(finding, "Add the port's GUID to the partition in the subnet manager's "
				"configuration (partitions.conf, or UFM).");
	}
}

const struct check check_ib_pkey = {
	.id = CHECK_ib_pkey,
	.judge_port = judge_ib_pkey,
	.scope = SCOPE_RAIL,
	.can_fail = true,
	.follows_apply = true,
	.settles = true,
	.step = IN_STEP(STEP_PORTS),
	.stops_traffic = true,
	.finds = "Fails if an InfiniBand rail is not in every partition that `infiniband.pkeys` "
		 "lists.",
	.reads = "The port's table of partition keys, `pkeys`, until all of them are found.",
	.matters = "A replacement card has a new GUID, which is in no partition. Its port becomes "
		   "active, and reaches nobody.",
	.mend = "Add the port's GUID to the partition in the subnet manager's "
		"configuration.",
};
