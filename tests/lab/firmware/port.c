// SPDX-License-Identifier: GPL-2.0-or-later
/* The physical link: its state and speed. */
#include "card.h"

#define ETHERNET_MAX_MTU 10000
#define INFINIBAND_MTU 4096
#define CLOSED_BY_COMMAND 1 /* PDDR's reason */

void port_reset(struct card *card)
{
	card->port = (struct port){
		.admin_up = true,
		.trained_at = jiffies,
		.mtu = is_ethernet(card) ? 1522 : INFINIBAND_MTU,
	};
}

u8 port_ib_state(const struct card *card)
{
	if (!card->port.link_up)
		return IB_PORT_DOWN;
	return card->knobs.sm_lid ? IB_PORT_ACTIVE : IB_PORT_INIT;
}

u8 port_physical_state(const struct card *card)
{
	if (card->port.link_up)
		return IB_PORT_PHYS_STATE_LINK_UP;
	return card->port.admin_up ? IB_PORT_PHYS_STATE_POLLING : IB_PORT_PHYS_STATE_DISABLED;
}

static void announce(struct card *card)
{
	struct mlx5_eqe event = { .type = MLX5_EVENT_TYPE_PORT_CHANGE, .data.port.port = 1 << 4 };

	if (!card->port.link_up)
		event.sub_type = MLX5_PORT_CHANGE_SUBTYPE_DOWN;
	else if (is_ethernet(card) || card->knobs.sm_lid)
		event.sub_type = MLX5_PORT_CHANGE_SUBTYPE_ACTIVE;
	else
		event.sub_type = MLX5_PORT_CHANGE_SUBTYPE_INITIALIZED;
	event_post(card, event_queue_for(card, event.type), &event);
}

void port_poll(struct card *card)
{
	struct port *port = &card->port;
	bool up;

	if (!port->admin_up || card->knobs.down_reason)
		port->trained_at = jiffies + msecs_to_jiffies(card->knobs.retrain_ms) + 1;
	up = time_after_eq(jiffies, port->trained_at);
	if (up == port->link_up && port->announced_sm_lid == card->knobs.sm_lid)
		return;
	if (port->link_up && !up) {
		card->knobs.link_down_events++;
		/* Whether a card counts this on Ethernet is not known; here it does not. */
		card->knobs.link_downed += !is_ethernet(card);
	}
	port->link_up = up;
	port->announced_sm_lid = card->knobs.sm_lid;
	announce(card);
}

int access_paos(struct card *card, void *in, void *out, bool write)
{
	if (write && MLX5_GET(paos_reg, in, ase)) {
		card->port.admin_up = MLX5_GET(paos_reg, in, admin_status) == MLX5_PORT_UP;
		port_poll(card);
	}
	MLX5_SET(paos_reg, out, admin_status, card->port.admin_up ? MLX5_PORT_UP : MLX5_PORT_DOWN);
	MLX5_SET(paos_reg, out, oper_status, card->port.link_up ? MLX5_PORT_UP : MLX5_PORT_DOWN);
	return MLX5_CMD_STAT_OK;
}

static u32 ethernet_mode(u32 gigabits)
{
	if (gigabits >= 400)
		return BIT(MLX5E_400GAUI_4_400GBASE_CR4_KR4);
	if (gigabits >= 200)
		return BIT(MLX5E_200GAUI_4_200GBASE_CR4_KR4);
	return BIT(MLX5E_100GAUI_2_100GBASE_CR2_KR2);
}

static u32 infiniband_mode(u32 gigabits)
{
	if (gigabits >= 400)
		return IB_SPEED_NDR;
	return gigabits >= 200 ? IB_SPEED_HDR : IB_SPEED_EDR;
}

int access_ptys(struct card *card, void *in, void *out, bool write)
{
	u32 modes = ethernet_mode(400) | ethernet_mode(200) | ethernet_mode(100);
	bool up = card->port.link_up;

	if (!is_ethernet(card)) {
		/* The bits for 1, 2 and 4 lanes have just those values. */
		MLX5_SET(ptys_reg, out, ib_link_width_oper, card->knobs.width);
		MLX5_SET(ptys_reg, out, ib_proto_oper,
			 up ? infiniband_mode(card->knobs.speed) : IB_SPEED_SDR);
		return MLX5_CMD_STAT_OK;
	}
	MLX5_SET(ptys_reg, out, ext_eth_proto_capability, modes);
	MLX5_SET(ptys_reg, out, ext_eth_proto_admin, modes);
	MLX5_SET(ptys_reg, out, ext_eth_proto_oper, up ? ethernet_mode(card->knobs.speed) : 0);
	MLX5_SET(ptys_reg, out, an_status, up ? MLX5_AN_COMPLETE : MLX5_AN_LINK_DOWN);
	MLX5_SET(ptys_reg, out, connector_type, MLX5E_PORT_DA);
	return MLX5_CMD_STAT_OK;
}

int access_pmtu(struct card *card, void *in, void *out, bool write)
{
	u16 most = is_ethernet(card) ? ETHERNET_MAX_MTU : INFINIBAND_MTU;

	if (write && MLX5_GET(pmtu_reg, in, admin_mtu) > most)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	if (write)
		card->port.mtu = MLX5_GET(pmtu_reg, in, admin_mtu);
	MLX5_SET(pmtu_reg, out, max_mtu, most);
	MLX5_SET(pmtu_reg, out, admin_mtu, card->port.mtu);
	MLX5_SET(pmtu_reg, out, oper_mtu, card->port.mtu);
	return MLX5_CMD_STAT_OK;
}

int access_pddr(struct card *card, void *in, void *out, bool write)
{
	MLX5_SET(pddr_troubleshooting_page, MLX5_ADDR_OF(pddr_reg, out, page_data), status_opcode,
		 card->port.admin_up ? card->knobs.down_reason : CLOSED_BY_COMMAND);
	return MLX5_CMD_STAT_OK;
}

int access_pvlc(struct card *card, void *in, void *out, bool write)
{
	MLX5_SET(pvlc_reg, out, vl_hw_cap, 4); /* eight lanes */
	return MLX5_CMD_STAT_OK;
}

int access_pplm(struct card *card, void *in, void *out, bool write)
{
	MLX5_SET(pplm_reg, out, fec_mode_active, card->port.link_up ? BIT(7) : 0); /* RS(544,514) */
	return MLX5_CMD_STAT_OK;
}
