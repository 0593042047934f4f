// SPDX-License-Identifier: GPL-2.0-or-later
/* What the card says it can do. Each feature left out is a part of the driver that does not run. */
#include <linux/mlx5/vport.h>

#include "card.h"

#define GENERAL(field, value) MLX5_SET(cmd_hca_cap, caps, field, value)

static void general_limits(void *caps)
{
	GENERAL(log_max_qp, 17);
	GENERAL(log_max_qp_sz, 15);
	GENERAL(log_max_srq, 23);
	GENERAL(log_max_srq_sz, 15);
	GENERAL(log_max_cq, 24);
	GENERAL(log_max_cq_sz, 22);
	GENERAL(log_max_eq, 6);
	GENERAL(log_max_eq_sz, 22);
	GENERAL(log_max_mkey, 24);
	GENERAL(log_max_mrw_sz, 64);
	GENERAL(log_max_klm_list_size, 16);
	GENERAL(log_max_ra_req_qp, 4);
	GENERAL(log_max_ra_res_qp, 4);
	GENERAL(log_max_msg, 30);
	GENERAL(log_max_mcg, 21);
	GENERAL(max_qp_mcg, 240);
	GENERAL(log_max_pd, 23);
	GENERAL(log_max_xrcd, 24);
	GENERAL(log_max_transport_domain, 16);
	GENERAL(log_max_rq, 23);
	GENERAL(log_max_sq, 23);
	GENERAL(log_max_tir, 16);
	GENERAL(log_max_tis, 23);
	GENERAL(log_max_rmp, 23);
	GENERAL(log_max_rqt, 16);
	GENERAL(log_max_rqt_size, 11);
	GENERAL(log_max_wq_sz, 15);
	GENERAL(log_max_vlan_list, 12);
	GENERAL(log_max_current_mc_list, 14);
	GENERAL(log_max_current_uc_list, 7);
	GENERAL(log_max_uctx, 16);
	GENERAL(log_max_umem, 24);
	GENERAL(max_qp_cnt, 255);
	GENERAL(max_wqe_sz_sq, 1024);
	GENERAL(max_wqe_sz_rq, 512);
	GENERAL(log_pg_sz, 12);
	GENERAL(log_bf_reg_size, 9);
	GENERAL(local_ca_ack_delay, 16);
	GENERAL(device_frequency_mhz, 1000);
	GENERAL(device_frequency_khz, 1000000);
}

static void general(struct card *card, void *caps)
{
	general_limits(caps);
	GENERAL(num_ports, 1);
	GENERAL(vport_group_manager, 1);
	GENERAL(cqe_version, 1);
	GENERAL(cq_moderation, 1);
	GENERAL(rc, 1);
	GENERAL(uc, 1);
	GENERAL(ud, 1);
	GENERAL(xrc, 1);
	GENERAL(pcam_reg, 1);
	GENERAL(mcam_reg, 1);
	GENERAL(vport_counters, 1);
	GENERAL(out_of_seq_cnt, 1);
	GENERAL(retransmission_q_counters, 1);
	GENERAL(enhanced_error_q_counters, 1);
	GENERAL(cc_query_allowed, 1);
	GENERAL(cc_modify_allowed, 1);
	/* Keeps mlx5_ib from filling its cache with thousands of memory keys. */
	GENERAL(umr_modify_entity_size_disabled, 1);
	if (!is_ethernet(card)) {
		GENERAL(port_type, MLX5_CAP_PORT_TYPE_IB);
		GENERAL(ib_virt, 1);
		GENERAL(ipoib_enhanced_offloads, 1);
		return;
	}
	GENERAL(port_type, MLX5_CAP_PORT_TYPE_ETH);
	GENERAL(eth_net_offloads, 1);
	GENERAL(nic_flow_table, 1);
	GENERAL(roce, 1);
	GENERAL(qos, 1);
	GENERAL(qcam_reg, 1);
	GENERAL(ets, 1);
	GENERAL(dcbx, 1);
	GENERAL(debug, 1);
	GENERAL(max_tc, PRIORITIES);
}

static void offloads(void *caps)
{
#define OFFLOAD(field, value) MLX5_SET(per_protocol_networking_offload_caps, caps, field, value)
	OFFLOAD(csum_cap, 1);
	OFFLOAD(vlan_cap, 1);
	OFFLOAD(max_lso_cap, 18);
	OFFLOAD(rss_ind_tbl_cap, 11);
	OFFLOAD(self_lb_en_modifiable, 1);
	OFFLOAD(wqe_vlan_insert, 1);
	OFFLOAD(wqe_inline_mode, MLX5_CAP_INLINE_MODE_NOT_REQUIRED);
}

