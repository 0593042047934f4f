// SPDX-License-Identifier: GPL-2.0-or-later
/* The module of an Ethernet port's cable, through ethtool. InfiniBand ports have no such call. */
#include <netlink/genl/genl.h>

#include "probes/base/ethtool.h"
#include "probes/base/netlink.h"
#include "probes/machine/reader.h"
#include "probes/nic/module_memory.h"

/* From linux/ethtool_netlink.h, which the oldest supported distributions lack. */
#define MSG_MODULE_EEPROM_GET 31
#define ATTR_OFFSET 2
#define ATTR_LENGTH 3
#define ATTR_PAGE 4
#define ATTR_I2C_ADDRESS 6
#define ATTR_DATA 7

#define MODULE_ADDRESS 0x50

struct piece {
	uint8_t *bytes;
	size_t size;
	bool filled;
};

static void take_piece(struct nlmsghdr *answer, void *context)
{
	const struct nlattr *data = nlmsg_find_attr(answer, GENL_HDRLEN, ATTR_DATA);
	struct piece *piece = context;

	piece->filled = data && (size_t)nla_len(data) == piece->size;
	if (piece->filled)
		memcpy(piece->bytes, nla_data(data), piece->size);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): take_piece() writes them */
static int read_piece(const void *netdev, int page, int offset, size_t size, uint8_t *ret_bytes)
{
	AUTO(release_message)
	struct nl_msg *request = ethtool_request(netdev, MSG_MODULE_EEPROM_GET);
	struct piece piece = { .bytes = ret_bytes, .size = size };
	int r;

	if (!request)
		return -EOPNOTSUPP;
	nla_put_u32(request, ATTR_OFFSET, offset);
	nla_put_u32(request, ATTR_LENGTH, size);
	nla_put_u8(request, ATTR_PAGE, page);
	nla_put_u8(request, ATTR_I2C_ADDRESS, MODULE_ADDRESS);
	r = netlink_request(NETLINK_GENERIC, request, take_piece, &piece);
	return r == 0 && !piece.filled ? -EBADMSG : r;
}

/* By what was found before the error. */
static struct fact failure_of(const struct nic *nic, int error)
{
	/* ENODEV: a container can have the host's /sys without the host's interfaces. */
	if (error == -EOPNOTSUPP || error == -ENODEV)
		return (struct fact){ .state = FACT_UNSEEN };
	/* So it is with no cable, on a backplane, and where the card keeps its module to itself. */
	if (unseen(nic->module_kind) && (error == -EIO || error == -EINVAL))
		return (struct fact){ .state = FACT_ABSENT };
	return fact_unreadable(error);
}

static void read_cable(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	struct module_bus bus = { .read = read_piece, .context = nic->netdev_key.s };
	struct fact is;
	int r;

	block_reset(nic, &cable_block, (struct fact){ 0 });
	r = module_memory_read(&bus, nic);
	if (r == 0)
		return;
	is = failure_of(nic, r);
	block_reset(nic, &cable_block, (struct fact){ 0 });
	nic->module_kind.is = is;
}

static bool needs_module(const struct reading *reading)
{
	const struct function *function = reading->function;

	/* A VF would keep the lock for seconds, and then be refused. */
	return has_ethernet_netdev(reading) && !is_true(function->vf) &&
	       !known(function->nic.module_age);
}

const struct reader cable_reader = {
	.name = "cable",
	.what = "its cable's module",
	.facts = &cable_block,
	.pass = PASS_CABLES,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_CABLES,
	.flags = LIVE_ONLY | ASKS_FIRMWARE | TAKES_NETWORK_LOCK | OPTIONAL,
	.applies = needs_module,
	.read = read_cable,
};
