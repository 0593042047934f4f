// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/nic/route_table.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/fib_rules.h>
#include <linux/nexthop.h>
#include <linux/rtnetlink.h>
#include <net/route.h>
#include <stdio.h>

/* VPNs split the default route in halves or quarters, and 2000::/3 is all of IPv6 in use. */
#define LONGEST_PREFIX 3

struct nexthop {
	uint32_t id;
	uint32_t member; /* of a group, which has an entry for each */
	int ifindex;
	unsigned int flags;
};

struct dump {
	struct default_routes *routes;
	struct nexthop *nexthops;
	size_t nexthop_count;
};

static uint32_t number_in(struct nlmsghdr *answer, int header_size, int type, uint32_t otherwise)
{
	const struct nlattr *attribute = nlmsg_find_attr(answer, header_size, type);

	return attribute ? nla_get_u32(attribute) : otherwise;
}

static void read_nexthop(struct nlmsghdr *answer, void *context)
{
	const struct nhmsg *header = nlmsg_data(answer);
	const struct nlattr *group = nlmsg_find_attr(answer, sizeof(*header), NHA_GROUP);
	struct nexthop hop = { .id = number_in(answer, sizeof(*header), NHA_ID, 0),
			       .ifindex = (int)number_in(answer, sizeof(*header), NHA_OIF, 0),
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

static void add_hop(struct default_routes *routes, struct default_route route, int ifindex,
		    unsigned int flags)
{
	route.link_down = flags & (RTNH_F_LINKDOWN | RTNH_F_DEAD);
	if (if_indextoname(ifindex, route.netdev))
		append(routes->list, routes->count, route);
}

/* The kernel allows no group in a group. */
static void add_nexthop(const struct dump *dump, const struct default_route *route, uint32_t id)
{
	for_each_entry(hop, dump->nexthops, dump->nexthop_count) {
		if (hop->id == id && hop->member)
			add_nexthop(dump, route, hop->member);
		else if (hop->id == id)
			add_hop(dump->routes, *route, hop->ifindex, hop->flags);
	}
}

static void add_paths(const struct dump *dump, const struct default_route *route,
		      const struct nlattr *paths)
{
	struct rtnexthop *hop = nla_data(paths);

	for (int left = nla_len(paths); left >= (int)sizeof(*hop) && RTNH_OK(hop, left);
	     left -= RTNH_ALIGN(hop->rtnh_len), hop = RTNH_NEXT(hop))
		add_hop(dump->routes, *route, hop->rtnh_ifindex, hop->rtnh_flags);
}

static void read_route(struct nlmsghdr *answer, void *context)
{
	const struct rtmsg *header = nlmsg_data(answer);
	const struct nlattr *destination = nlmsg_find_attr(answer, sizeof(*header), RTA_DST);
	const struct nlattr *paths = nlmsg_find_attr(answer, sizeof(*header), RTA_MULTIPATH);
	uint32_t nexthop = number_in(answer, sizeof(*header), RTA_NH_ID, 0);
	const struct dump *dump = context;
	struct default_route route = {
		.family = header->rtm_family,
		.table = number_in(answer, sizeof(*header), RTA_TABLE, header->rtm_table),
		.metric = number_in(answer, sizeof(*header), RTA_PRIORITY, 0),
		.prefix = header->rtm_dst_len,
		.first_byte = destination ? nla_get_u8(destination) : 0,
	};

	if (header->rtm_type != RTN_UNICAST || route.prefix > LONGEST_PREFIX ||
	    (route.family != AF_INET && route.family != AF_INET6))
		return;
	/* No rule can open a route for one source to all, so it is in no table. */
	if (header->rtm_src_len)
		route.table = RT_TABLE_UNSPEC;
	route.selective = route.table != RT_TABLE_MAIN;
	if (nexthop)
		add_nexthop(dump, &route, nexthop);
	else if (paths)
		add_paths(dump, &route, paths);
	else
		add_hop(dump->routes, route, (int)number_in(answer, sizeof(*header), RTA_OIF, 0),
			header->rtm_flags);
}

/* Whether a program that binds to nothing, and marks nothing, is sent to the rule's table. */
static bool takes_ordinary_traffic(struct nlmsghdr *answer)
{
	static const int selectors[] = { FRA_OIFNAME,	  FRA_FWMARK,	 FRA_L3MDEV,
					 FRA_TUN_ID,	  FRA_UID_RANGE, FRA_SPORT_RANGE,
					 FRA_DPORT_RANGE, FRA_IP_PROTO };
	const struct fib_rule_hdr *rule = nlmsg_data(answer);
	const struct nlattr *input = nlmsg_find_attr(answer, sizeof(*rule), FRA_IIFNAME);

	if (rule->flags & FIB_RULE_INVERT)
		return true;
	if (rule->src_len || rule->dst_len > LONGEST_PREFIX || rule->tos)
		return false;
	for_each_row(selector, selectors)
		if (nlmsg_find_attr(answer, sizeof(*rule), *selector))
			return false;
	/* The node's own packets come in by lo. */
	return !input || nla_strcmp(input, "lo") == 0;
}

static void read_rule(struct nlmsghdr *answer, void *context)
{
	const struct fib_rule_hdr *rule = nlmsg_data(answer);
	uint32_t table = number_in(answer, sizeof(*rule), FRA_TABLE, rule->table);
	const struct dump *dump = context;

	if (rule->action != FR_ACT_TO_TBL || !takes_ordinary_traffic(answer))
		return;
	for_each_entry(route, dump->routes->list, dump->routes->count)
		if (route->family == rule->family && route->table == table)
			route->selective = false;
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

static int read_live(struct default_routes *routes)
{
	struct dump dump = { .routes = routes };
	int r = route_dump(RTM_GETNEXTHOP, sizeof(struct nhmsg), read_nexthop, &dump);

	if (r == 0)
		r = route_dump(RTM_GETROUTE, sizeof(struct rtmsg), read_route, &dump);
	if (r == 0)
		r = route_dump(RTM_GETRULE, sizeof(struct fib_rule_hdr), read_rule, &dump);
	free(dump.nexthops);
	return r;
}

bool route_row_parse(char *line, struct route_row *ret_row)
{
	enum {
		DESTINATION,
		GATEWAY,
		FLAGS,
		REFERENCES,
		USE,
		METRIC,
		MASK,
		COLUMNS
	};
	uint32_t column[COLUMNS];
	char *next = line + strcspn(line, " \t");

	text_copy(ret_row->netdev, MIN(sizeof(ret_row->netdev), (size_t)(next - line) + 1), line);
	for (int i = 0; i < COLUMNS; i++)
		column[i] = strtoul(next, &next, i == METRIC ? 10 : 16);
	ret_row->destination = column[DESTINATION];
	ret_row->gateway = column[GATEWAY];
	ret_row->flags = column[FLAGS];
	ret_row->metric = column[METRIC];
	ret_row->mask = column[MASK];
	return ret_row->netdev[0] && !text_equal(ret_row->netdev, "Iface");
}

/* This file shows the main table only. */
static int read_captured_ipv4(const struct dir *root, struct default_routes *routes)
{
	AUTO_FREE char *text = NULL;
	ssize_t length = dir_read_all(root, "proc/net/route", ROUTE_FILE_LIMIT, &text);

	if (length < 0)
		return (int)length;
	for_each_line(line, text) {
		struct default_route route = { .family = AF_INET, .table = RT_TABLE_MAIN };
		struct route_row row;

		if (!route_row_parse(line, &row) || row.flags & RTF_REJECT)
			continue;
		text_copy(route.netdev, sizeof(route.netdev), row.netdev);
		route.metric = row.metric;
		route.prefix = __builtin_popcount(row.mask);
		route.first_byte = ntohl(row.destination) >> 24;
		if (route.prefix <= LONGEST_PREFIX)
			append(routes->list, routes->count, route);
	}
	return 0;
}

/* This one shows all tables and names none, so only a lone interface is taken for the main one's.
 */
static int read_captured_ipv6(const struct dir *root, struct default_routes *routes)
{
	AUTO_FREE char *text = NULL;
	ssize_t length = dir_read_all(root, "proc/net/ipv6_route", ROUTE_FILE_LIMIT, &text);
	size_t first = routes->count;
	bool several = false;

	if (length < 0)
		return length == -ENOENT ? 0 : (int)length;
	for_each_line(line, text) {
		struct default_route route = { .family = AF_INET6 };
		char start[3], prefix[3], flags[9];

		if (sscanf(line, "%2s%*s %2s %*s %*s %*s %*s %*s %*s %8s %15s", start, prefix,
			   flags, route.netdev) != 4)
			continue;
		route.prefix = strtoul(prefix, NULL, 16);
		route.first_byte = strtoul(start, NULL, 16);
		if (route.prefix > LONGEST_PREFIX || strtoul(flags, NULL, 16) & RTF_REJECT)
			continue;
		append(routes->list, routes->count, route);
		several |= !text_equal(route.netdev, routes->list[first].netdev);
	}
	for (size_t i = first; i < routes->count; i++)
		routes->list[i].selective = several;
	return 0;
}

static bool outranks(const struct default_route *route, const struct default_route *other)
{
	return route->family == other->family && route->table == other->table &&
	       route->prefix == other->prefix && route->first_byte == other->first_byte &&
	       route->metric < other->metric;
}

int default_routes_read(const struct dir *root, struct default_routes *ret_routes)
{
	int r = root->live ? read_live(ret_routes) : read_captured_ipv4(root, ret_routes);

	if (r == 0 && !root->live)
		r = read_captured_ipv6(root, ret_routes);
	for_each_entry(route, ret_routes->list, ret_routes->count)
		for_each_entry(rival, ret_routes->list, ret_routes->count)
			route->outranked |= outranks(rival, route);
	return r;
}

void default_routes_free(struct default_routes *routes)
{
	free(routes->list);
	*routes = (struct default_routes){ 0 };
}
