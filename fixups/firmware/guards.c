// SPDX-License-Identifier: GPL-2.0-or-later
#include "fixups/firmware/guards.h"

#include "fixups/plan/protection.h"
#include "policy/roles/halves.h"
#include "probes/facts/models.h"

static bool may_be_nvswitch_chip(const struct layout *layout, const struct fabric_port *port)
{
	if (has_own_entry(port) && !(layout->platform->traits & PLATFORM_MANAGEMENT_NICS))
		return false;
	for_each_nic(sibling, layout) {
		struct number mark = sibling->function->nic.nvswitch_management;

		if (address_card(sibling->function->address) ==
			    address_card(port->function->address) &&
		    !known(mark) && !absent(mark))
			return true;
	}
	return false;
}

static const char *doubt_about_count(int rails, int expected)
{
	if (rails < expected)
		return "a rail is missing";
	if (rails > expected)
		return "there is a spare rail";
	return NULL;
}

/* At boot no route exists yet, so the roles are all that keeps a wrong card from being switched. */
static const char *doubt_about_roles(const struct layout *layout, const struct fabric_port *port)
{
	int expected = layout->policy->rail_count;

	if (policy_vouches_for(port))
		return NULL;
	/* Were the fabric's card to vanish, the front end's would be the best one left. */
	if (!layout->gpu_count)
		return "on a node without GPUs nothing tells the rail from the front end";
	if (layout->model_tie)
		return "two NIC models tie for being the rails";
	if (layout->fabric_tie)
		return "the cards have a port on each fabric, and no `rails.count` says whether "
		       "both are rails";
	if (layout->guessed)
		return "there is a spare card or port that could be a rail";
	if (layout_missing_gpus(layout))
		return "a GPU is missing";
	if (expected != UNSET)
		return doubt_about_count((int)layout->rail_count, expected);
	for_each_gpu(gpu, layout)
		if (gpu->rails != layout->usual_rails)
			return doubt_about_count((int)gpu->rails, (int)layout->usual_rails);
	return NULL;
}

/* Each run would undo the one before it. */
static bool other_half_wants_another(const struct layout *layout, const struct fabric_port *port)
{
	for_each_nic(other, layout) {
		int wanted = port_wanted_link_type(layout, other);

		if (wanted != UNSET && wanted != port_wanted_link_type(layout, port) &&
		    address_function(other->function->address) ==
			    address_function(port->function->address) &&
		    on_one_card(layout->node, other->function, port->function))
			return true;
	}
	return false;
}

/* Which function lies on which of several ports is not known for sure, so all must agree. */
static bool shared_port_is_disputed(const struct layout *layout, const struct fabric_port *port)
{
	bool shared = false, disputed = false;

	for_each_nic(other, layout) {
		int wanted = port_wanted_link_type(layout, other);

		if (address_card(other->function->address) != address_card(port->function->address))
			continue;
		shared |= known(other->function->nic.firmware_port);
		disputed |= wanted != port_wanted_link_type(layout, port) &&
			    (wanted != UNSET || other->role != ROLE_UNUSED);
	}
	return shared && disputed;
}

bool guard_allows_query(const struct layout *layout, const struct fabric_port *port)
{
	return port->role != ROLE_NVSWITCH && !layout->guest &&
	       !may_be_nvswitch_chip(layout, port) &&
	       port->function->vendor.value == VENDOR_MELLANOX &&
	       function_takes_commands(port->function);
}

void guard_link_type(const struct layout *layout, const struct fabric_port *port,
		     struct change *change)
{
	const struct nic *nic = &port->function->nic;
	const char *doubt = doubt_about_roles(layout, port);

	if (layout->guest)
		change_end(change, RESULT_REFUSED,
			   "in a guest the firmware is the host's; set the link type there");
	else if (absent(nic->next_link_type))
		change_end(
			change, RESULT_REFUSED,
			"mstconfig offers no link type for this card. If the link type is fixed, "
			"fit a card of the right kind, or correct the policy. If it is only "
			"read-only from this host, as on a BlueField, set it from the DPU or the "
			"BMC");
	else if (is_true(nic->link_type_read_only))
		change_end(change, RESULT_REFUSED, READ_ONLY_ADVICE);
	else if (port->function->vendor.value != VENDOR_MELLANOX)
		change_end(change, RESULT_REFUSED,
			   "this card's link type is fixed; fit a card of the right kind, or "
			   "correct the policy");
	else if (may_be_nvswitch_chip(layout, port))
		change_end(change, RESULT_REFUSED,
			   "the roles are in doubt: the card's VPD was not read, so it may be an "
			   "NVSwitch management chip; run as root on the node, or " OWN_ENTRY);
	else if (other_half_wants_another(layout, port))
		change_end(
			change, RESULT_REFUSED,
			"the policy gives the two halves of this port different link types; give "
			"both the same under `ports`");
	else if (shared_port_is_disputed(layout, port))
		change_end(change, RESULT_REFUSED,
			   "this card's functions share a port, and so a link type; give all of "
			   "them the same under `ports`");
	else if (doubt)
		change_end(change, RESULT_REFUSED,
			   "the roles are in doubt: %s; fix that, name the roles under `ports`, "
			   "or " OWN_ENTRY,
			   doubt);
	else if (!known(nic->next_link_type) && is_true(layout->node->host.lockdown))
		change_end(change, RESULT_REFUSED,
			   "kernel lockdown keeps mstconfig from the card; set the link type from "
			   "the BMC or the UEFI menu, or boot once without Secure Boot");
	else if (unreadable(nic->next_link_type))
		change_end(change, RESULT_REFUSED, "%s", nic->firmware_error.value);
}
