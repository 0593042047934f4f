/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's ethtool calls. Every one takes the kernel's lock of all networking. */
#pragma once

#include <linux/ethtool.h>
#include <stdbool.h>
#include <stdint.h>

/* These return 0 or a negative errno. `request` is one of the structs of linux/ethtool.h. */
int ethtool_call(const char *netdev, void *request);

struct statistics {
	struct ethtool_gstrings *names;
	struct ethtool_stats *values;
};

/* All of them, as `ethtool -S` shows: no part can be asked for. */
int statistics_read(const char *netdev, struct statistics *ret_statistics);
void statistics_free(struct statistics *statistics);
/* Returns whether the driver has one of that name. */
bool statistics_find(const struct statistics *statistics, const char *name, uint64_t *ret_value);

/* A netlink request about one netdev, to add attributes to. NULL where the kernel takes none. */
struct nl_msg *ethtool_request(const char *netdev, int command);
