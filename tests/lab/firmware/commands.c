// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that the firmware knows. Most only need to succeed, or to give out a number. */
#include "card.h"

#define FIRST_UAR 16 /* behind the initialization segment and the MSI-X table */

static int succeed(struct card *card, void *in, void *out)
{
	return MLX5_CMD_STAT_OK;
}

/* Nearly every object's number is at this place in the answer. */
static int new_object(struct card *card, void *in, void *out)
{
	MLX5_SET(alloc_pd_out, out, pd, ++card->last_object);
	return MLX5_CMD_STAT_OK;
}

/* For numbers that have only eight bits. */
static int new_small_object(struct card *card, void *in, void *out)
{
	MLX5_SET(alloc_pd_out, out, pd, ++card->last_object % 255 + 1);
	return MLX5_CMD_STAT_OK;
}

static int alloc_uar(struct card *card, void *in, void *out)
{
	int page = ida_alloc_range(&card->uars, FIRST_UAR, BAR_SIZE / SZ_4K - 1, GFP_KERNEL);

	if (page < 0)
		return MLX5_CMD_STAT_LIM_ERR;
	MLX5_SET(alloc_uar_out, out, uar, page);
	return MLX5_CMD_STAT_OK;
}

static int dealloc_uar(struct card *card, void *in, void *out)
{
	ida_free(&card->uars, MLX5_GET(dealloc_uar_in, in, uar));
	return MLX5_CMD_STAT_OK;
}

static int enable_hca(struct card *card, void *in, void *out)
{
	queues_forget(card);
	return MLX5_CMD_STAT_OK;
}

static int query_issi(struct card *card, void *in, void *out)
{
	MLX5_SET(query_issi_out, out, supported_issi_dw0, BIT(1));
	return MLX5_CMD_STAT_OK;
}

static int query_special_contexts(struct card *card, void *in, void *out)
{
	MLX5_SET(query_special_contexts_out, out, resd_lkey, 0x100);
	MLX5_SET(query_special_contexts_out, out, null_mkey, 0x200);
	return MLX5_CMD_STAT_OK;
}

static bool is_write(void *in)
{
	return MLX5_GET(access_register_in, in, op_mod) == MLX5_ACCESS_REGISTER_IN_OP_MOD_WRITE;
}

static int access_register(struct card *card, void *in, void *out)
{
	return register_access(card, MLX5_GET(access_register_in, in, register_id),
			       MLX5_ADDR_OF(access_register_in, in, register_data),
			       MLX5_ADDR_OF(access_register_out, out, register_data), is_write(in));
}

/* clang-format off */
#define COMMAND(name, handler) { MLX5_CMD_OP_##name, #name, handler }
#define ACCEPT(name) { MLX5_CMD_OP_##name, #name, succeed }

