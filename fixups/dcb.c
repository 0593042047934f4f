// SPDX-License-Identifier: GPL-2.0-or-later
/* DCBX mode, DSCP map, ETS and PFC. One object a message: the kernel does not say which failed. */
#include "probes/dcb.h"

#include <linux/rtnetlink.h>

#include "fixups/writers.h"

struct reply {
	int attribute;
	int status; /* 1 until it comes */
};

static void read_status(struct nlmsghdr *answer, void *context)
{
	struct reply *reply = context;
	const struct nlattr *status =
		nlmsg_find_attr(answer, sizeof(struct dcbmsg), reply->attribute);

	/* An errno cut to eight bits; for DCBX just 1. */
	if (status)
		reply->status = nla_get_u8(status) > INT8_MAX ? nla_get_u8(status) - 256
				: nla_get_u8(status)	      ? -EINVAL
							      : 0;
}

/* The kernel acknowledges a set that the driver refused; the verdict is a byte in the reply. */
static int send_set(struct nl_msg *request, int status_attribute, struct error *err)
{
	struct reply reply = { status_attribute, 1 };
	int r = netlink_request(NETLINK_ROUTE, request, read_status, &reply);

	if (r < 0)
		return error_errno(err, r, "the kernel refused it");
	if (reply.status > 0)
		return error_set(err, -EPROTO, "the kernel did not say whether the driver took it");
	if (reply.status == 0)
		return 0;
	return error_set(err, reply.status,
			 "the driver refused it (%s); the kernel log may say why",
			 strerror(-reply.status));
}

static int set_object(const char *netdev, int type, const void *object, int size, struct error *err)
{
	AUTO(release_message)
	struct nl_msg *request = dcb_message(RTM_SETDCB, DCB_CMD_IEEE_SET, netdev);
	struct nlattr *ieee = nla_nest_start(request, DCB_ATTR_IEEE);

	nla_put(request, type, size, object);
	nla_nest_end(request, ieee);
	return send_set(request, DCB_ATTR_IEEE, err);
}

static int get(const char *netdev, struct dcb_state *ret_state, struct error *err)
{
	int r = dcb_get(netdev, ret_state);

	return r < 0 ? error_errno(err, r, "cannot read the present setting") : 0;
}

int write_dcbx(const struct machine *machine, const struct function *function,
	       const struct change *change, struct error *err)
{
	AUTO(release_message)
	struct nl_msg *request = dcb_message(RTM_SETDCB, DCB_CMD_SDCBX, function->nic.netdev_key.s);

	/* Firmware mode reads as the version bits, and is set with 0. */
	nla_put_u8(request, DCB_ATTR_DCBX,
		   change->to.number & DCB_CAP_DCBX_HOST ? change->to.number : 0);
	return send_set(request, DCB_ATTR_DCBX, err);
}

/*
 * Sends `command` for each entry of `these` that is not in `but`, among the DSCPs in `dscps`. They
 * share a message, since after each one the kernel asks the card for all of its DCB state.
 */
static int send_apps(const char *netdev, uint8_t command, uint64_t dscps, const uint8_t *these,
		     const uint8_t *but, struct error *err)
{
	AUTO(release_message) struct nl_msg *request = dcb_message(RTM_SETDCB, command, netdev);
	struct nlattr *ieee = nla_nest_start(request, DCB_ATTR_IEEE);
	struct nlattr *table = nla_nest_start(request, DCB_ATTR_IEEE_APP_TABLE);
	bool any = false;

	for (int dscp = 0; dscp < DSCP_VALUES; dscp++) {
		for (int priority = 0; set_holds(dscps, dscp) && priority < PRIORITIES;
		     priority++) {
			struct dcb_app app = { .selector = IEEE_8021QAZ_APP_SEL_DSCP,
					       .priority = priority,
					       .protocol = dscp };

			if (!set_holds(these[dscp] & ~but[dscp], priority))
				continue;
			nla_put(request, DCB_ATTR_IEEE_APP, sizeof(app), &app);
			any = true;
		}
	}
	if (!any)
		return 0;
	nla_nest_end(request, table);
	nla_nest_end(request, ieee);
	return send_set(request, DCB_ATTR_IEEE, err);
}

/*
 * When firmware rejects an entry, mlx5 falls back to trusting PCP, keeps listing the others, and
 * trusts DSCP again only at an add to an empty table. Emptying it keeps the table honest.
 */
static void empty_table(const char *netdev)
{
	static const uint8_t none[DSCP_VALUES];
	struct dcb_state state;
	struct error ignored;

	if (dcb_get(netdev, &state) == 0)
		send_apps(netdev, DCB_CMD_IEEE_DEL, UINT64_MAX, state.dscp_map, none, &ignored);
}

/*
 * Adds come first: on mlx5 an add replaces, a delete leaves priority 0, and an empty table turns
 * trust off. Other drivers keep both entries, so what is left over is deleted afterwards. The
 * policy's own DSCPs go last, so that a map cut short never looks right.
 */
int write_dscp_map(const struct machine *machine, const struct function *function,
		   const struct change *change, struct error *err)
{
	const char *netdev = function->nic.netdev_key.s;
	const uint8_t *wanted = change->to.bytes;
	uint64_t named = change->to.number;
	struct dcb_state state;
	int r = get(netdev, &state, err);

	if (r < 0)
		return r;
	r = send_apps(netdev, DCB_CMD_IEEE_SET, ~named, wanted, state.dscp_map, err);
	if (r == 0)
		r = send_apps(netdev, DCB_CMD_IEEE_SET, named, wanted, state.dscp_map, err);
	if (r < 0)
		empty_table(netdev);
	else
		r = get(netdev, &state, err);
	return r < 0 ? r
		     : send_apps(netdev, DCB_CMD_IEEE_DEL, UINT64_MAX, state.dscp_map, wanted, err);
}

int write_ets(const struct machine *machine, const struct function *function,
	      const struct change *change, struct error *err)
{
	struct dcb_state state;
	int r = get(function->nic.netdev_key.s, &state, err);

	if (r < 0)
		return r;
	memcpy(state.ets.prio_tc, change->to.bytes + ETS_PRIORITY_TC, PRIORITIES);
	memcpy(state.ets.tc_tsa, change->to.bytes + ETS_ALGORITHM, PRIORITIES);
	memcpy(state.ets.tc_tx_bw, change->to.bytes + ETS_SHARE, PRIORITIES);
	return set_object(function->nic.netdev_key.s, DCB_ATTR_IEEE_ETS, &state.ets,
			  sizeof(state.ets), err);
}

int write_pfc(const struct machine *machine, const struct function *function,
	      const struct change *change, struct error *err)
{
	struct dcb_state state;
	int r = get(function->nic.netdev_key.s, &state, err);

	if (r < 0)
		return r;
	state.pfc.pfc_en = change->to.number;
	return set_object(function->nic.netdev_key.s, DCB_ATTR_IEEE_PFC, &state.pfc,
			  sizeof(state.pfc), err);
}
