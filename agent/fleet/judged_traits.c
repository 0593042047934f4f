// SPDX-License-Identifier: GPL-2.0-or-later
/* The traits that a node's own checks judge too, so that a majority can be known to be wrong. */
#include "agent/fleet/member.h"

/* The check that says whether a fact's value is right, where there is one. */
static const struct {
	const char *fact;
	enum check_id check;
} judged_facts[] = {
	{ .fact = "gpus", .check = CHECK_gpu_count },
	{ .fact = "gpu_driver", .check = CHECK_gpu_driver },
	{ .fact = "rails", .check = CHECK_nic_count },
	{ .fact = "firmware", .check = CHECK_nic_firmware },
	{ .fact = "link_type", .check = CHECK_port_link_type },
	{ .fact = "rate", .check = CHECK_port_rate },
	{ .fact = "mtu", .check = CHECK_port_mtu },
	{ .fact = "rdma_mtu", .check = CHECK_port_mtu },
	{ .fact = "pcie_link", .check = CHECK_pcie_link },
	{ .fact = "acs", .check = CHECK_pcie_acs },
	{ .fact = "dcbx", .check = CHECK_roce_qos },
	{ .fact = "dscp_map", .check = CHECK_roce_qos },
	{ .fact = "ets", .check = CHECK_roce_qos },
	{ .fact = "pfc", .check = CHECK_roce_qos },
	{ .fact = "ecn", .check = CHECK_roce_ecn },
	{ .fact = "cnp_dscp", .check = CHECK_roce_ecn },
	{ .fact = "cnp_priority", .check = CHECK_roce_ecn },
	{ .fact = "rdma_cm_tos", .check = CHECK_roce_tos },
	{ .fact = "traffic_class", .check = CHECK_roce_tos },
	{ .fact = "nccl_tc", .check = CHECK_roce_tos },
	{ .fact = "pcie_payload", .check = CHECK_pcie_tuning },
	{ .fact = "pcie_read_request", .check = CHECK_pcie_tuning },
	{ .fact = "relaxed_ordering", .check = CHECK_pcie_tuning },
};

bool trait_is_faulted(const struct member *member, const struct trait *trait)
{
	if (trait->rail != UNSET && member->rails[trait->rail].status < STATUS_WARN)
		return false;
	for_each_row(row, judged_facts)
		if (text_equal(row->fact, trait->fact))
			return member_has_fault(member, check_names[row->check]);
	return false;
}
