// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/ethtool.h"

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "probes/base/netlink.h"

/* From linux/ethtool_netlink.h, which the oldest supported distributions lack. */
#define MSG_LINKSTATE_GET 6
#define ATTR_HEADER 1
#define ATTR_HEADER_DEV_NAME 2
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

void ethtool_read_down_reason(struct nic *nic)
{
	AUTO(release_socket) struct nl_sock *socket = netlink_open(NETLINK_GENERIC);
	AUTO(release_message) struct nl_msg *request = must(nlmsg_alloc());
	int family = socket ? genl_ctrl_resolve(socket, "ethtool") : -1;
	struct nlattr *header;

	if (family < 0)
		return;
	genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, 0, MSG_LINKSTATE_GET, 1);
	header = nla_nest_start(request, ATTR_HEADER | NLA_F_NESTED);
	nla_put_string(request, ATTR_HEADER_DEV_NAME, nic->netdev_key.s);
	nla_nest_end(request, header);
	netlink_request(NETLINK_GENERIC, request, parse_answer, nic);
}
