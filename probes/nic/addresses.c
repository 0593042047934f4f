// SPDX-License-Identifier: GPL-2.0-or-later
/* A rail's IP addresses, and the subnet that it is in. */
#include <linux/rtnetlink.h>

#include "probes/base/netlink.h"
#include "probes/machine/reader.h"
#include "probes/nic/route_table.h"

/* The running kernel tells the netdev by its index, a capture by its name. */
struct prefix {
	int ifindex;
	char netdev[IF_NAMESIZE];
	struct ip ip; /* a capture has only the network */
};

struct prefixes {
	struct prefix *list;
	size_t count;
};

static void read_address(struct nlmsghdr *answer, void *context)
{
	const struct ifaddrmsg *header = nlmsg_data(answer);
	const struct nlattr *local = nlmsg_find_attr(answer, sizeof(*header), IFA_LOCAL);
	struct prefix prefix = { .ifindex = (int)header->ifa_index };
	struct prefixes *prefixes = context;

	/* Where there are both, IFA_ADDRESS is the peer's. */
	if (!local)
		local = nlmsg_find_attr(answer, sizeof(*header), IFA_ADDRESS);
	if (!local || (header->ifa_family != AF_INET && header->ifa_family != AF_INET6))
		return;
	prefix.ip = ip_of(header->ifa_family, nla_data(local), header->ifa_prefixlen);
	if (prefix.ip.family == AF_INET || !ip_is_link_local(&prefix.ip))
		append(prefixes->list, prefixes->count, prefix);
}

static int list_captured(const struct dir *root, struct prefixes *prefixes)
{
	AUTO_FREE char *text = NULL;
	ssize_t length = dir_read_all(root, "proc/net/route", ROUTE_FILE_LIMIT, &text);
	struct route_row row;

	if (length < 0)
		return (int)length;
	for_each_line(line, text) {
		struct prefix prefix = { 0 };

		if (!route_row_parse(line, &row) || !row.mask || row.gateway)
			continue;
		text_copy(prefix.netdev, sizeof(prefix.netdev), row.netdev);
		prefix.ip = ip_of(AF_INET, &row.destination, __builtin_popcount(row.mask));
		append(prefixes->list, prefixes->count, prefix);
	}
	return 0;
}

static void find_subnet(const struct prefixes *prefixes, bool live, struct nic *nic)
{
	const char *netdev = netdev_addressed(nic);
	int ifindex = live ? (int)if_nametoindex(netdev) : 0;

	set_absent(nic->subnet);
	for_each_entry(prefix, prefixes->list, prefixes->count) {
		struct ip network = ip_network(&prefix->ip);

		if (network.family == AF_INET &&
		    (live ? prefix->ifindex == ifindex : text_equal(prefix->netdev, netdev))) {
			set_text(nic->subnet, ip_text(&network).s);
			return;
		}
	}
}

static void add_addresses_of(const struct prefixes *prefixes, const char *netdev, struct nic *nic)
{
	int ifindex = (int)if_nametoindex(netdev);

	for_each_entry(prefix, prefixes->list, prefixes->count)
		if (prefix->ifindex == ifindex)
			ip_list_add(&nic->addresses, &prefix->ip);
}

/* An address with a full prefix is often lent by lo to several interfaces, on purpose. */
static void find_twin(const struct prefixes *prefixes, struct nic *nic)
{
	int ifindex = (int)if_nametoindex(nic->gid_netdev_key.s);
	char netdev[IF_NAMESIZE];
	struct ip own;

	if (!ip_list_find(nic->addresses.value, nic->gid_address.value, &own))
		return;
	for_each_entry(prefix, prefixes->list, prefixes->count)
		if (prefix->ifindex != ifindex && ip_same_address(&prefix->ip, &own) &&
		    prefix->ip.length < ip_bits(&own) && if_indextoname(prefix->ifindex, netdev))
			set_text(nic->address_also_on, netdev);
}

static void find_live_addresses(const struct prefixes *prefixes, struct nic *nic)
{
	set_absent(nic->addresses);
	if (known(nic->gid_netdev))
		add_addresses_of(prefixes, nic->gid_netdev_key.s, nic);
	add_addresses_of(prefixes, netdev_addressed(nic), nic);
	find_twin(prefixes, nic);
}

/* A capture's addresses come from its GID table, and only its routes tell their lengths. */
static void add_lengths(const struct prefixes *prefixes, struct nic *nic)
{
	struct sentence bare = nic->addresses;
	const char *rest = bare.value;
	struct ip ip;

	nic->addresses.value[0] = '\0';
	while (ip_next(&rest, &ip)) {
		struct ip measured = ip;

		for_each_entry(prefix, prefixes->list, prefixes->count)
			if ((text_equal(prefix->netdev, netdev_addressed(nic)) ||
			     text_equal(prefix->netdev, nic->gid_netdev_key.s)) &&
			    ip_holds(&prefix->ip, &ip))
				measured.length = MAX(measured.length, prefix->ip.length);
		ip_list_add(&nic->addresses, &measured);
	}
}

static void read_subnets(const struct reading *reading)
{
	const struct dir *root = reading->root;
	struct prefixes prefixes = { 0 };
	int r = root->live ? netlink_route_dump(RTM_GETADDR, sizeof(struct ifaddrmsg), read_address,
						&prefixes)
			   : list_captured(root, &prefixes);

	for_each_entry(subject, reading->subjects, reading->subject_count) {
		struct nic *nic = &(*subject)->nic;

		if (r < 0)
			set_failed(nic->subnet, r, FACT_UNSEEN);
		else
			find_subnet(&prefixes, root->live, nic);
		if (!root->live)
			add_lengths(&prefixes, nic);
		else if (r < 0)
			set_unreadable(nic->addresses, r);
		else
			find_live_addresses(&prefixes, nic);
	}
	free(prefixes.list);
}

const struct reader subnets_reader = {
	.name = "subnets",
	.what = "the rails' subnets",
	.facts = &subnet_block,
	.pass = PASS_NETWORK,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.flags = TAKES_NETWORK_LOCK | ALL_AT_ONCE | OPTIONAL | SOS_TOO,
	.applies = has_ethernet_netdev,
	.read = read_subnets,
};
