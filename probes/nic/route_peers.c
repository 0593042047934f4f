// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Which prefixes a rail's queue pairs could reach: those that the policy names, those that are
 * routed through the rail, and those of its siblings that hold its address.
 */
#include <linux/rtnetlink.h>
#include <net/if.h>

#include "probes/machine/reader.h"
#include "probes/nic/route_hops.h"
#include "probes/nic/route_query.h"

/* A routing daemon may install thousands. The widest tell the most. */
#define ROUTES_ASKED 4

struct rail {
	struct nic *nic;
	struct route_source source; /* its address has the length of its subnet */
	size_t prefix_count;
	struct ip prefixes[ROUTES_ASKED]; /* routed through it, beyond its subnet */
};

struct rails {
	struct rail *list;
	size_t count;
};

/* A rail that has lost its address or its name since its GID was read is left unseen. */
static void add_rail(struct rails *rails, struct nic *nic)
{
	struct rail rail = { .nic = nic };

	if (unreadable(nic->addresses) || unreadable(nic->gid_netdev)) {
		block_reset(nic, &reach_block,
			    unreadable(nic->addresses) ? nic->addresses.is : nic->gid_netdev.is);
		return;
	}
	rail.source.ifindex = (int)if_nametoindex(nic->gid_netdev_key.s);
	if (rail.source.ifindex &&
	    ip_list_find(nic->addresses.value, nic->gid_address.value, &rail.source.address))
		append(rails->list, rails->count, rail);
}

static int widest_first(const void *a, const void *b)
{
	const struct ip *left = &((const struct route_hop *)a)->destination;
	const struct ip *right = &((const struct route_hop *)b)->destination;

	return ORDER(left->length, right->length)
		       ?: memcmp(left->bytes, right->bytes, sizeof(left->bytes));
}

static void find_prefixes(const struct route_hops *hops, struct rail *rail)
{
	for_each_entry(hop, hops->list, hops->count) {
		const struct ip *prefix = &hop->destination;

		if (hop->ifindex != rail->source.ifindex || hop->table == RT_TABLE_LOCAL ||
		    prefix->family != rail->source.address.family || ip_is_link_local(prefix) ||
		    ip_list_covers(rail->nic->addresses.value, prefix))
			continue;
		if (rail->prefix_count && ip_equal(prefix, &rail->prefixes[rail->prefix_count - 1]))
			continue;
		rail->prefixes[rail->prefix_count++] = *prefix;
		if (rail->prefix_count == ROUTES_ASKED)
			return;
	}
}

/* Within a wider prefix, another rail's subnet may be one cable, with no peer on it. */
static bool is_on_another_rails_link(const struct rails *rails, const struct rail *rail,
				     const struct ip *target, const struct ip *peer)
{
	for_each_entry(other, rails->list, rails->count) {
		const struct ip *subnet = &other->source.address;

		if (ip_holds(subnet, peer) && !ip_covers(subnet, target))
			return !ip_holds(&rail->source.address, peer);
	}
	return false;
}

static void record_miss(struct nic *nic, const struct ip *peer, const struct route_answer *answer)
{
	char netdev[IF_NAMESIZE];

	if (known(nic->miss_address))
		return;
	set_text(nic->miss_address, ip_text(peer).s);
	nic->miss_outcome = number_of(answer->outcome);
	if (answer->outcome == ROUTE_ELSEWHERE && if_indextoname(answer->ifindex, netdev))
		set_text(nic->miss_netdev, netdev);
}

static void record_gateway(const struct rail *rail, const struct ip *gateway)
{
	struct nic *nic = rail->nic;

	if (!gateway->family || is_true(nic->gateway_failed) ||
	    text_equal(nic->gateway.value, ip_text(gateway).s))
		return;
	set_text(nic->gateway, ip_text(gateway).s);
	nic->gateway_failed = route_neighbour_failed(rail->source.ifindex, gateway);
}

