// SPDX-License-Identifier: GPL-2.0-or-later
#include "fixups/writers/dcb_message.h"

#include <linux/rtnetlink.h>

#include "policy/settings/qos.h"

struct reply {
	int attribute;
	int status; /* 1 until it comes */
};

/* An errno cut to eight bits; for DCBX just 1. */
static int status_from_byte(uint8_t byte)
{
	if (byte > INT8_MAX)
		return byte - 256;
	return byte ? -EINVAL : 0;
}

static void read_status(struct nlmsghdr *answer, void *context)
{
	struct reply *reply = context;
	const struct nlattr *status =
		nlmsg_find_attr(answer, sizeof(struct dcbmsg), reply->attribute);

	if (status)
		reply->status = status_from_byte(nla_get_u8(status));
}

/* The kernel acknowledges a set that the driver refused; the verdict is a byte in the reply. */
int dcb_send(struct nl_msg *request, int status_attribute, struct error *err)
{
	struct reply reply = { .attribute = status_attribute, .status = 1 };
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

int dcb_get_present(const char *netdev, struct dcb_state *ret_state, struct error *err)
{
	int r = dcb_get(netdev, ret_state);

	if (r < 0)
		return error_errno(err, r, "cannot read the present setting");
	return 0;
}

static int put_entries(struct nl_msg *request, uint64_t dscps, const uint8_t *these,
		       const uint8_t *but)
{
	int count = 0;

	for (int dscp = 0; dscp < DSCP_VALUES; dscp++) {
		for (int priority = 0; set_holds(dscps, dscp) && priority < PRIORITIES;
		     priority++) {
			struct dcb_app app = { .selector = IEEE_8021QAZ_APP_SEL_DSCP,
					       .priority = priority,
					       .protocol = dscp };

			if (!set_holds(these[dscp] & ~but[dscp], priority))
				continue;
			nla_put(request, DCB_ATTR_IEEE_APP, sizeof(app), &app);
			count++;
		}
	}
	return count;
}

int dcb_put_apps(struct nl_msg *request, uint64_t last, const uint8_t *these, const uint8_t *but)
{
	struct nlattr *table = nla_nest_start(request, DCB_ATTR_IEEE_APP_TABLE);
	int count = put_entries(request, ~last, these, but);

	count += put_entries(request, last, these, but);
	nla_nest_end(request, table);
	return count;
}

void dcb_fill_ets(const struct value *value, struct ieee_ets *ets)
{
	memcpy(ets->prio_tc, value->bytes + ETS_PRIORITY_TC, PRIORITIES);
	memcpy(ets->tc_tsa, value->bytes + ETS_ALGORITHM, PRIORITIES);
	memcpy(ets->tc_tx_bw, value->bytes + ETS_SHARE, PRIORITIES);
}

/* To mlx5 the delay is the cable's length, and not every version takes 0 for "as it is". */
struct ieee_pfc dcb_pfc(const struct nic *nic, uint8_t priorities)
{
	return (struct ieee_pfc){ .pfc_en = priorities, .delay = nic->cable_length.value };
}

int dcb_explain_pfc(int r, struct error *err)
{
	if (r != -ENOMEM)
		return r;
	return error_set(err, r,
			 "the receive buffer of a priority is too small to be lossless; the next "
			 "`railhead apply` enlarges it, or says why it cannot");
}
