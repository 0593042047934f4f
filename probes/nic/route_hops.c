// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/nic/route_hops.h"

#include <linux/nexthop.h>
#include <linux/rtnetlink.h>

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

uint32_t route_number_in(struct nlmsghdr *answer, int header_size, int type, uint32_t otherwise)
{
	const struct nlattr *attribute = nlmsg_find_attr(answer, header_size, type);

	return attribute ? nla_get_u32(attribute) : otherwise;
}

static void read_nexthop(struct nlmsghdr *answer, void *context)
{
	const struct nhmsg *header = nlmsg_data(answer);
	const struct nlattr *group = nlmsg_find_attr(answer, sizeof(*header), NHA_GROUP);
	struct nexthop hop = { .id = route_number_in(answer, sizeof(*header), NHA_ID, 0),
			       .ifindex = (int)route_number_in(answer, sizeof(*header), NHA_OIF, 0),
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
	uint32_t nexthop = route_number_in(answer, sizeof(*header), RTA_NH_ID, 0);
	const struct dump *dump = context;
	struct route_hop route = {
		.destination = { .family = header->rtm_family, .length = header->rtm_dst_len },
		.table = route_number_in(answer, sizeof(*header), RTA_TABLE, header->rtm_table),
		.metric = route_number_in(answer, sizeof(*header), RTA_PRIORITY, 0),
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
		add_hop(dump->hops, route,
			(int)route_number_in(answer, sizeof(*header), RTA_OIF, 0),
			header->rtm_flags);
}

int route_dump(int type, size_t header_size, netlink_reader *reader, void *context)
{
	AUTO(release_message) struct nl_msg *request = must(nlmsg_alloc_simple(type, NLM_F_DUMP));
	int r;

	memset(must(nlmsg_reserve(request, header_size, NLMSG_ALIGNTO)), 0, header_size);
	r = netlink_request(NETLINK_ROUTE, request, reader, context);
	/* A kernel that has no such objects has none to lose. */
	return r == -EOPNOTSUPP ? 0 : r;
}

int route_hops_read(int longest_prefix, struct route_hops *ret_hops)
{
	struct dump dump = { .longest_prefix = longest_prefix, .hops = ret_hops };
	int r = route_dump(RTM_GETNEXTHOP, sizeof(struct nhmsg), read_nexthop, &dump);

	if (r == 0)
		r = route_dump(RTM_GETROUTE, sizeof(struct rtmsg), read_route, &dump);
	free(dump.nexthops);
	return r;
}

void route_hops_free(struct route_hops *hops)
{
	free(hops->list);
	*hops = (struct route_hops){ 0 };
}
