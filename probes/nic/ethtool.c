// SPDX-License-Identifier: GPL-2.0-or-later
/* What ethtool would tell of a netdev. */
#include <netlink/genl/genl.h>

#include "probes/base/ethtool.h"
#include "probes/base/netlink.h"
#include "probes/machine/reader.h"

/* From linux/ethtool_netlink.h, which the oldest supported distributions lack. */
#define MSG_LINKSTATE_GET 6
#define ATTR_EXT_STATE 5

static const char *const reasons[] = {
	"autonegotiation failed",
	"link training failed",
	"the two ends disagree on coding or FEC",
	"bad signal integrity",
	"no cable",
	"unsupported or faulty cable",
	"the module's EEPROM is unreadable",
	"calibration failed",
	"the module draws too much power",
	"the module is overheated",
	"module fault",
};

static void parse_answer(struct nlmsghdr *answer, void *context)
{
	const struct nlattr *state = nlmsg_find_attr(answer, GENL_HDRLEN, ATTR_EXT_STATE);
	struct nic *nic = context;

	if (state && nla_get_u8(state) < ARRAY_SIZE(reasons))
		set_text(nic->down_reason, reasons[nla_get_u8(state)]);
}

static void read_down_reason(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	AUTO(release_message)
	struct nl_msg *request = ethtool_request(nic->netdev_key.s, MSG_LINKSTATE_GET);

	if (request)
		netlink_request(NETLINK_GENERIC, request, parse_answer, nic);
}

static bool has_no_carrier(const struct reading *reading)
{
	return has_ethernet_netdev(reading) && is_false(reading->function->nic.carrier);
}

const struct reader down_reason_reader = {
	.name = "down_reason",
	.what = "why its link is down",
	.facts = &down_reason_block,
	.pass = PASS_NETWORK,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.flags = LIVE_ONLY | ASKS_FIRMWARE | TAKES_NETWORK_LOCK,
	.applies = has_no_carrier,
	.read = read_down_reason,
};

static void read_pause(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	struct ethtool_pauseparam pause = { .cmd = ETHTOOL_GPAUSEPARAM };
	int r = ethtool_call(nic->netdev_key.s, &pause);

	nic->pause = (struct number){ 0 };
	if (r == 0)
		nic->pause = number_of(!!pause.rx_pause * PAUSE_RX | !!pause.tx_pause * PAUSE_TX);
	else if (r != -EOPNOTSUPP)
		set_unreadable(nic->pause, r);
}

const struct reader pause_reader = {
	.name = "pause",
	.what = "its global pause",
	.facts = &pause_block,
	.pass = PASS_NETWORK,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH | WANT_QOS,
	.flags = LIVE_ONLY | ASKS_FIRMWARE | TAKES_NETWORK_LOCK,
	.applies = has_ethernet_netdev,
	.read = read_pause,
};
