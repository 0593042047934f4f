// SPDX-License-Identifier: GPL-2.0-or-later
/* roce.gid: whether the function that carries a rail's traffic has an address of its own. */
#include "policy/findings/check.h"
#include "policy/roles/senders.h"

#define CONTAINER_ADVICE \
	"If containers bring the addresses, say `rails = { addresses = \"container\"; };`."

static struct number has_vfs(const struct layout *layout, const struct fabric_port *port)
{
	return number_of(port_vfs(layout, port).usable > 0);
}

static struct number has_own_gid(const struct layout *layout, const struct fabric_port *port)
{
	struct number index = port->function->nic.gid_index;

	return unseen(index) ? index : number_of(known(index));
}

static struct number is_bonded(const struct layout *layout, const struct fabric_port *port)
{
	return number_of(known(port->function->nic.bond));
}

static bool holds_for_most(const struct layout *layout, port_reading *read)
{
	return usual_among_rails(layout, SCOPE_ETHERNET_RAIL, read).value;
}

static bool some_rail_can_send(const struct layout *layout)
{
	for_each_rail(rail, layout)
		if (rail->function->nic.vfs_usable.value || known(rail->function->nic.gid_index))
			return true;
	return false;
}

/* Where no rail has any, they may yet be made, or made for each job. */
static void note_no_vf(struct judge *judge, const struct function *function)
{
	struct finding *finding =
		note(judge, some_rail_can_send(judge->layout) ? STATUS_FAIL : STATUS_WARN, function,
		     "has no VF or subfunction with an RDMA device, and %s",
		     is_true(function->nic.switchdev) ? "in switchdev mode only those carry RoCE"
						      : "the other rails send through theirs");

	contrast(finding, str_format("none"), str_format("a VF with an RDMA device"));
	advise(finding, "Create its VFs (`sriov_numvfs`, or the SR-IOV operator), bind them to "
			"their driver, and check that RoCE is on for them.");
}

static void note_no_address(struct judge *judge, const struct fabric_port *port, enum status status)
{
	const struct layout *layout = judge->layout;
	const struct nic *nic = &port->function->nic;
	bool on_vfs = port_vfs(layout, port).usable;
	struct finding *finding = note(judge, status, port->function,
				       "has no routable RoCE v2 GID%s", on_vfs ? " on any VF" : "");

	if (on_vfs && !is_true(nic->switchdev))
		text_append(finding->message, sizeof(finding->message), ", nor of its own");
	contrast(finding, str_format("none"), str_format("a routable RoCE v2 GID"));
	if (is_true(nic->switchdev))
		advise(finding, "Bring a VF's interface up, and give it an IP address. The uplink "
				"has no GIDs in switchdev mode.");
	else if (known(nic->bond))
		advise(finding, "Give its bond %s an IP address.", nic->bond.value);
	else if (holds_for_most(layout, is_bonded))
		advise(finding, "The other rails are in bonds, and this one is in none: put it "
				"into its bond, or give the interface an IP address.");
	else
		advise(finding, "Give the interface an IP address. If it has one, check that RoCE "
				"is on (`devlink dev param show`, enable_roce).");
	if (judge->policy->addresses == UNSET && (on_vfs || !holds_for_most(layout, has_own_gid)))
		advise(finding, CONTAINER_ADVICE);
}

static bool lacks_vfs(const struct layout *layout, const struct fabric_port *port)
{
	if (port_vfs(layout, port).usable)
		return false;
	return port_is_uplink(layout, port) ||
	       (!holds_for_most(layout, has_own_gid) && holds_for_most(layout, has_vfs));
}

static void judge_without_address(struct judge *judge, const struct fabric_port *port)
{
	const struct layout *layout = judge->layout;
	const struct function *function = port->function;
	const struct function *active = port_stands_by_for(layout, port);
	struct port_vfs vfs = port_vfs(layout, port);
	bool uplink = port_is_uplink(layout, port);
	int addresses = rails_addressed_by(layout);

	if (active)
		note_skip(judge, WHY_NOT_APPLICABLE, function,
			  "stands by in the bond %s, whose GIDs are on %s",
			  function->nic.bond.value, device_label(layout, active).s);
	else if (vfs.stranded && !vfs.usable)
		note_skip(judge, WHY_TOLD_ELSEWHERE, function,
			  "is not judged: its VF has not been given back");
	else if (lacks_vfs(layout, port))
		note_no_vf(judge, function);
	else if (vfs.lent && (uplink || !holds_for_most(layout, has_own_gid)))
		note_skip(judge, WHY_NOT_IN_SOURCE, function,
			  "is not judged: its traffic runs on VFs that are lent out");
	else if (addresses == ADDRESSES_CONTAINER)
		note_skip(judge, WHY_NOT_IN_SOURCE, function,
			  "is not judged: it gets its address in a container");
	/* Slurm's jobs run on the host, and would use such a function itself. */
	else if (addresses == UNSET && (uplink || !is_true(judge->node->host.slurmd_running)))
		note_no_address(judge, port, STATUS_WARN);
	else
		note_no_address(judge, port, STATUS_FAIL);
}

static void note_link_local(struct judge *judge, const struct fabric_port *port)
{
	const struct nic *nic = &port_sender(judge->layout, port)->nic;
	bool alone = rail_was_given_no_address(judge->layout, port);
	struct finding *finding;

	if (rails_addressed_by(judge->layout) == ADDRESSES_CONTAINER) {
		judge_without_address(judge, port);
		return;
	}
	/* Two nodes that are cabled to each other can do with such addresses on all rails. */
	finding =
		note(judge, alone ? STATUS_FAIL : STATUS_WARN, port->function,
		     "has the link-local address %s as its %s RoCE v2 GID, which no router passes",
		     nic->gid_address.value, alone ? "only" : "first");
	contrast(finding, str_format("%s", nic->gid_address.value),
		 str_format("a routable address"));
	advise(finding,
	       "An interface takes such an address when DHCP gives it none. Give it its "
	       "proper address, and remove this one, as NCCL takes the first that it finds.");
}

