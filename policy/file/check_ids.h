/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Every check, in the order in which they run. Of two equally bad findings the earlier gives the
 * verdict its reason. Policies and reports hold the names: add freely, rename none.
 */
#pragma once

#include "probes/base/error.h"

/* clang-format off */
#define NODE_CHECKS(CHECK) \
	CHECK(gpu_count, "gpu.count") \
	CHECK(gpu_alive, "gpu.alive") \
	CHECK(gpu_driver, "gpu.driver") \
	CHECK(gpu_health, "gpu.health") \
	CHECK(gpu_xid, "gpu.xid") \
	CHECK(nic_count, "nic.count") \
	CHECK(nic_health, "nic.health") \
	CHECK(nic_driver, "nic.driver") \
	CHECK(nic_firmware, "nic.firmware") \
	CHECK(nic_model, "nic.model") \
	CHECK(nic_nvconfig, "nic.nvconfig") \
	CHECK(pcie_link, "pcie.link") \
	CHECK(pcie_capability, "pcie.capability") \
	CHECK(pcie_affinity, "pcie.affinity") \
	CHECK(pcie_acs, "pcie.acs") \
	CHECK(pcie_iommu, "pcie.iommu") \
	CHECK(pcie_errors, "pcie.errors") \
	CHECK(pcie_tuning, "pcie.tuning") \
	CHECK(port_link_type, "port.link_type") \
	CHECK(port_state, "port.state") \
	CHECK(port_rate, "port.rate") \
	CHECK(port_mtu, "port.mtu") \
	CHECK(port_errors, "port.errors") \
	CHECK(port_ber, "port.ber") \
	CHECK(port_module, "port.module") \
	CHECK(ib_sm, "ib.sm") \
	CHECK(ib_pkey, "ib.pkey") \
	CHECK(ib_sharp, "ib.sharp") \
	CHECK(roce_gid, "roce.gid") \
	CHECK(roce_route, "roce.route") \
	CHECK(roce_qos, "roce.qos") \
	CHECK(roce_ecn, "roce.ecn") \
	CHECK(roce_tos, "roce.tos") \
	CHECK(roce_arp, "roce.arp") \
	CHECK(roce_loss, "roce.loss") \
	CHECK(roce_switch, "roce.switch") \
	CHECK(gdr_path, "gdr.path") \
	CHECK(gdr_data_direct, "gdr.data_direct") \
	CHECK(host_verbs, "host.verbs") \
	CHECK(host_memlock, "host.memlock") \
	CHECK(host_fabric_manager, "host.fabric_manager") \
	CHECK(host_nccl, "host.nccl") \
	CHECK(gpu_nvlink, "gpu.nvlink") \
	CHECK(gpu_fabric, "gpu.fabric") \
	CHECK(host_probe, "host.probe") \
	CHECK(host_policy, "host.policy") \
	CHECK(accept_bandwidth, "accept.bandwidth") \
	CHECK(accept_latency, "accept.latency") \
	CHECK(accept_errors, "accept.errors")

#define IMAGE_CHECKS(CHECK) \
	CHECK(image_modules, "image.modules") \
	CHECK(image_peermem, "image.peermem") \
	CHECK(image_firmware, "image.firmware") \
	CHECK(image_fabric_manager, "image.fabric_manager") \
	CHECK(image_nouveau, "image.nouveau") \
	CHECK(image_verbs, "image.verbs") \
	CHECK(image_memlock, "image.memlock") \
	CHECK(image_cmdline, "image.cmdline") \
	CHECK(image_tools, "image.tools") \
	CHECK(image_agent, "image.agent")

#define CHECK_ID(symbol, name) CHECK_##symbol,
enum check_id {
	NODE_CHECKS(CHECK_ID)
	IMAGE_CHECKS(CHECK_ID)
	CHECK_COUNT,
	FIRST_IMAGE_CHECK = CHECK_image_modules
};
/* clang-format on */

extern const char *const check_names[CHECK_COUNT];

struct check_set {
	bool has[CHECK_COUNT];
};

extern const struct check_set all_checks;

/* For a name that a user gave: its id, or -ENOENT with the nearest name in `err`. */
int check_find(const char *name, struct error *err);
