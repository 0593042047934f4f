// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/base/ethtool.h"

#include <errno.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include "probes/base/netlink.h"
#include "probes/base/text.h"

/* The kernel fills in as many statistics as there are by then, whatever room it was given. */
#define SPARE_STATISTICS 131072
#define STATISTICS_TRIES 3

/* From linux/ethtool_netlink.h, which the oldest supported distributions lack. */
#define ATTR_HEADER 1
#define ATTR_HEADER_DEV_NAME 2

int ethtool_call(const char *netdev, void *request)
{
	/* Any socket will do, and the units' sandbox allows none of the internet's. */
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq wrapper = { .ifr_data = request };

	text_copy(wrapper.ifr_name, sizeof(wrapper.ifr_name), netdev);
	return fd < 0 || ioctl(fd, SIOCETHTOOL, &wrapper) < 0 ? -errno : 0;
}

void statistics_free(struct statistics *statistics)
{
	free(statistics->names);
	free(statistics->values);
	*statistics = (struct statistics){ 0 };
}

/* -EAGAIN when the list changed between its names and its values, as it does with PFC. */
static int read_once(const char *netdev, struct statistics *statistics)
{
	struct ethtool_drvinfo driver = { .cmd = ETHTOOL_GDRVINFO };
	int r = ethtool_call(netdev, &driver);
	size_t room = (size_t)driver.n_stats + SPARE_STATISTICS;

	statistics->names = alloc_zeroed(sizeof(*statistics->names) + room * ETH_GSTRING_LEN);
	statistics->values = alloc_zeroed(sizeof(*statistics->values) + room * sizeof(uint64_t));
	statistics->names->cmd = ETHTOOL_GSTRINGS;
	statistics->names->string_set = ETH_SS_STATS;
	statistics->values->cmd = ETHTOOL_GSTATS;
	if (r == 0)
		r = ethtool_call(netdev, statistics->names);
	if (r == 0)
		r = ethtool_call(netdev, statistics->values);
	if (r == 0 && statistics->names->len != statistics->values->n_stats)
		r = -EAGAIN;
	if (r < 0)
		statistics_free(statistics);
	return r;
}

int statistics_read(const char *netdev, struct statistics *ret_statistics)
{
	int r = -EAGAIN;

	for (int tries = 0; r == -EAGAIN && tries < STATISTICS_TRIES; tries++)
		r = read_once(netdev, ret_statistics);
	return r;
}

bool statistics_find(const struct statistics *statistics, const char *name, uint64_t *ret_value)
{
	const char *names = (const char *)statistics->names->data;

	for (size_t i = 0; i < statistics->names->len; i++) {
		if (strncmp(names + i * ETH_GSTRING_LEN, name, ETH_GSTRING_LEN) == 0) {
			*ret_value = statistics->values->data[i];
			return true;
		}
	}
	return false;
}

struct nl_msg *ethtool_request(const char *netdev, int command)
{
	struct nl_msg *request = netlink_generic_message("ethtool", command);
	struct nlattr *header;

	if (!request)
		return NULL;
	header = nla_nest_start(request, ATTR_HEADER | NLA_F_NESTED);
	nla_put_string(request, ATTR_HEADER_DEV_NAME, netdev);
	nla_nest_end(request, header);
	return request;
}