static void roce(void *caps)
{
	MLX5_SET(roce_cap, caps, l3_type, MLX5_ROCE_L3_TYPE_IPV4_CAP | MLX5_ROCE_L3_TYPE_IPV6_CAP);
	MLX5_SET(roce_cap, caps, roce_version, MLX5_ROCE_VERSION_1_CAP | MLX5_ROCE_VERSION_2_CAP);
	MLX5_SET(roce_cap, caps, r_roce_dest_udp_port, 4791);
	MLX5_SET(roce_cap, caps, r_roce_min_src_udp_port, 0xc000);
	MLX5_SET(roce_cap, caps, r_roce_max_src_udp_port, 0xffff);
	MLX5_SET(roce_cap, caps, roce_address_table_size, 16);
}

static void flow_tables(void *caps)
{
	void *receive = MLX5_ADDR_OF(flow_table_nic_cap, caps, flow_table_properties_nic_receive);

#define TABLE(field, value) MLX5_SET(flow_table_prop_layout, receive, field, value)
	TABLE(ft_support, 1);
	TABLE(flow_modify_en, 1);
	TABLE(modify_root, 1);
	TABLE(identified_miss_table_mode, 1);
	TABLE(flow_table_modify, 1);
	TABLE(max_ft_level, 255);
	TABLE(log_max_ft_size, 24);
	TABLE(log_max_ft_num, 16);
	TABLE(log_max_destination, 8);
	TABLE(log_max_flow, 24);
	TABLE(ft_field_support.outer_ip_version, 1);
}

int query_caps(struct card *card, void *in, void *out)
{
	void *caps = MLX5_ADDR_OF(query_hca_cap_out, out, capability);

	switch (MLX5_GET(query_hca_cap_in, in, op_mod) >> 1) {
	case MLX5_CAP_GENERAL:
		general(card, caps);
		break;
	case MLX5_CAP_ETHERNET_OFFLOADS:
	case MLX5_CAP_IPOIB_ENHANCED_OFFLOADS:
		offloads(caps);
		break;
	case MLX5_CAP_ROCE:
		roce(caps);
		break;
	case MLX5_CAP_DEBUG:
		MLX5_SET(debug_cap, caps, stall_detect, 1);
		break;
	case MLX5_CAP_FLOW_TABLE:
		flow_tables(caps);
		break;
	}
	return MLX5_CMD_STAT_OK;
}

int query_adapter(struct card *card, void *in, void *out)
{
	void *adapter = MLX5_ADDR_OF(query_adapter_out, out, query_adapter_struct);

	MLX5_SET(query_adapter_param_block, adapter, ieee_vendor_id, 0x2c9);
	strcpy(MLX5_ADDR_OF(query_adapter_param_block, adapter, vsd_contd_psid), "MT_0000000838");
	return MLX5_CMD_STAT_OK;
}

int access_pcam(struct card *card, void *in, void *out, bool write)
{
	MLX5_SET(pcam_reg, out, port_access_reg_cap_mask.regs_5000_to_507f.ppcnt, 1);
	MLX5_SET(pcam_reg, out, port_access_reg_cap_mask.regs_5000_to_507f.pbmc, 1);
	MLX5_SET(pcam_reg, out, port_access_reg_cap_mask.regs_5000_to_507f.pptb, 1);
	MLX5_SET(pcam_reg, out, port_access_reg_cap_mask.regs_5000_to_507f.pplm, 1);
	MLX5_SET(pcam_reg, out, feature_cap_mask.enhanced_features.ptys_extended_ethernet, 1);
	MLX5_SET(pcam_reg, out, feature_cap_mask.enhanced_features.ptys_connector_type, 1);
	MLX5_SET(pcam_reg, out, feature_cap_mask.enhanced_features.ppcnt_statistical_group, 1);
	MLX5_SET(pcam_reg, out, feature_cap_mask.enhanced_features.ppcnt_discard_group, 1);
	MLX5_SET(pcam_reg, out, feature_cap_mask.enhanced_features.pfcc_mask, 1);
#ifdef DRIVER_ASKS_WHO_OWNS_BUFFERS
	MLX5_SET(pcam_reg, out, feature_cap_mask.enhanced_features.buffer_ownership, 1);
#endif
	return MLX5_CMD_STAT_OK;
}

int access_mcam(struct card *card, void *in, void *out, bool write)
{
	if (MLX5_GET(mcam_reg, in, access_reg_group) == MLX5_MCAM_REGS_FIRST_128) {
		MLX5_SET(mcam_reg, out, mng_access_reg_cap_mask.access_regs.mcqi, 1);
		MLX5_SET(mcam_reg, out, mng_access_reg_cap_mask.access_regs.mcqs, 1);
	}
	return MLX5_CMD_STAT_OK;
}

int access_qcam(struct card *card, void *in, void *out, bool write)
{
	MLX5_SET(qcam_reg, out, qos_access_reg_cap_mask.reg_cap.qpts, 1);
	MLX5_SET(qcam_reg, out, qos_access_reg_cap_mask.reg_cap.qpdpm, 1);
	return MLX5_CMD_STAT_OK;
}