static const struct command {
	u16 opcode;
	const char *name;
	command_handler *handler;
} commands[] = {
	COMMAND(ACCESS_REG, access_register),
	COMMAND(ENABLE_HCA, enable_hca), ACCEPT(DISABLE_HCA),
	ACCEPT(INIT_HCA), ACCEPT(TEARDOWN_HCA), ACCEPT(NOP),
	COMMAND(QUERY_ISSI, query_issi), ACCEPT(SET_ISSI),
	ACCEPT(QUERY_PAGES), ACCEPT(MANAGE_PAGES),
	COMMAND(QUERY_HCA_CAP, query_caps), ACCEPT(SET_HCA_CAP),
	COMMAND(QUERY_ADAPTER, query_adapter),
	COMMAND(QUERY_SPECIAL_CONTEXTS, query_special_contexts),

	COMMAND(QUERY_VPORT_STATE, query_vport_state), ACCEPT(MODIFY_VPORT_STATE),
	COMMAND(QUERY_NIC_VPORT_CONTEXT, query_nic_vport),
	COMMAND(MODIFY_NIC_VPORT_CONTEXT, modify_nic_vport),
	COMMAND(QUERY_HCA_VPORT_CONTEXT, query_hca_vport), ACCEPT(MODIFY_HCA_VPORT_CONTEXT),
	COMMAND(QUERY_HCA_VPORT_GID, query_gid), COMMAND(QUERY_HCA_VPORT_PKEY, query_pkey),
	ACCEPT(SET_ROCE_ADDRESS), COMMAND(MAD_IFC, local_mad),
	COMMAND(QUERY_CONG_PARAMS, query_congestion), COMMAND(MODIFY_CONG_PARAMS, modify_congestion),
	COMMAND(QUERY_CONG_STATUS, query_ecn), COMMAND(MODIFY_CONG_STATUS, modify_ecn),

	COMMAND(QUERY_CONG_STATISTICS, query_congestion_counters),
	COMMAND(QUERY_VPORT_COUNTER, query_vport_counters),
	COMMAND(QUERY_Q_COUNTER, query_queue_counters),
	ACCEPT(QUERY_VNIC_ENV), ACCEPT(QUERY_FLOW_COUNTER),
	COMMAND(ALLOC_Q_COUNTER, new_small_object), ACCEPT(DEALLOC_Q_COUNTER),
	COMMAND(ALLOC_FLOW_COUNTER, new_object), ACCEPT(DEALLOC_FLOW_COUNTER),

	COMMAND(ALLOC_UAR, alloc_uar), COMMAND(DEALLOC_UAR, dealloc_uar),
	COMMAND(CREATE_EQ, create_eq), COMMAND(DESTROY_EQ, destroy_eq),
	COMMAND(CREATE_CQ, create_cq), COMMAND(DESTROY_CQ, destroy_cq), ACCEPT(MODIFY_CQ),
	COMMAND(CREATE_SQ, create_sq), COMMAND(DESTROY_SQ, destroy_sq), ACCEPT(MODIFY_SQ),
	ACCEPT(QUERY_SQ), ACCEPT(QUERY_RQ), ACCEPT(QUERY_CQ), ACCEPT(QUERY_EQ), ACCEPT(QUERY_QP),
	COMMAND(CREATE_QP, create_qp), COMMAND(DESTROY_QP, destroy_qp), COMMAND(2RST_QP, reset_qp),
	ACCEPT(RST2INIT_QP), ACCEPT(INIT2INIT_QP), ACCEPT(INIT2RTR_QP), ACCEPT(RTR2RTS_QP),
	ACCEPT(RTS2RTS_QP), ACCEPT(2ERR_QP), ACCEPT(ATTACH_TO_MCG), ACCEPT(DETACH_FROM_MCG),

	COMMAND(CREATE_UCTX, new_small_object), ACCEPT(DESTROY_UCTX),
	COMMAND(ALLOC_PD, new_object), ACCEPT(DEALLOC_PD),
	COMMAND(ALLOC_XRCD, new_object), ACCEPT(DEALLOC_XRCD),
	COMMAND(ALLOC_TRANSPORT_DOMAIN, new_object), ACCEPT(DEALLOC_TRANSPORT_DOMAIN),
	COMMAND(CREATE_MKEY, new_object), ACCEPT(DESTROY_MKEY),
	COMMAND(CREATE_SRQ, new_object), ACCEPT(DESTROY_SRQ),
	COMMAND(CREATE_XRC_SRQ, new_object), ACCEPT(DESTROY_XRC_SRQ),
	COMMAND(CREATE_RMP, new_object), ACCEPT(DESTROY_RMP),
	COMMAND(CREATE_RQ, new_object), ACCEPT(DESTROY_RQ), ACCEPT(MODIFY_RQ),
	COMMAND(CREATE_RQT, new_object), ACCEPT(DESTROY_RQT), ACCEPT(MODIFY_RQT),
	COMMAND(CREATE_TIR, new_object), ACCEPT(DESTROY_TIR), ACCEPT(MODIFY_TIR),
	COMMAND(CREATE_TIS, new_object), ACCEPT(DESTROY_TIS), ACCEPT(MODIFY_TIS),
	COMMAND(CREATE_FLOW_TABLE, new_object), ACCEPT(DESTROY_FLOW_TABLE),
	ACCEPT(MODIFY_FLOW_TABLE), ACCEPT(SET_FLOW_TABLE_ROOT),
	COMMAND(CREATE_FLOW_GROUP, new_object), ACCEPT(DESTROY_FLOW_GROUP),
	ACCEPT(SET_FLOW_TABLE_ENTRY), ACCEPT(DELETE_FLOW_TABLE_ENTRY),
	ACCEPT(SET_L2_TABLE_ENTRY), ACCEPT(DELETE_L2_TABLE_ENTRY),
};
/* clang-format on */

static const struct command *find(void *in)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].opcode == MLX5_GET(nop_in, in, opcode))
			return &commands[i];
	return NULL;
}

/* Needs only the first 16 bytes of the command. */
void command_name(void *in, char name[NAME_SIZE])
{
	const struct command *command = find(in);

	if (!command)
		snprintf(name, NAME_SIZE, "command_%#x", MLX5_GET(nop_in, in, opcode));
	else if (command->handler == access_register)
		register_name(MLX5_GET(access_register_in, in, register_id), is_write(in), name);
	else
		strscpy(name, command->name, NAME_SIZE);
}

bool command_exists(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i].name, name))
			return true;
	return register_exists(name);
}

int command_run(struct card *card, void *in, void *out)
{
	const struct command *command = find(in);

	if (command)
		return command->handler(card, in, out);
	no_model("command %#x", MLX5_GET(nop_in, in, opcode));
	return MLX5_CMD_STAT_BAD_OP_ERR;
}
