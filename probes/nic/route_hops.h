/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The running kernel's unicast routes, in every table and form, as a list of hops. */
#pragma once

#include "probes/facts/ip.h"

struct route_hop {
	struct ip destination;
	uint32_t table, metric;
	int ifindex;
	bool for_one_source;
	bool link_down;
};

struct route_hops {
	struct route_hop *list;
	size_t count;
};

/* Leaves out the routes whose prefix is longer than `longest_prefix`. */
int route_hops_read(int longest_prefix, struct route_hops *ret_hops);
void route_hops_free(struct route_hops *hops);
