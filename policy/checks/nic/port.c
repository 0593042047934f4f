// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether a port is active, and at what rate. */
#include "policy/findings/check.h"
#include "probes/facts/link.h"

static struct finding *note_ethernet_down(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;
	struct finding *finding;

	if (is_false(nic->admin_up)) {
		finding = note(judge, STATUS_FAIL, function,
			       "is disabled: %s is administratively down", nic->netdev.value);
		finding->found = str_format("disabled");
		finding->is_hardware = false;
		advise(finding, "Bring the interface up (`ip link set NAME up`), and add it to the "
				"network configuration.");
		return finding;
	}
	if (known(nic->bond) && is_true(nic->carrier)) {
		finding = note(judge, STATUS_FAIL, function, "has a link, and its bond %s is down",
			       nic->bond.value);
		finding->found = str_format("bond down");
		finding->is_hardware = false;
		advise(finding, "Bring the bond up. If it is up, /proc/net/bonding shows which of "
				"its members it lacks.");
		return finding;
	}
	/* The driver shows "Disabled" for an unplugged cable too. */
	finding = note(judge, STATUS_FAIL, function, "is down: %s",
		       known(nic->down_reason) ? nic->down_reason.value : "no carrier");
	finding->found = str_format("down");
	advise(finding, "Check the cable and its modules, and that the switch port is enabled with "
			"the same speed and FEC.");
	/* A change of PFC turns the port off and on, and the driver does not see if that fails. */
	if (!known(nic->down_reason) && known(nic->netdev) && known(nic->pfc))
		advise(finding,
		       "If it went down with a change of PFC, the card may have left the port off: "
		       "run `ip link set %s down` and `ip link set %s up`, and restore its routes.",
		       nic->netdev.value, nic->netdev.value);
	return finding;
}

static struct finding *note_infiniband_down(struct judge *judge, const struct function *function,
					    const struct port *port)
{
	struct finding *finding;

	if (port->state.value == STATE_INIT || port->state.value == STATE_ARMED) {
		finding = note(judge, STATUS_FAIL, function,
			       "has a link, and no subnet manager has activated it (%s)",
			       port->state.value == STATE_INIT ? "INIT" : "ARMED");
		finding->found =
			str_format("%s", port->state.value == STATE_INIT ? "init" : "armed");
		finding->is_hardware = false;
		advise(finding, "Check that a subnet manager (opensm, UFM or the switch's own) "
				"runs on this fabric. The cable is fine.");
	} else if (port->physical_state.value == PHYS_DISABLED) {
		finding = note(judge, STATUS_FAIL, function, "is disabled");
		finding->found = str_format("disabled");
		finding->is_hardware = false;
		advise(finding, "Somebody disabled the port. Find out why, then enable it with "
				"ibportstate or mstlink.");
	} else {
		finding = note(judge, STATUS_FAIL, function, "is down%s",
			       port->physical_state.value == PHYS_POLLING
				       ? ": it is polling and finds no link partner"
				       : "");
		finding->found = str_format("down");
		advise(finding, "Check the cable at both ends, and that the switch port is enabled "
				"and is InfiniBand.");
	}
	return finding;
}

static struct number active_count_of(const struct layout *layout, const struct fabric_port *port)
{
	return port_active_count(port) ? number_of((int64_t)port_active_count(port))
				       : (struct number){ 0 };
}

/* Of a multi-plane card's many ports only some carry data, so their number is compared. */
static size_t wanted_active_count(const struct layout *layout, const struct fabric_port *port)
{
	size_t usual = usual_among_rails(layout, SCOPE_RAIL, active_count_of).value;

	return port->role == ROLE_RAIL ? MAX(MIN(usual, port->function->nic.port_count), 1) : 1;
}

