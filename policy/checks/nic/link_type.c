// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether a port runs InfiniBand or Ethernet as it should, now and after the next boot. */
#include "policy/findings/check.h"

static const char *const link_type_titles[] = { "no link type", "InfiniBand", "Ethernet" };

static void advise_on_link_type(const struct judge *judge, const struct fabric_port *port,
				struct finding *finding)
{
	const struct nic *nic = &port->function->nic;
	enum reboot reboot = port_reboot(judge->layout, port);

	finding->awaits_reboot = reboot != REBOOT_NONE && !is_true(nic->pending_since_earlier_boot);
	if (reboot != REBOOT_NONE && !finding->awaits_reboot)
		advise(finding,
		       "The firmware was set before this boot, and the reboot did not activate it. "
		       "Power-cycle the node, or reset the card with mstfwreset.");
	else if (reboot != REBOOT_NONE)
		advise(finding, "The firmware is set. %s the node to activate it.",
		       reboot == REBOOT_WARM ? "Reboot" : "Power-cycle");
	else if (absent(nic->next_link_type))
		advise(finding,
		       "This card's link type is fixed, or read-only from this host. Set it "
		       "from the DPU or the BMC, fit a card of the right kind, or correct "
		       "the policy.");
	else if (is_true(nic->link_type_read_only))
		advise(finding, "The link type is read-only from this host. Set it from the DPU or "
				"the BMC.");
	else if (port_wanted_link_type(judge->layout, port) == UNSET)
		advise(finding,
		       "Set `rails.link_type` in the policy, run `railhead apply` and reboot.");
	else if (judge->layout->fabric_tie)
		advise(finding, "Each card has one InfiniBand port and one Ethernet port. Set "
				"`rails.count` to say whether both are rails. If they are, "
				"`railhead apply` switches this one.");
	else
		advise(finding, "`railhead apply` sets the firmware, or says why it will not; a "
				"reboot activates it.");
}

/* With no majority no port is the wrong one, so the split gets one finding. */
static bool is_first_of_even_split(const struct layout *layout, const struct fabric_port *port)
{
	bool split = false;

	for_each_rail(rail, layout) {
		if (address_function(rail->function->address) !=
			    address_function(port->function->address) ||
		    port_wanted_link_type(layout, rail) != UNSET)
			continue;
		if (rail < port)
			return false;
		split |= known(rail->function->nic.link_type) &&
			 rail->function->nic.link_type.value != port->function->nic.link_type.value;
	}
	return split && port->role == ROLE_RAIL;
}

static void judge_port_link_type(struct judge *judge, const struct fabric_port *port)
{
	static const char *const needs[] = { "", "; it needs a reboot",
					     "; it needs a power cycle" };
	const struct function *function = port->function;
	struct number found = function->nic.link_type;
	struct number next = nic_next_boot_type(&function->nic);
	int expected = port_expected_link_type(judge->layout, port);
	struct finding *finding;

	if (note_if_unread(judge, function, found.is, "its link type"))
		return;
	if (absent(found)) {
		note_skip(judge, WHY_NOT_APPLICABLE, function,
			  "is not judged: it is neither InfiniBand nor RoCE");
	} else if (expected != UNSET && found.value != expected) {
		finding = note(judge, STATUS_FAIL, function, "runs %s, and %s %s%s",
			       link_type_titles[found.value],
			       port_wanted_link_type(judge->layout, port) == UNSET
				       ? "the other rails run"
				       : "the policy wants",
			       link_type_titles[expected], needs[port_reboot(judge->layout, port)]);
		contrast(finding, str_format("%s", link_type_names[found.value]),
			 str_format("%s", link_type_names[expected]));
		advise_on_link_type(judge, port, finding);
	} else if (known(next) && next.value != found.value) {
		finding = note(judge, STATUS_WARN, function,
			       "runs %s, and will run %s after the next boot",
			       link_type_titles[found.value], link_type_titles[next.value]);
		contrast(finding, str_format("%s at the next boot", link_type_names[next.value]),
			 str_format("%s", link_type_names[found.value]));
		advise(finding, "`railhead revert`, or `railhead apply` with `rails.link_type` "
				"set, puts the firmware back.");
	} else if (expected == UNSET && is_first_of_even_split(judge->layout, port)) {
		advise(note(judge, STATUS_WARN, NULL,
			    "half of the rails run InfiniBand and half Ethernet"),
		       "Set `rails.link_type` to the right one, or give each port its `link_type` "
		       "under `ports`.");
	} else {
		note(judge, STATUS_PASS, function, "runs %s", link_type_titles[found.value]);
	}
}

const struct check check_port_link_type = {
	.id = CHECK_port_link_type,
	.judge_port = judge_port_link_type,
	.scope = SCOPE_DRIVEN,
	.can_fail = true,
	.follows_apply = true,
	.step = IN_STEP(STEP_PORTS),
	.stops_traffic = true,
	.finds = "Fails if a port runs InfiniBand where the policy wants Ethernet, or the "
		 "reverse. If the policy gives no link type, the port must match the other rails. "
		 "Later checks then skip that port.",
	.reads = "`link_layer` of the RDMA device, or else the PCI class. Also railhead's record "
		 "of changes that wait for a reboot.",
	.matters = "A port of the wrong type looks just like one with a dead cable.",
	.mend = "Set `rails.link_type`, run `railhead apply` and reboot.",
};
