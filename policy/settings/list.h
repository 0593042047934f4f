/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Every setting that the journal can hold, in the order in which a device's are written; `revert`
 * goes backwards. NAME stands for the rows setting_NAME and NAME_writer. Reports and journals hold
 * the names: add freely, rename none.
 */
#pragma once

/* clang-format off */
#define SETTINGS(SETTING) \
	SETTING(mlx5_ib) \
	SETTING(ib_uverbs) \
	SETTING(ib_umad) \
	SETTING(rdma_ucm) \
	SETTING(nvidia_peermem) \
	SETTING(mtu) \
	SETTING(arp_ignore) \
	SETTING(arp_announce) \
	SETTING(rp_filter) \
	SETTING(acs) \
	SETTING(dcbx) \
	SETTING(dscp_map) \
	SETTING(ets) \
	SETTING(max_rate) \
	SETTING(buffers) \
	SETTING(pause) /* before PFC, which turns it off unseen */ \
	SETTING(pfc) \
	SETTING(ecn) \
	SETTING(cnp_dscp) \
	SETTING(cnp_priority) \
	SETTING(rdma_cm_tos) \
	SETTING(traffic_class) \
	SETTING(nccl_tc)
/* clang-format on */