/* A link that is up may still carry nothing. */
static void judge_active_port(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;
	struct finding *finding;

	if ((unreadable(nic->vf_state) &&
	     note_if_unread(judge, function, nic->vf_state.is, "its VF's state")) ||
	    (unreadable(nic->aggregated) &&
	     note_if_unread(judge, function, nic->aggregated.is, "its state in its bond")))
		return;
	if (known(nic->vf_state) && !state_is_active(nic->vf_state)) {
		finding = note(judge, STATUS_FAIL, function, "has a link, and its VF %s is down",
			       nic->vf_netdev.value);
		contrast(finding, str_format("VF down"), str_format("active"));
		finding->is_hardware = false;
		advise(finding, "Bring the VF's representor up, or in legacy mode set the VF's "
				"`state auto` with `ip link`. The cable is fine.");
	} else if (is_false(nic->aggregated)) {
		/* Links to two switches that are no pair are left out by design. */
		finding =
			note(judge, STATUS_WARN, function,
			     "has a link, and LACP leaves it out of the bond %s", nic->bond.value);
		contrast(finding, str_format("not aggregated"), str_format("aggregated"));
		advise(finding, "Check that its cable goes to the right switch port, and that this "
				"is in the same port channel as the other member's.");
	} else {
		note(judge, STATUS_PASS, function, "is active");
	}
}

/* An interface comes back from a container without its addresses, and down. */
static bool awaits_a_container(const struct layout *layout, const struct fabric_port *port)
{
	const struct function *function = port->function;

	return layout->policy->addresses == ADDRESSES_CONTAINER && port->role == ROLE_RAIL &&
	       function->nic.link_type.value == LINK_ETHERNET && is_false(function->nic.admin_up) &&
	       !function->vfs.value && !known(function->nic.bond) && !port_is_uplink(layout, port);
}

/* Where the policy counts one port a card, the first is taken, though the other may be cabled. */
static bool has_spare_sibling(const struct layout *layout, const struct fabric_port *port)
{
	for_each_nic(other, layout)
		if (other->role == ROLE_OTHER && !other->serves_rail &&
		    !is_true(other->function->vf) &&
		    address_card(other->function->address) == address_card(port->function->address))
			return true;
	return false;
}

static void advise_on_role(const struct layout *layout, const struct fabric_port *port,
			   struct finding *finding)
{
	if (port->role != ROLE_RAIL)
		return;
	if (layout->rail_count > layout->gpu_count)
		advise(finding,
		       "If it is not a rail, %sgive it the role \"unused\" under `ports`, and set "
		       "`rails.count` to the number of rails that are left.",
		       known(port->function->nic.bond) ? "take it out of its bond, " : "");
	else if (has_spare_sibling(layout, port))
		advise(finding, "If the card's other port is the rail, give this one the role "
				"\"unused\" under `ports`.");
}

static void judge_port_state(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	const struct nic *nic = &function->nic;
	size_t active = port_active_count(port), wanted = wanted_active_count(judge->layout, port);
	const struct port *furthest = NULL;
	struct finding *finding;

	if (active >= wanted) {
		judge_active_port(judge, function);
		return;
	}
	if (awaits_a_container(judge->layout, port)) {
		note_skip(judge, WHY_NOT_IN_SOURCE, function,
			  "is not judged: its interface is down until a container takes it");
		return;
	}
	for_each_entry(each, nic->ports, nic->port_count) {
		if (note_if_unread(judge, function, each->state.is, "its port state"))
			return;
		if (!furthest || each->state.value > furthest->state.value)
			furthest = each;
	}
	if (!furthest && note_if_unread(judge, function, nic->carrier.is, "its port state"))
		return;
	if (active) {
		finding = note(judge, STATUS_FAIL, function,
			       "has %zu active port%s, and the other rails have %zu", active,
			       plural(active), wanted);
		contrast(finding, str_format("%zu active", active),
			 str_format("%zu active", wanted));
		advise(finding, "Check the cable and the switch port of each plane; `rdma link` "
				"shows which is down.");
		return;
	}
	if (furthest && nic->link_type.value == LINK_INFINIBAND)
		finding = note_infiniband_down(judge, function, furthest);
	else
		finding = note_ethernet_down(judge, function);
	finding->wanted = str_format("active");
	advise_on_role(judge->layout, port, finding);
}

