// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/nic/route_table.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/fib_rules.h>
#include <linux/rtnetlink.h>
#include <net/route.h>
#include <stdio.h>

#include "probes/base/netlink.h"
#include "probes/nic/route_hops.h"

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
	if (rule->src_len || rule->dst_len > IP_DEFAULT_LENGTH || rule->tos)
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
	uint32_t table = netlink_u32(answer, sizeof(*rule), FRA_TABLE, rule->table);
	const struct default_routes *routes = context;

	if (rule->action != FR_ACT_TO_TBL || !takes_ordinary_traffic(answer))
		return;
	for_each_entry(route, routes->list, routes->count)
		if (route->family == rule->family && route->table == table)
			route->selective = false;
}

static int read_live(struct default_routes *routes)
{
	AUTO(route_hops_free) struct route_hops hops = { 0 };
	int r = route_hops_read(IP_DEFAULT_LENGTH, &hops);

	for_each_entry(hop, hops.list, hops.count) {
		struct default_route route = { .family = hop->destination.family,
					       .table = hop->table,
					       .metric = hop->metric,
					       .prefix = hop->destination.length,
					       .first_byte = hop->destination.bytes[0],
					       .link_down = hop->link_down };

		/* No rule can open a route for one source to all, so it is in no table. */
		if (hop->for_one_source)
			route.table = RT_TABLE_UNSPEC;
		route.selective = route.table != RT_TABLE_MAIN;
		if (if_indextoname(hop->ifindex, route.netdev))
			append(routes->list, routes->count, route);
	}
	return r < 0 ? r
		     : netlink_route_dump(RTM_GETRULE, sizeof(struct fib_rule_hdr), read_rule,
					  routes);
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
		if (route.prefix <= IP_DEFAULT_LENGTH)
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
		if (route.prefix > IP_DEFAULT_LENGTH || strtoul(flags, NULL, 16) & RTF_REJECT)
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
