// SPDX-License-Identifier: GPL-2.0-or-later
/* Flow control, trust and traffic classes. */
#include "card.h"

void qos_reset(struct card *card)
{
	struct qos *qos = &card->qos;
	int i;

	*qos = (struct qos){ .trust = MLX5_QPTS_TRUST_PCP, .pause_tx = 1, .pause_rx = 1 };
	for (i = 0; i < DSCP_VALUES; i++)
		qos->dscp_priority[i] = i >> 3;
	qos->traffic_class = cpu_to_be32(-1);
}

/* While the firmware runs DCBX, a switch that advertises PFC wins over the host. */
u8 qos_pfc(const struct card *card, u8 own)
{
	return card->knobs.dcbx_firmware && card->knobs.peer_pfc ? card->knobs.peer_pfc : own;
}

static u8 merge(u8 old, u8 new, u8 mask)
{
	return (old & ~mask) | (new &mask);
}

/* A write sets global pause too, unless it masks that out. Pause and PFC exclude each other. */
int access_pfcc(struct card *card, void *in, void *out, bool write)
{
#define FIELD(name) MLX5_GET(pfcc_reg, in, name)
	struct qos *qos = &card->qos;

	if (write) {
		u8 pfc_tx = merge(qos->pfc_tx, FIELD(pfctx), FIELD(prio_mask_tx));
		u8 pfc_rx = merge(qos->pfc_rx, FIELD(pfcrx), FIELD(prio_mask_rx));
		u8 pause_tx = FIELD(pptx_mask_n) ? qos->pause_tx : FIELD(pptx);
		u8 pause_rx = FIELD(pprx_mask_n) ? qos->pause_rx : FIELD(pprx);

		if ((pfc_tx || pfc_rx) && (pause_tx || pause_rx))
			return MLX5_CMD_STAT_BAD_PARAM_ERR;
		qos->pfc_tx = pfc_tx;
		qos->pfc_rx = pfc_rx;
		qos->pause_tx = pause_tx;
		qos->pause_rx = pause_rx;
		buffers_follow_flow_control(card);
	}
#ifdef DRIVER_ASKS_WHO_OWNS_BUFFERS
	MLX5_SET(pfcc_reg, out, buf_ownership,
		 qos->host_owns_buffers ? MLX5_BUF_OWNERSHIP_SW_OWNED
					: MLX5_BUF_OWNERSHIP_FW_OWNED);
#endif
	MLX5_SET(pfcc_reg, out, pfctx, qos_pfc(card, qos->pfc_tx));
	MLX5_SET(pfcc_reg, out, pfcrx, qos_pfc(card, qos->pfc_rx));
	MLX5_SET(pfcc_reg, out, pptx, qos->pause_tx);
	MLX5_SET(pfcc_reg, out, pprx, qos->pause_rx);
	return MLX5_CMD_STAT_OK;
}

int access_qpts(struct card *card, void *in, void *out, bool write)
{
	if (write)
		card->qos.trust = MLX5_GET(qpts_reg, in, trust_state);
	MLX5_SET(qpts_reg, out, trust_state, card->qos.trust);
	return MLX5_CMD_STAT_OK;
}

int access_qpdpm(struct card *card, void *in, void *out, bool write)
{
	u8 *map = card->qos.dscp_priority;
	int dscp;

	for (dscp = 0; dscp < DSCP_VALUES; dscp++) {
		void *wanted = MLX5_ADDR_OF(qpdpm_reg, in, dscp[dscp]);

		if (write && MLX5_GET16(qpdpm_dscp_reg, wanted, e))
			map[dscp] = MLX5_GET16(qpdpm_dscp_reg, wanted, prio);
		MLX5_SET16(qpdpm_dscp_reg, MLX5_ADDR_OF(qpdpm_reg, out, dscp[dscp]), prio,
			   map[dscp]);
	}
	return MLX5_CMD_STAT_OK;
}

int access_qtct(struct card *card, void *in, void *out, bool write)
{
	u8 *class = &card->qos.priority_class[MLX5_GET(qtct_reg, in, prio)];

	if (write)
		*class = MLX5_GET(qtct_reg, in, tclass);
	MLX5_SET(qtct_reg, out, tclass, *class);
	return MLX5_CMD_STAT_OK;
}

int access_qetcr(struct card *card, void *in, void *out, bool write)
{
	int i;

	for (i = 0; i < PRIORITIES; i++) {
		void *wanted = MLX5_ADDR_OF(qetc_reg, in, tc_configuration[i]);
		void *answer = MLX5_ADDR_OF(qetc_reg, out, tc_configuration[i]);
		typeof(&card->qos.classes[i]) class = &card->qos.classes[i];

		if (write && MLX5_GET(ets_tcn_config_reg, wanted, g))
			class->group = MLX5_GET(ets_tcn_config_reg, wanted, group);
		if (write && MLX5_GET(ets_tcn_config_reg, wanted, b))
			class->share = MLX5_GET(ets_tcn_config_reg, wanted, bw_allocation);
		if (write && MLX5_GET(ets_tcn_config_reg, wanted, r)) {
			class->rate_unit = MLX5_GET(ets_tcn_config_reg, wanted, max_bw_units);
			class->rate = MLX5_GET(ets_tcn_config_reg, wanted, max_bw_value);
		}
		MLX5_SET(ets_tcn_config_reg, answer, group, class->group);
		MLX5_SET(ets_tcn_config_reg, answer, bw_allocation, class->share);
		MLX5_SET(ets_tcn_config_reg, answer, max_bw_units, class->rate_unit);
		MLX5_SET(ets_tcn_config_reg, answer, max_bw_value, class->rate);
	}
	return MLX5_CMD_STAT_OK;
}

int access_dcbx_param(struct card *card, void *in, void *out, bool write)
{
	u32 version;

	if (write)
		card->knobs.dcbx_firmware = !!MLX5_GET(dcbx_param, in, version_admin);
	version = card->knobs.dcbx_firmware ? MLX5E_DCBX_PARAM_VER_OPER_AUTO
					    : MLX5E_DCBX_PARAM_VER_OPER_HOST;
	MLX5_SET(dcbx_param, out, dcbx_ieee_cap, 1);
	MLX5_SET(dcbx_param, out, dcbx_cee_cap, 1);
	MLX5_SET(dcbx_param, out, version_admin, version);
	MLX5_SET(dcbx_param, out, version_oper, version);
	return MLX5_CMD_STAT_OK;
}

int access_traffic_class(struct card *card, void *in, void *out, bool write)
{
	if (write)
		card->qos.traffic_class = *(__be32 *)in;
	*(__be32 *)out = card->qos.traffic_class;
	return MLX5_CMD_STAT_OK;
}
