// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/nic/dcb.h"

#include <linux/rtnetlink.h>

#include "probes/machine/reader.h"

/* Room for an entry for every DSCP at every priority. */
#define MESSAGE_SIZE 8192

struct nl_msg *dcb_message(int type, uint8_t command, const char *netdev)
{
	struct nl_msg *message = must(nlmsg_alloc_size(MESSAGE_SIZE));
	struct dcbmsg header = { .dcb_family = AF_UNSPEC, .cmd = command };

	nlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, type, 0, 0);
	nlmsg_append(message, &header, sizeof(header), NLMSG_ALIGNTO);
	nla_put_string(message, DCB_ATTR_IFNAME, netdev);
	return message;
}

/* Payloads are aligned to four bytes only, so they are copied out. */
static bool copy_payload(const struct nlattr *attribute, void *to, size_t size)
{
	if (!attribute || nla_len(attribute) < (int)size)
		return false;
	memcpy(to, nla_data(attribute), size);
	return true;
}

static void parse_app_table(struct nlattr *table, struct dcb_state *state)
{
	struct nlattr *entry;
	struct dcb_app app;
	int left;

	nla_for_each_nested(entry, table, left)
		if (nla_type(entry) == DCB_ATTR_IEEE_APP &&
		    copy_payload(entry, &app, sizeof(app)) &&
		    app.selector == IEEE_8021QAZ_APP_SEL_DSCP && app.protocol < DSCP_VALUES &&
		    app.priority < PRIORITIES)
			state->dscp_map[app.protocol] |= 1 << app.priority;
}

static void parse_answer(struct nlmsghdr *answer, void *context)
{
	struct nlattr *top[DCB_ATTR_MAX + 1], *ieee[DCB_ATTR_IEEE_MAX + 1];
	struct dcb_state *state = context;

	if (nlmsg_parse(answer, sizeof(struct dcbmsg), top, DCB_ATTR_MAX, NULL) < 0)
		return;
	state->has_dcbx = copy_payload(top[DCB_ATTR_DCBX], &state->dcbx, sizeof(state->dcbx));
	if (!top[DCB_ATTR_IEEE] ||
	    nla_parse_nested(ieee, DCB_ATTR_IEEE_MAX, top[DCB_ATTR_IEEE], NULL) < 0)
		return;
	state->has_ets = copy_payload(ieee[DCB_ATTR_IEEE_ETS], &state->ets, sizeof(state->ets));
	state->has_pfc = copy_payload(ieee[DCB_ATTR_IEEE_PFC], &state->pfc, sizeof(state->pfc));
	state->has_max_rate = copy_payload(ieee[DCB_ATTR_IEEE_MAXRATE], &state->max_rate,
					   sizeof(state->max_rate));
	state->has_buffers =
		copy_payload(ieee[DCB_ATTR_DCB_BUFFER], &state->buffers, sizeof(state->buffers));
	if (ieee[DCB_ATTR_IEEE_APP_TABLE])
		parse_app_table(ieee[DCB_ATTR_IEEE_APP_TABLE], state);
}

int dcb_get(const char *netdev, struct dcb_state *ret_state)
{
	AUTO(release_message)
	struct nl_msg *request = dcb_message(RTM_GETDCB, DCB_CMD_IEEE_GET, netdev);

	*ret_state = (struct dcb_state){ 0 };
	return netlink_request(NETLINK_ROUTE, request, parse_answer, ret_state);
}

static struct byte_list bytes_of(struct fact is, const uint8_t *bytes, uint8_t count)
{
	struct byte_list list = { .is = is };

	if (known(list)) {
		list.count = count;
		memcpy(list.value, bytes, count);
	}
	return list;
}

/* One register holds ETS and the limits, so a card that shows the one can show the other. */
static void take_rates(const struct dcb_state *state, struct nic *nic)
{
	nic->tc_max_rate = (struct number_list){ 0 };
	if (state->has_ets && !state->has_max_rate)
		set_unreadable(nic->tc_max_rate, EIO);
	if (!state->has_max_rate)
		return;
	nic->tc_max_rate = (struct number_list){ .is.state = FACT_KNOWN, .count = PRIORITIES };
	for (int class = 0; class < PRIORITIES; class ++)
		nic->tc_max_rate.value[class] =
			(int32_t)MIN(state->max_rate.tc_maxrate[class] / 1000, NUMBER_MAX);
}

/* Older cards have no buffers to show, and mlx5 then gives no cable length either. */
static void take_buffers(const struct dcb_state *state, struct nic *nic)
{
	struct fact is = { .state = FACT_UNSEEN };

	if (state->has_buffers)
		is = (struct fact){ .state = FACT_KNOWN };
	else if (state->pfc.delay)
		is = fact_unreadable(EIO);
	nic->priority_buffer = bytes_of(is, state->buffers.prio2buffer, PRIORITIES);
	nic->buffer_room =
		(struct number){ .is = is, .value = MIN(state->buffers.total_size, NUMBER_MAX) };
	nic->cable_length =
		(struct number){ .is = is, .value = state->has_buffers ? state->pfc.delay : 0 };
	nic->buffer_sizes = (struct number_list){ .is = is, .count = PRIORITIES };
	for (int buffer = 0; buffer < PRIORITIES; buffer++)
		nic->buffer_sizes.value[buffer] =
			(int32_t)MIN(state->buffers.buffer_size[buffer], NUMBER_MAX);
}

/* Of an object that the answer lacks. `r` is what asking gave. */
static struct fact why_missing(int r)
{
	if (r == -EOPNOTSUPP)
		return (struct fact){ .state = FACT_ABSENT };
	return fact_unreadable(r < 0 ? r : EIO);
}

static void take_state(int r, const struct dcb_state *state, struct nic *nic)
{
	const struct fact there = { .state = FACT_KNOWN }, missing = why_missing(r);
	const struct fact ets = state->has_ets ? there : missing;

	nic->dcbx =
		(struct number){ .is = state->has_dcbx ? there : missing, .value = state->dcbx };
	nic->pfc = (struct number){ .is = state->has_pfc ? there : missing,
				    .value = state->pfc.pfc_en };
	nic->dscp_map = bytes_of(r == 0 ? there : missing, state->dscp_map, DSCP_VALUES);
	nic->priority_tc = bytes_of(ets, state->ets.prio_tc, PRIORITIES);
	nic->tc_algorithm = bytes_of(ets, state->ets.tc_tsa, PRIORITIES);
	nic->tc_share = bytes_of(ets, state->ets.tc_tx_bw, PRIORITIES);
	take_rates(state, nic);
	take_buffers(state, nic);
}

static void read_dcb(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	struct dcb_state state;
	int r = dcb_get(nic->netdev_key.s, &state);

	take_state(r, &state, nic);
}

static bool needs_dcb(const struct reading *reading)
{
	return has_ethernet_netdev(reading) && !known(reading->function->nic.qos_age);
}

const struct reader dcb_reader = {
	.name = "dcb",
	.what = "its QoS",
	.facts = &dcb_block,
	.pass = PASS_NETWORK,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH | WANT_QOS,
	.flags = LIVE_ONLY | ASKS_FIRMWARE | TAKES_NETWORK_LOCK,
	.applies = needs_dcb,
	.read = read_dcb,
};
