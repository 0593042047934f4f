// SPDX-License-Identifier: GPL-2.0-or-later
/* InfiniBand management: the port itself, a switch one hop away, and a subnet manager. */
#include <rdma/ib_smi.h>

#include "card.h"

#define SWITCH_GUID 0x0200000400000001
#define MANAGER_GUID 0x0200000500000001
#define MANAGER_STATE 20 /* its place in SMInfo */
#define MASTER 3
#define NO_RECORDS 0x300

static void describe_node(struct ib_smp *smp, u8 type, u8 ports, u64 guid, u8 entered_at)
{
	struct ib_node_info *info = (void *)smp->data;

	*info = (struct ib_node_info){
		.base_version = 1,
		.class_version = 1,
		.node_type = type,
		.num_ports = ports,
		.sys_guid = cpu_to_be64(guid),
		.node_guid = cpu_to_be64(guid),
		.port_guid = cpu_to_be64(guid),
		.local_port_num = entered_at,
	};
}

static void describe_port(struct card *card, struct ib_port_info *info)
{
	*info = (struct ib_port_info){
		.gid_prefix = cpu_to_be64(0xfe80ull << 48),
		.local_port_num = 1,
		.linkspeed_portstate = port_ib_state(card),
		.portphysstate_linkdown = port_physical_state(card) << 4,
		.neighbormtu_mastersmsl = IB_MTU_4096 << 4,
	};
	if (port_ib_state(card) == IB_PORT_ACTIVE) {
		info->lid = cpu_to_be16(card_lid(card));
		info->sm_lid = cpu_to_be16(card->knobs.sm_lid);
	}
}

int local_mad(struct card *card, void *in, void *out)
{
	struct ib_smp *smp = MLX5_ADDR_OF(mad_ifc_out, out, response_mad_packet);

	memcpy(smp, MLX5_ADDR_OF(mad_ifc_in, in, mad), sizeof(*smp));
	smp->method = IB_MGMT_METHOD_GET_RESP;
	if (smp->attr_id == IB_SMP_ATTR_PORT_INFO)
		describe_port(card, (void *)smp->data);
	else if (smp->attr_id == IB_SMP_ATTR_NODE_INFO)
		describe_node(smp, RDMA_NODE_IB_CA, 1, card_guid(card), 1);
	else
		smp->status = cpu_to_be16(IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
	return MLX5_CMD_STAT_OK;
}

static bool answer_as_switch(struct card *card, struct ib_smp *smp)
{
	if (smp->hop_cnt != 1)
		return false;
	if (smp->attr_id == IB_SMP_ATTR_NODE_INFO)
		describe_node(smp, RDMA_NODE_IB_SWITCH, 64, SWITCH_GUID, card->function->bus >> 4);
	else if (smp->attr_id == IB_SMP_ATTR_NODE_DESC)
		strcpy(smp->data, "lab-leaf");
	else
		return false;
	smp->status = IB_SMP_DIRECTION;
	return true;
}

static bool answer_as_manager(struct card *card, struct ib_smp *smp)
{
	if (!card->knobs.sm_lid || card->knobs.sm_silent)
		return false;
	if (smp->mgmt_class == IB_MGMT_CLASS_SUBN_ADM) {
		smp->status = cpu_to_be16(NO_RECORDS);
		return true;
	}
	put_unaligned_be64(MANAGER_GUID, smp->data);
	smp->data[MANAGER_STATE] = MASTER;
	return smp->attr_id == IB_SMP_ATTR_SM_INFO;
}

/* Turns a MAD that left the port into its answer, if it gets one. */
bool fabric_answer(struct card *card, void *mad)
{
	struct ib_smp *smp = mad;

	if (is_ethernet(card) || !card->port.link_up || smp->method != IB_MGMT_METHOD_GET)
		return false;
	smp->method = IB_MGMT_METHOD_GET_RESP;
	return smp->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE ? answer_as_switch(card, smp)
								    : answer_as_manager(card, smp);
}
