// SPDX-License-Identifier: GPL-2.0-or-later
/* The function's own view of its port: addresses, state and tables. */
#include <rdma/ib_mad.h>

#include "card.h"

int query_vport_state(struct card *card, void *in, void *out)
{
	MLX5_SET(query_vport_state_out, out, admin_state, MLX5_VPORT_ADMIN_STATE_AUTO);
	MLX5_SET(query_vport_state_out, out, state, card->port.link_up);
	return MLX5_CMD_STAT_OK;
}

int query_nic_vport(struct card *card, void *in, void *out)
{
	void *context = MLX5_ADDR_OF(query_nic_vport_context_out, out, nic_vport_context);

	MLX5_SET(nic_vport_context, context, roce_en, card->port.roce_enabled);
	MLX5_SET(nic_vport_context, context, mtu, card->port.vport_mtu);
	MLX5_SET64(nic_vport_context, context, system_image_guid, card_guid(card) & ~1);
	MLX5_SET64(nic_vport_context, context, node_guid, card_guid(card));
	MLX5_SET64(nic_vport_context, context, port_guid, card_guid(card));
	MLX5_SET(nic_vport_context, context, permanent_address.mac_addr_47_32, 0x0200);
	MLX5_SET(nic_vport_context, context, permanent_address.mac_addr_31_0, (u32)card_guid(card));
	return MLX5_CMD_STAT_OK;
}

int modify_nic_vport(struct card *card, void *in, void *out)
{
	void *context = MLX5_ADDR_OF(modify_nic_vport_context_in, in, nic_vport_context);

	if (MLX5_GET(modify_nic_vport_context_in, in, field_select.mtu))
		card->port.vport_mtu = MLX5_GET(nic_vport_context, context, mtu);
	if (MLX5_GET(modify_nic_vport_context_in, in, field_select.roce_en))
		card->port.roce_enabled = MLX5_GET(nic_vport_context, context, roce_en);
	return MLX5_CMD_STAT_OK;
}

int query_hca_vport(struct card *card, void *in, void *out)
{
	void *context = MLX5_ADDR_OF(query_hca_vport_context_out, out, hca_vport_context);
	bool managed = port_ib_state(card) == IB_PORT_ACTIVE;

	MLX5_SET(hca_vport_context, context, has_smi, 1);
	MLX5_SET(hca_vport_context, context, port_physical_state, port_physical_state(card));
	MLX5_SET(hca_vport_context, context, port_state, port_ib_state(card));
	MLX5_SET(hca_vport_context, context, vport_state, port_ib_state(card));
	MLX5_SET64(hca_vport_context, context, system_image_guid, card_guid(card) & ~1);
	MLX5_SET64(hca_vport_context, context, node_guid, card_guid(card));
	MLX5_SET64(hca_vport_context, context, port_guid, card_guid(card));
	MLX5_SET(hca_vport_context, context, cap_mask1, IB_PORT_EXTENDED_SPEEDS_SUP);
	MLX5_SET(hca_vport_context, context, cap_mask1_field_select, U32_MAX);
	MLX5_SET(hca_vport_context, context, lid, managed ? card_lid(card) : 0xffff);
	MLX5_SET(hca_vport_context, context, sm_lid, managed ? card->knobs.sm_lid : 0);
	MLX5_SET(hca_vport_context, context, subnet_timeout, 18);
	return MLX5_CMD_STAT_OK;
}

int query_gid(struct card *card, void *in, void *out)
{
	u8 *gid = out + MLX5_ST_SZ_BYTES(query_hca_vport_gid_out);

	MLX5_SET(query_hca_vport_gid_out, out, gids_num, 1);
	put_unaligned_be64(0xfe80ull << 48, gid);
	if (MLX5_GET(query_hca_vport_gid_in, in, gid_index) == 0)
		put_unaligned_be64(card_guid(card), gid + 8);
	return MLX5_CMD_STAT_OK;
}

int query_pkey(struct card *card, void *in, void *out)
{
	if (MLX5_GET(query_hca_vport_pkey_in, in, pkey_index) == 0)
		MLX5_SET(pkey, out + MLX5_ST_SZ_BYTES(query_hca_vport_pkey_out), pkey,
			 IB_DEFAULT_PKEY_FULL);
	return MLX5_CMD_STAT_OK;
}
