// SPDX-License-Identifier: GPL-2.0-or-later
/* ECN, and the parameters of congestion control. */
#include "card.h"

#define REACTION_POINT 1
#define SELECT_CNP_INTERVAL BIT(2)
#define SELECT_CNP_DSCP BIT(3)
#define SELECT_CNP_PRIORITY BIT(4)

/* Harsher than a card: ECN and CNP marking start unlike any policy's, so each has to be written. */
void congestion_reset(struct card *card)
{
	MLX5_SET(cong_control_r_roce_ecn_np, card->qos.notification, min_time_between_cnps, 4);
	MLX5_SET(cong_control_r_roce_ecn_np, card->qos.notification, cnp_prio_mode, 1);
}

int query_ecn(struct card *card, void *in, void *out)
{
	bool reaction = MLX5_GET(query_cong_status_in, in, cong_protocol) == REACTION_POINT;
	u8 priority = BIT(MLX5_GET(query_cong_status_in, in, priority));

	MLX5_SET(query_cong_status_out, out, enable,
		 !!(card->qos.ecn_priorities[reaction] & priority));
	return MLX5_CMD_STAT_OK;
}

int modify_ecn(struct card *card, void *in, void *out)
{
	bool reaction = MLX5_GET(modify_cong_status_in, in, cong_protocol) == REACTION_POINT;
	u8 priority = BIT(MLX5_GET(modify_cong_status_in, in, priority));

	card->qos.ecn_priorities[reaction] &= ~priority;
	if (MLX5_GET(modify_cong_status_in, in, enable))
		card->qos.ecn_priorities[reaction] |= priority;
	return MLX5_CMD_STAT_OK;
}

int query_congestion(struct card *card, void *in, void *out)
{
	bool reaction = MLX5_GET(query_cong_params_in, in, cong_protocol) == REACTION_POINT;

	memcpy(MLX5_ADDR_OF(query_cong_params_out, out, congestion_parameters),
	       reaction ? card->qos.reaction : card->qos.notification, sizeof(card->qos.reaction));
	return MLX5_CMD_STAT_OK;
}

/* Only the notification point's parameters can be changed. */
int modify_congestion(struct card *card, void *in, void *out)
{
	void *wanted = MLX5_ADDR_OF(modify_cong_params_in, in, congestion_parameters);
	u32 selected = be32_to_cpup(MLX5_ADDR_OF(modify_cong_params_in, in, field_select));

#define TAKE(field)                                                         \
	MLX5_SET(cong_control_r_roce_ecn_np, card->qos.notification, field, \
		 MLX5_GET(cong_control_r_roce_ecn_np, wanted, field))
	if (MLX5_GET(modify_cong_params_in, in, cong_protocol) == REACTION_POINT)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	if (selected & SELECT_CNP_INTERVAL)
		TAKE(min_time_between_cnps);
	if (selected & SELECT_CNP_DSCP)
		TAKE(cnp_dscp);
	if (selected & SELECT_CNP_PRIORITY) {
		TAKE(cnp_prio_mode);
		TAKE(cnp_802p_prio);
	}
	return MLX5_CMD_STAT_OK;
}