/* Another rail that has the address, or NULL. VRFs keep equal addresses apart. */
static const struct fabric_port *twin_of(const struct layout *layout,
					 const struct fabric_port *port, const char *address)
{
	const struct nic *nic = &port_sender(layout, port)->nic;
	struct ip entry;

	for_each_rail(rail, layout) {
		const struct nic *other = &port_sender(layout, rail)->nic;

		if ((text_equal(other->gid_address.value, address) ||
		     ip_list_find(other->addresses.value, address, &entry)) &&
		    text_equal(other->gid_vrf.value, nic->gid_vrf.value) &&
		    !rails_send_as_one(layout, port, rail))
			return rail;
	}
	return NULL;
}

static void note_shared(struct judge *judge, enum status status, const struct fabric_port *port,
			const char *address, const char *twin)
{
	struct finding *finding = note(judge, status, port->function,
				       "has the address %s, and so has %s", address, twin);

	contrast(finding, str_format("%s", address), str_format("an address of its own"));
	advise(finding, "Give each interface an address of its own in the network configuration: "
			"peers cannot tell the two apart.");
}

/* Only a failure if jobs use that address, and the other interface is a rail. */
static bool note_if_shared(struct judge *judge, const struct fabric_port *port)
{
	const struct layout *layout = judge->layout;
	const struct nic *nic = &port_sender(layout, port)->nic;
	const char *own = nic->gid_address.value, *rest = nic->addresses.value;
	const struct fabric_port *twin = *own ? twin_of(layout, port, own) : NULL;
	struct ip address;

	if (twin) {
		note_shared(judge, STATUS_FAIL, port, own, device_name(layout, twin->function).s);
		return true;
	}
	while (ip_next(&rest, &address)) {
		twin = twin_of(layout, port, ip_bare_text(&address).s);
		if (twin) {
			note_shared(judge, STATUS_WARN, port, ip_bare_text(&address).s,
				    device_name(layout, twin->function).s);
			return true;
		}
	}
	if (!known(nic->address_also_on) || known(nic->gid_vrf))
		return false;
	note_shared(judge, STATUS_WARN, port, own, nic->address_also_on.value);
	return true;
}

static bool note_if_address_is_unfit(struct judge *judge, const struct fabric_port *port)
{
	struct text address = port_sender(judge->layout, port)->nic.gid_address;

	/* A report from before addresses were read is judged by its GID index alone. */
	if (unreadable(address))
		return note_if_unread(judge, port->function, address.is, "its GID's address");
	if (!rail_is_link_local(judge->layout, port))
		return note_if_shared(judge, port);
	note_link_local(judge, port);
	return true;
}

static void judge_roce_gid(struct judge *judge, const struct fabric_port *port)
{
	const struct layout *layout = judge->layout;
	const struct function *function = port->function, *vf = port_vfs(layout, port).addressed;
	struct number index = port_gid_index(layout, port);
	struct number usual = usual_among_rails(layout, SCOPE_ETHERNET_RAIL, port_gid_index);
	struct str where =
		vf ? str_format(" on its VF %s", vf->nic.vf_rdma.value) : (struct str){ "" };
	struct finding *finding;

	if (port_is_down(port) || note_if_lent(judge, function, "its addresses") ||
	    note_if_unread(judge, function, index.is, "its GID table"))
		return;
	if (absent(index)) {
		judge_without_address(judge, port);
	} else if (note_if_address_is_unfit(judge, port)) {
		return;
	} else if (index.value != usual.value) {
		finding = note(
			judge, STATUS_WARN, function,
			"has its RoCE v2 GID at index %d%s, and the other rails have theirs at %d",
			(int)index.value, where.s, (int)usual.value);
		contrast(finding, str_format("%d", (int)index.value),
			 str_format("%d", (int)usual.value));
		advise(finding,
		       "Leave NCCL_IB_GID_INDEX unset: from 2.21 on NCCL finds the index itself.");
	} else {
		note(judge, STATUS_PASS, function, "has a RoCE v2 GID at index %d%s",
		     (int)index.value, where.s);
	}
}

const struct check check_roce_gid = {
	.id = CHECK_roce_gid,
	.judge_port = judge_roce_gid,
	.scope = SCOPE_ETHERNET_RAIL,
	.can_fail = true,
	.follows_apply = true,
	.settles = true,
	.step = IN_STEP(STEP_PORTS),
	.stops_traffic = true,
	.finds = "Fails if an Ethernet rail has no routable RoCE v2 GID, which is the RDMA "
		 "address that comes from its IP address. A GID on one of its virtual functions "
		 "(VFs) will do, and none is needed if containers bring the addresses. Also fails "
		 "if a rail lacks the VFs that its traffic needs, if two rails have the same "
		 "address, or if one has only a link-local address while most have proper ones. "
		 "Warns of any other shared or link-local address, and if the GID's index differs "
		 "between rails.",
	.reads = "The GID table of each active Ethernet rail, and the addresses of the "
		 "interfaces. If a rail has no GID, the tables of its VFs and subfunctions.",
	.matters = "Without such a GID, NCCL takes the one at index 0, which routers do not pass, "
		   "and does not say so.",
	.mend = "Give each interface an IP address of its own, or set `rails.addresses`. "
		"Leave NCCL_IB_GID_INDEX unset.",
};
