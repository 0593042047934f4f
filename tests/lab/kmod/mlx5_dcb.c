// SPDX-License-Identifier: GPL-2.0-or-later
/* DCB with the side effects that mlx5's en_dcbnl.c has. */
#include "mlx5.h"

#define FIRMWARE_DCBX (DCB_CAP_DCBX_VER_CEE | DCB_CAP_DCBX_VER_IEEE)

/* What real firmware does with such a write is not known; dropping it is the hardest to notice. */
static int begin_negotiated_write(struct port *port, enum setting setting)
{
	return port_begin_write(port, setting) ?: !(port->dcbx & DCB_CAP_DCBX_HOST);
}

static u8 get_dcbx(struct net_device *netdev)
{
	return port_of(netdev)->dcbx;
}

/* Returns 1 for a refusal, not an errno. */
static u8 set_dcbx(struct net_device *netdev, u8 mode)
{
	struct port *port = port_of(netdev);
	int err = port_begin_write(port, SETTING_DCBX);

	if (err)
		return err < 0;
	if (mode & DCB_CAP_DCBX_LLD_MANAGED || (mode && !(mode & DCB_CAP_DCBX_HOST)))
		return 1;
	port->dcbx = mode ?: FIRMWARE_DCBX;
	return 0;
}

static int get_ets(struct net_device *netdev, struct ieee_ets *ets)
{
	struct port *port = port_of(netdev);
	int tc;

	*ets = port->ets;
	ets->ets_cap = IEEE_8021QAZ_MAX_TCS;
	for (tc = 0; tc < IEEE_8021QAZ_MAX_TCS; tc++)
		if (ets->tc_tsa[tc] != IEEE_8021QAZ_TSA_ETS)
			ets->tc_tx_bw[tc] = port->ofed ? 100 : 0;
	return 0;
}

static int check_ets(const struct ieee_ets *ets)
{
	bool shared = false;
	int i, sum = 0;

	for (i = 0; i < IEEE_8021QAZ_MAX_TCS; i++) {
		if (ets->prio_tc[i] >= IEEE_8021QAZ_MAX_TCS)
			return -EINVAL;
		if (ets->tc_tsa[i] == IEEE_8021QAZ_TSA_CB_SHAPER)
			return -EOPNOTSUPP;
		if (ets->tc_tsa[i] == IEEE_8021QAZ_TSA_ETS) {
			shared = true;
			sum += ets->tc_tx_bw[i];
		}
	}
	return shared && sum != 100 ? -EINVAL : 0;
}

static int set_ets(struct net_device *netdev, struct ieee_ets *ets)
{
	struct port *port = port_of(netdev);
	int err = begin_negotiated_write(port, SETTING_ETS) ?: check_ets(ets);

	if (err)
		return min(err, 0);
	memcpy(port->ets.prio_tc, ets->prio_tc, sizeof(ets->prio_tc));
	memcpy(port->ets.tc_tsa, ets->tc_tsa, sizeof(ets->tc_tsa));
	memcpy(port->ets.tc_tx_bw, ets->tc_tx_bw, sizeof(ets->tc_tx_bw));
	return 0;
}

static int get_pfc(struct net_device *netdev, struct ieee_pfc *pfc)
{
	struct port *port = port_of(netdev);

	port_stall(port, &port->knobs.stall_dcb);
	pfc->pfc_cap = IEEE_8021QAZ_MAX_TCS;
	pfc->pfc_en = port->pfc;
	pfc->delay = port->cable_length;
	/* Pause counts move on a live port, and must not look like a changed setting. */
	pfc->requests[3] = jiffies;
	return 0;
}

static int set_pfc(struct net_device *netdev, struct ieee_pfc *pfc)
{
	struct port *port = port_of(netdev);
	int err = begin_negotiated_write(port, SETTING_PFC);

	if (err)
		return min(err, 0);
	if (pfc->delay && pfc->delay < 1000)
		port->cable_length = pfc->delay;
	if (pfc->pfc_en != port->pfc)
		netdev_bounce(port);
	port->pfc = pfc->pfc_en;
	return 0;
}

static int begin_app_write(struct port *port, const struct dcb_app *app)
{
	if (app->selector != IEEE_8021QAZ_APP_SEL_DSCP || app->protocol >= DSCP_VALUES)
		return -EINVAL;
	return port_begin_write(port, SETTING_DSCP_MAP);
}

/* An entry replaces the one for the same DSCP, where other drivers keep both. */
static int set_app(struct net_device *netdev, struct dcb_app *app)
{
	struct port *port = port_of(netdev);
	struct dcb_app old = *app;
	int err = begin_app_write(port, app);

	if (err)
		return min(err, 0);
	old.priority = port->dscp_map[app->protocol];
	dcb_ieee_delapp(netdev, &old);
	port->dscp_map[app->protocol] = app->priority;
	return dcb_ieee_setapp(netdev, app);
}

/* The DSCP goes to priority 0, not back to its default. */
static int delete_app(struct net_device *netdev, struct dcb_app *app)
{
	struct port *port = port_of(netdev);
	int err = begin_app_write(port, app) ?: dcb_ieee_delapp(netdev, app);

	if (!err)
		port->dscp_map[app->protocol] = 0;
	return min(err, 0);
}

static const struct dcbnl_rtnl_ops dcb_ops = {
	.getdcbx = get_dcbx,
	.setdcbx = set_dcbx,
	.ieee_getets = get_ets,
	.ieee_setets = set_ets,
	.ieee_getpfc = get_pfc,
	.ieee_setpfc = set_pfc,
	.ieee_setapp = set_app,
	.ieee_delapp = delete_app,
};

void dcb_init(struct port *port)
{
	int i;

	port->netdev->dcbnl_ops = &dcb_ops;
	port->dcbx = FIRMWARE_DCBX;
	port->cable_length = 7;
	for (i = 0; i < IEEE_8021QAZ_MAX_TCS; i++) {
		port->ets.prio_tc[i] = i < 2 ? !i : i;
		port->ets.tc_tsa[i] = IEEE_8021QAZ_TSA_VENDOR;
	}
	for (i = 0; i < DSCP_VALUES; i++)
		port->dscp_map[i] = i >> 3;
}
