// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether a rail can carry full-sized RDMA packets. */
#include "policy/findings/check.h"

static bool vf_limits_mtu(const struct nic *nic)
{
	return known(nic->vf_mtu) && nic->vf_mtu.value < nic->mtu.value;
}

static struct number rdma_mtu_of(const struct nic *nic)
{
	int64_t mtu = RDMA_MTU;

	if (nic->link_type.value != LINK_ETHERNET || !known(nic->mtu))
		return nic->rdma_mtu;
	while (mtu > 256 && mtu + ROCE_OVERHEAD > nic->mtu.value)
		mtu /= 2;
	return number_of(known(nic->rdma_mtu) ? MIN(mtu, nic->rdma_mtu.value) : mtu);
}

static void advise_on_mtu(const struct policy *policy, const struct nic *nic,
			  struct finding *finding)
{
	/* A guard keeps `apply` from changing a member's MTU. */
	if (known(nic->bond))
		advise(finding, "Set it on its bond %s in the network configuration.",
		       nic->bond.value);
	else if (set_holds(policy->fix, FIX_MTU))
		advise(finding, "Set it in the network configuration, or run `railhead apply`.");
	else
		advise(finding, "Set it in the network configuration, or add \"mtu\" to `fix`.");
	advise(finding, "The switch must allow it too.");
}

static void judge_port_mtu(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	const struct nic *nic = &function->nic;
	bool ethernet = nic->link_type.value == LINK_ETHERNET;
	struct number rdma_mtu = rdma_mtu_of(nic);
	int wanted = judge->policy->mtu;
	struct finding *finding;

	if (ethernet && note_if_unread(judge, function, nic->mtu.is, "its MTU"))
		return;
	if (unreadable(nic->vf_mtu) &&
	    note_if_unread(judge, function, nic->vf_mtu.is, "its VF's MTU"))
		return;
	if (ethernet && nic->mtu.value < wanted) {
		finding = note(judge, STATUS_FAIL, function,
			       "has MTU %d on %s, and the policy wants %d", (int)nic->mtu.value,
			       nic->netdev.value, wanted);
		contrast(finding, str_format("%d", (int)nic->mtu.value), str_format("%d", wanted));
		advise_on_mtu(judge->policy, nic, finding);
	} else if (vf_limits_mtu(nic) && nic->vf_mtu.value < MAX(wanted, ROCE_FULL_MTU)) {
		int least = MAX(wanted, ROCE_FULL_MTU);

		finding = note(judge, nic->vf_mtu.value < wanted ? STATUS_FAIL : STATUS_WARN,
			       function, "has MTU %d on its VF %s, and needs %d",
			       (int)nic->vf_mtu.value, nic->vf_netdev.value, least);
		contrast(finding, str_format("%d", (int)nic->vf_mtu.value),
			 str_format("%d", least));
		advise(finding, "Raise it in the network configuration, on the VF and on its "
				"representor. `railhead apply` changes no VF.");
	} else if (note_if_unread(judge, function, rdma_mtu.is, "its RDMA MTU")) {
		return;
	} else if (rdma_mtu.value < RDMA_MTU) {
		finding = note(judge, STATUS_WARN, function, "has an RDMA MTU of %d, not %d",
			       (int)rdma_mtu.value, RDMA_MTU);
		contrast(finding, str_format("%d", (int)rdma_mtu.value),
			 str_format("%d", RDMA_MTU));
		if (ethernet)
			advise(finding,
			       "Raise the interface's MTU to at least %d, here and on the switch.",
			       ROCE_FULL_MTU);
		else
			advise(finding,
			       "Raise the MTU of the switch port, and the subnet manager's limit.");
	} else {
		note(judge, STATUS_PASS, function, "has an RDMA MTU of %d", (int)rdma_mtu.value);
	}
}

const struct check check_port_mtu = {
	.id = CHECK_port_mtu,
	.judge_port = judge_port_mtu,
	.scope = SCOPE_RAIL,
	.can_fail = true,
	.follows_apply = true,
	.finds = "Fails if the MTU of an Ethernet rail is below `rails.mtu`. Warns if the MTU "
		 "that RDMA uses is below 4096.",
	.reads = "The interface's `mtu`, and the active MTU from libibverbs.",
	.matters = "A wrong MTU passes small tests and breaks real jobs. RoCE needs an interface "
		   "MTU of 4192 to carry 4096 bytes.",
	.mend = "Set the MTU in the network configuration, or add \"mtu\" to `fix` in the policy "
		"and run `railhead apply`. Set it on the switch too.",
};
