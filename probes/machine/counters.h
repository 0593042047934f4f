/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The forms of error counter, which both the readers and the traffic test take. */
#pragma once

#include "probes/base/ethtool.h"
#include "probes/facts/node.h"

#define LINK_LOSSES_STATISTIC "link_down_events_phy"

struct counter counter_of(uint64_t value);
/* A file that holds one number. */
struct counter counter_read_file(const struct dir *dir, const char *path);
/* The same, in whole `unit`s. */
struct counter counter_read_scaled(const struct dir *dir, const char *path, int64_t unit);
/* The total of one of a function's aer_dev_* files. */
struct counter counter_read_aer(const struct dir *dir, const char *name);
/* ethtool's statistics of an mlx5 port. -EOPNOTSUPP for any other. */
int counters_read_statistics(const struct function *function, struct statistics *ret_statistics);
/* Unseen where the driver has none of that name. */
struct counter counter_in(const struct statistics *statistics, const char *name);
/* How often the physical link was lost, by ethtool. Unseen where only the carrier can tell. */
struct counter counter_read_link_losses(const struct function *function);
/* Changes whenever the link bounces or the netdev is made anew; "" if unknown. It takes no lock. */
struct name_key netdev_link_life(const struct dir *netdev, struct number carrier_changes);
