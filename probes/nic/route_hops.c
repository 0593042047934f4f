// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/nic/route_hops.h"

#include <linux/nexthop.h>
#include <linux/rtnetlink.h>

#include "probes/base/netlink.h"

struct nexthop {
	uint32_t id;
	uint32_t member; /* of a group, which has an entry for each */
	int ifindex;
	unsigned int flags;
};

struct dump {
	int longest_prefix;
	struct route_hops *hops;
	struct nexthop *nexthops;
	size_t nexthop_count;
};

static void read_nexthop(struct nlmsghdr *answer, void *context)
{
	const struct nhmsg *header = nlmsg_data(answer);
	const struct nlattr *group = nlmsg_find_attr(answer, sizeof(*header), NHA_GROUP);
	struct nexthop hop = { .id = netlink_u32(answer, sizeof(*header), NHA_ID, 0),
			       .ifindex = (int)netlink_u32(answer, sizeof(*header), NHA_OIF, 0),
			       .flags = header->nh_flags };
	struct dump *dump = context;

	if (!group) {
		append(dump->nexthops, dump->nexthop_count, hop);
		return;
	}
	for (size_t i = 0; i < nla_len(group) / sizeof(struct nexthop_grp); i++) {
		hop.member = ((const struct nexthop_grp *)nla_data(group))[i].id;
		append(dump->nexthops, dump->nexthop_count, hop);
	}
}

static void add_hop(struct route_hops *hops, struct route_hop route, int ifindex,
		    unsigned int flags)
{
	route.link_down = flags & (RTNH_F_LINKDOWN | RTNH_F_DEAD);
	route.ifindex = ifindex;
	append(hops->list, hops->count, route);
}

/* The kernel allows no group in a group. */
static void add_nexthop(const struct dump *dump, const struct route_hop *route, uint32_t id)
{
	for_each_entry(hop, dump->nexthops, dump->nexthop_count) {
		if (hop->id == id && hop->member)
			add_nexthop(dump, route, hop->member);
		else if (hop->id == id)
			add_hop(dump->hops, *route, hop->ifindex, hop->flags);
	}
}

static void add_paths(const struct dump *dump, const struct route_hop *route,
		      const struct nlattr *paths)
{
	struct rtnexthop *hop = nla_data(paths);

	for (int left = nla_len(paths); left >= (int)sizeof(*hop) && RTNH_OK(hop, left);
	     left -= RTNH_ALIGN(hop->rtnh_len), hop = RTNH_NEXT(hop))
		add_hop(dump->hops, *route, hop->rtnh_ifindex, hop->rtnh_flags);
}

static void read_route(struct nlmsghdr *answer, void *context)
{
	const struct rtmsg *header = nlmsg_data(answer);
	const struct nlattr *destination = nlmsg_find_attr(answer, sizeof(*header), RTA_DST);
	const struct nlattr *paths = nlmsg_find_attr(answer, sizeof(*header), RTA_MULTIPATH);
	uint32_t nexthop = netlink_u32(answer, sizeof(*header), RTA_NH_ID, 0);
	const struct dump *dump = context;
	struct route_hop route = {
		.destination = { .family = header->rtm_family, .length = header->rtm_dst_len },
		.table = netlink_u32(answer, sizeof(*header), RTA_TABLE, header->rtm_table),
		.metric = netlink_u32(answer, sizeof(*header), RTA_PRIORITY, 0),
		.for_one_source = header->rtm_src_len,
	};

	if (header->rtm_type != RTN_UNICAST || header->rtm_dst_len > dump->longest_prefix ||
	    (header->rtm_family != AF_INET && header->rtm_family != AF_INET6))
		return;
	if (destination)
		nla_memcpy(route.destination.bytes, destination, sizeof(route.destination.bytes));
	if (nexthop)
		add_nexthop(dump, &route, nexthop);
	else if (paths)
		add_paths(dump, &route, paths);
	else
		add_hop(dump->hops, route, (int)netlink_u32(answer, sizeof(*header), RTA_OIF, 0),
			header->rtm_flags);
}

int route_hops_read(int longest_prefix, struct route_hops *ret_hops)
{
	struct dump dump = { .longest_prefix = longest_prefix, .hops = ret_hops };
	int r = netlink_route_dump(RTM_GETNEXTHOP, sizeof(struct nhmsg), read_nexthop, &dump);

	if (r == 0)
		r = netlink_route_dump(RTM_GETROUTE, sizeof(struct rtmsg), read_route, &dump);
	free(dump.nexthops);
	return r;
}

void route_hops_free(struct route_hops *hops)
{
	free(hops->list);
	*hops = (struct route_hops){ 0 };
}
