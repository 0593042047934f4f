// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/roles/senders.h"

#include "probes/facts/nccl.h"

bool rail_address(const struct layout *layout, const struct fabric_port *rail,
		  struct ip *ret_address)
{
	const struct nic *nic = &port_sender(layout, rail)->nic;

	return ip_list_find(nic->addresses.value, nic->gid_address.value, ret_address) ||
	       ip_parse(nic->gid_address.value, ret_address);
}

bool rail_is_link_local(const struct layout *layout, const struct fabric_port *rail)
{
	struct ip address;

	return rail_address(layout, rail, &address) && ip_is_link_local(&address);
}

static struct number was_given_an_address(const struct layout *layout,
					  const struct fabric_port *rail)
{
	const char *rest = port_sender(layout, rail)->nic.addresses.value;
	struct ip address;

	if (!rail_address(layout, rail, &address))
		return (struct number){ 0 };
	while (ip_is_link_local(&address))
		if (!ip_next(&rest, &address))
			return number_of(false);
	return number_of(true);
}

bool rail_was_given_no_address(const struct layout *layout, const struct fabric_port *rail)
{
	return rail_is_link_local(layout, rail) && !was_given_an_address(layout, rail).value &&
	       usual_among_rails(layout, SCOPE_ETHERNET_RAIL, was_given_an_address).value;
}

bool rails_send_as_one(const struct layout *layout, const struct fabric_port *a,
		       const struct fabric_port *b)
{
	const struct nic *one = &port_sender(layout, a)->nic, *other = &port_sender(layout, b)->nic;

	if (known(one->gid_netdev) && text_equal(one->gid_netdev.value, other->gid_netdev.value))
		return true;
	return one == other || nics_share_a_bond(&a->function->nic, &b->function->nic);
}

/* A source that does not hold the state is no reason to take a rail from a job. */
bool port_may_be_active(const struct port *port)
{
	return !known(port->state) || state_is_active(port->state);
}

static bool has_active_port(const struct nic *nic)
{
	for_each_entry(port, nic->ports, nic->port_count)
		if (port_may_be_active(port))
			return true;
	return !nic->port_count;
}

/* NCCL's list has no escapes, and a name that had to be cleaned is not the kernel's. */
static bool nccl_can_match(const struct nic *nic)
{
	struct sender sender = nic_sender(nic);
	const char *name = sender.rdma->value;

	return *name && !strpbrk(name, ",:") && strlen(name) < NCCL_NAME_SIZE &&
	       (!*sender.key || text_equal(name, sender.key));
}

static bool runs(const struct layout *layout, const struct fabric_port *rail, int type)
{
	return rail->function->nic.link_type.value == type &&
	       port_is_within(layout, rail, SCOPE_TYPED);
}

/* NCCL cannot connect InfiniBand to RoCE. Most rails' type wins, and InfiniBand a tie. */
static bool is_on_lesser_fabric(const struct layout *layout, const struct fabric_port *rail)
{
	int lead = 0;

	for_each_rail(other, layout)
		lead += runs(layout, other, LINK_ETHERNET) - runs(layout, other, LINK_INFINIBAND);
	return runs(layout, rail, lead > 0 ? LINK_INFINIBAND : LINK_ETHERNET);
}

const char *rail_obstacle(const struct layout *layout, const struct fabric_port *rail)
{
	const struct nic *nic = &port_rdma_owner(layout, rail)->nic;
	const struct nic *sender = &port_sender(layout, rail)->nic;

	if (function_is_lent(layout->node, rail->function))
		return "it is lent to another network namespace";
	if (!port_is_driven(layout, rail) || absent(nic->rdma))
		return "it has no working RDMA device";
	if (!known(nic->rdma))
		return "this source does not name its RDMA device";
	if (!port_is_within(layout, rail, SCOPE_TYPED))
		return "it does not run the rails' link type";
	if (is_on_lesser_fabric(layout, rail))
		return "the rails mix InfiniBand and Ethernet, and a job can use only one";
	if (!has_active_port(nic))
		return "its port is not active";
	if (is_true(nic->switchdev) && !known(sender->vf_rdma))
		return "none of its VFs has an address on the host";
	if (known(sender->vf_state) && !state_is_active(sender->vf_state))
		return "its VF is not active";
	if (is_true(nic->switchdev) && is_false(rail->function->nic.carrier))
		return "its port is not active";
	if (nic->link_type.value == LINK_ETHERNET && absent(nic_sender(sender).gid_index))
		return "it has no routable RoCE v2 GID";
	if (rail_was_given_no_address(layout, rail))
		return "it has only a link-local address";
	return nccl_can_match(sender) ? NULL : "its name cannot be written in NCCL_IB_HCA";
}