const struct check check_port_state = {
	.id = CHECK_port_state,
	.judge_port = judge_port_state,
	.scope = SCOPE_TYPED,
	.can_fail = true,
	.follows_apply = true,
	.is_hardware = true,
	.settles = true,
	.step = IN_STEP(STEP_PORTS),
	.stops_traffic = true,
	.finds = "Fails if a port is not active, or if its bond or the virtual function (VF) that "
		 "holds its address is down. Fails if a card with several planes has fewer active "
		 "ports than the other rails. Warns if LACP leaves a port out of its bond.",
	.reads = "`state` and `phys_state` of each port. For Ethernet, also the interface's flags "
		 "and the driver's reason for a lost link. In switchdev mode, the carrier of the "
		 "uplink.",
	.matters = "NCCL leaves out a port that is not active, and does not say so.",
	.mend = "Follow the finding, which says whether the subnet manager is missing, nothing "
		"answers on the cable, or the port is disabled. If a port is down on purpose, "
		"give it the role \"unused\" under `ports`.",
};

/* A rail with a rate of its own in the policy says nothing of the others. */
static struct number comparable_rate(const struct layout *layout, const struct fabric_port *port)
{
	return port_wanted_rate(layout, port) == UNSET ? port_rate(layout->node, port)
						       : (struct number){ 0 };
}

static void judge_port_rate(struct judge *judge, const struct fabric_port *port)
{
	const struct layout *layout = judge->layout;
	const struct function *function = port->function;
	struct number rate = port_rate(layout->node, port);
	int demanded = port_wanted_rate(layout, port);
	int64_t wanted = demanded * INT64_C(1000), fastest = 0;
	struct finding *finding;

	if ((function->nic.port_count || known(function->nic.carrier)) &&
	    port_active_count(port) < wanted_active_count(layout, port))
		return;
	if (demanded == UNSET && port_carries_rail_traffic(port)) {
		wanted = usual_among_rails(layout, SCOPE_RAIL, comparable_rate).value;
		/* Most being slow is no proof that they are right. */
		for_each_rail(rail, layout)
			if (rate.value >= wanted && port_is_within(layout, rail, SCOPE_RAIL))
				fastest = MAX(fastest, comparable_rate(layout, rail).value);
		wanted = MAX(wanted, fastest);
	}
	if (absent(rate)) {
		note_skip(judge, WHY_NOT_IN_SOURCE, function,
			  "is not judged: this kernel misprints the speeds of XDR cards");
	} else if (note_if_unread(judge, function, rate.is, "its rate")) {
		return;
	} else if (rate.value < wanted) {
		const char *measure =
			demanded == UNSET ? "the other rails run at" : "the policy wants";

		if (fastest)
			measure = "another rail runs at";
		finding = note(judge, fastest ? STATUS_WARN : STATUS_FAIL, function,
			       "runs at %s, and %s %s", rate_text(rate.value).s, measure,
			       rate_text(wanted).s);
		contrast(finding, rate_text(rate.value), rate_text(wanted));
		advise(finding, "Check that the cable is rated for that speed and fully seated, "
				"and the switch port's speed and split.");
		if (demanded != UNSET &&
		    (known(function->nic.bond) || port_is_uplink(layout, port)))
			advise(finding, "The policy's rate is that of one plane or bond member.");
	} else {
		note(judge, STATUS_PASS, function, "runs at %s", rate_text(rate.value).s);
	}
}

const struct check check_port_rate = {
	.id = CHECK_port_rate,
	.judge_port = judge_port_rate,
	.scope = SCOPE_TYPED,
	.can_fail = true,
	.follows_apply = true,
	.is_hardware = true,
	.settles = true,
	.step = IN_STEP(STEP_PORTS),
	.stops_traffic = true,
	.finds = "Fails if a port is slower than `rails.rate`. Without that key, fails if it is "
		 "slower than most other rails, and warns if most rails are slower than the "
		 "fastest one.",
	.reads = "`rate` of each active port, and for Ethernet the interface's `speed`. XDR ports "
		 "are skipped on kernels before 6.7, which show their rate wrongly.",
	.matters = "One rail at half its rate halves the speed of every collective operation that "
		   "uses it.",
	.mend = "Check that the cable is rated for that speed and fully seated. Then check the "
		"speed and the split of the switch port.",
};