static void ask(const struct rails *rails, const struct rail *rail, const struct ip *target)
{
	struct ip peers[IP_SAMPLES];
	size_t count = ip_samples(target, peers);
	struct nic *nic = rail->nic;

	if (target->family != rail->source.address.family || unreadable(nic->routed) ||
	    ip_list_has(nic->routed.value, target) || ip_list_has(nic->unrouted.value, target))
		return;
	for_each_entry(peer, peers, count) {
		struct route_answer answer;
		int r;

		if (route_is_local(peer) || is_on_another_rails_link(rails, rail, target, peer))
			continue;
		r = route_query(&rail->source, peer, &answer);
		if (r < 0) {
			block_reset(nic, &reach_block, fact_unreadable(r));
			return;
		}
		if (answer.outcome != ROUTE_FOUND) {
			ip_list_add(&nic->unrouted, target);
			record_miss(nic, peer, &answer);
			return;
		}
		record_gateway(rail, &answer.gateway);
	}
	ip_list_add(&nic->routed, target);
}

static bool belongs_to_other_rails(const struct rails *rails, const struct rail *rail,
				   const struct ip *prefix)
{
	for_each_entry(other, rails->list, rails->count)
		if (ip_is_network_of(prefix, &other->source.address))
			return !ip_is_network_of(prefix, &rail->source.address);
	return false;
}

/* One refused address proves nothing: a narrower route may lead a part of the subnet away. */
static void ask_of_subnet(const struct rail *rail)
{
	struct ip peers[IP_SAMPLES];
	size_t count = ip_samples(&rail->source.address, peers);

	/* IPv6 has no reverse-path filter in its routing. */
	if (rail->source.address.family != AF_INET)
		return;
	for_each_entry(peer, peers, count) {
		if (ip_same_address(peer, &rail->source.address) || route_is_local(peer))
			continue;
		rail->nic->hears_subnet = route_accepts(&rail->source, peer);
		if (!is_false(rail->nic->hears_subnet))
			return;
	}
}

/* The lists have only so much room, so the questions go by worth. */
static void ask_all(const struct questions *questions, const struct rails *rails,
		    const struct rail *rail)
{
	set_absent(rail->nic->routed);
	set_absent(rail->nic->unrouted);
	ask_of_subnet(rail);
	for_each_entry(peer, questions->peers, questions->peer_count) {
		struct ip target;

		if (ip_parse(peer->s, &target) && !belongs_to_other_rails(rails, rail, &target))
			ask(rails, rail, &target);
	}
	for_each_entry(prefix, rail->prefixes, rail->prefix_count)
		ask(rails, rail, prefix);
	for_each_entry(other, rails->list, rails->count)
		for_each_entry(prefix, other->prefixes, other->prefix_count)
			if (ip_is_network_of(prefix, &rail->source.address))
				ask(rails, rail, prefix);
}

static void read_reach(const struct reading *reading)
{
	AUTO(route_hops_free) struct route_hops hops = { 0 };
	struct rails rails = { 0 };
	int r = route_hops_read(IPV6_BITS, &hops);

	for_each_entry(subject, reading->subjects, reading->subject_count) {
		if (r < 0)
			block_reset(&(*subject)->nic, &reach_block, fact_unreadable(r));
		else
			add_rail(&rails, &(*subject)->nic);
	}
	sort_array(hops.list, hops.count, widest_first);
	for_each_entry(rail, rails.list, rails.count)
		find_prefixes(&hops, rail);
	for_each_entry(rail, rails.list, rails.count)
		ask_all(reading->questions, &rails, rail);
	free(rails.list);
}

static bool has_gid_address(const struct reading *reading)
{
	return known(reading->function->nic.gid_address);
}

const struct reader reach_reader = {
	.name = "reach",
	.what = "the rails' routes",
	.facts = &reach_block,
	.pass = PASS_NETWORK,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.flags = LIVE_ONLY | TAKES_NETWORK_LOCK | ALL_AT_ONCE,
	.applies = has_gid_address,
	.read = read_reach,
};
