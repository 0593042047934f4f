/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions to the running kernel's routing. None of them needs a privilege or sends a packet. */
#pragma once

#include "probes/facts/ip.h"
#include "probes/facts/netdev.h"

/* The address and the interface of a GID. */
struct route_source {
	struct ip address;
	int ifindex;
};

struct route_answer {
	enum route_outcome outcome;
	int ifindex;	   /* that the route leaves by */
	struct ip gateway; /* of no family where there is none */
};

/* What the RDMA core learns when a queue pair with that GID is connected to `peer`. */
int route_query(const struct route_source *source, const struct ip *peer,
		struct route_answer *ret_answer);
/* Whether it is one of the node's own addresses. */
bool route_is_local(const struct ip *address);
/* Whether the kernel takes in a packet or an ARP request from `peer` to that GID. */
struct number route_accepts(const struct route_source *source, const struct ip *peer);
/* Whether the last attempt to find that neighbour's MAC address got no answer. */
struct number route_neighbour_failed(int ifindex, const struct ip *neighbour);
