// SPDX-License-Identifier: GPL-2.0-or-later
/* roce.route: whether the kernel would give a rail's queue pairs a way to their peers. */
#include "policy/findings/check.h"
#include "policy/roles/senders.h"

/* A subnet of at most four addresses holds the port at the cable's other end, and no more. */
#define LINK_SUBNET_BITS 2

#define GUESS_ADVICE "If the rails differ on purpose, list what they must reach in `rails.peers`."

struct rail {
	const struct fabric_port *port;
	const struct nic *nic; /* of the function that sends for it */
	struct ip address;
};

static bool rail_of(const struct layout *layout, const struct fabric_port *port,
		    struct rail *ret_rail)
{
	*ret_rail = (struct rail){ .port = port, .nic = &port_sender(layout, port)->nic };
	return port_is_within(layout, port, SCOPE_ETHERNET_RAIL) &&
	       rail_address(layout, port, &ret_rail->address);
}

/* A prefix that holds the addresses of some rails is theirs alone, as rails may be isolated. */
static bool must_reach(const struct layout *layout, const struct rail *rail,
		       const struct ip *target)
{
	struct rail other;

	for_each_rail(port, layout)
		if (rail_of(layout, port, &other) && ip_is_network_of(target, &other.address))
			return ip_is_network_of(target, &rail->address);
	return target->family == rail->address.family;
}

static void tell_miss(struct finding *finding, const struct rail *rail, const struct ip *target)
{
	const struct nic *nic = rail->nic;
	char *message = finding->message;
	struct ip peer;

	contrast(finding, str_format("no route"), str_format("a route to %s", ip_text(target).s));
	advise(finding,
	       "Add a route to %s through %s in the network configuration: with a metric of its "
	       "own, as a leg of a multipath route, or in a table that a rule chooses for %s.",
	       ip_text(target).s, nic->gid_netdev.value, nic->gid_address.value);
	if (!ip_parse(nic->miss_address.value, &peer) || !ip_holds(target, &peer))
		return;
	if (nic->miss_outcome.value == ROUTE_ASSUMED)
		text_append(message, sizeof(finding->message),
			    ": the kernel would look for %s on the link itself",
			    nic->miss_address.value);
	else if (known(nic->miss_netdev))
		text_append(message, sizeof(finding->message), ": the route to %s leaves by %s",
			    nic->miss_address.value, nic->miss_netdev.value);
}

/* What the kernel said of the entries of `rails.peers` that hold for one rail. */
struct named_peers {
	size_t count;
	struct ip unrouted, unasked; /* the first of each, or of no family */
};

static struct named_peers sort_named_peers(const struct layout *layout, const struct rail *rail)
{
	struct named_peers peers = { 0 };

	for_each_entry(entry, layout->policy->peers, layout->policy->peer_count) {
		struct ip target;

		if (!ip_parse(entry->s, &target) || !must_reach(layout, rail, &target))
			continue;
		peers.count++;
		if (ip_list_has(rail->nic->unrouted.value, &target))
			peers.unrouted = peers.unrouted.family ? peers.unrouted : target;
		else if (!ip_list_has(rail->nic->routed.value, &target))
			peers.unasked = peers.unasked.family ? peers.unasked : target;
	}
	return peers;
}

static bool is_routed_beyond_subnet(const struct rail *rail)
{
	const char *rest = rail->nic->routed.value;
	struct ip prefix;

	while (ip_next(&rest, &prefix))
		if (!ip_covers(&rail->address, &prefix))
			return true;
	return false;
}

/* A sibling that routes the prefix, and whose own subnet is not simply that prefix. */
static const struct fabric_port *sibling_that_routes(const struct layout *layout,
						     const struct ip *prefix)
{
	struct rail other;

	for_each_rail(port, layout)
		if (rail_of(layout, port, &other) && ip_list_has(other.nic->routed.value, prefix) &&
		    !ip_covers(&other.address, prefix))
			return port;
	return NULL;
}

/* A default route is left out: on one rail it is the node's way out, and not the fabric's. */
static bool note_if_sibling_routes_more(struct judge *judge, const struct rail *rail)
{
	const char *rest = rail->nic->unrouted.value;
	struct ip prefix;

	while (ip_next(&rest, &prefix)) {
		const struct fabric_port *sibling = sibling_that_routes(judge->layout, &prefix);
		struct finding *finding;

		if (!sibling || ip_is_default(&prefix) ||
		    !ip_is_network_of(&prefix, &rail->address))
			continue;
		finding =
			note(judge, STATUS_WARN, rail->port->function,
			     "has no route to %s, which holds its address and which %s routes",
			     ip_text(&prefix).s, device_label(judge->layout, sibling->function).s);
		tell_miss(finding, rail, &prefix);
		advise(finding, GUESS_ADVICE);
		return true;
	}
	return false;
}

static bool note_if_confined(struct judge *judge, const struct rail *rail)
{
	bool no_room_for_peers = rail->address.length >= ip_bits(&rail->address) - LINK_SUBNET_BITS;
	struct ip subnet = ip_network(&rail->address);
	size_t routed = 0, all = 0;
	struct finding *finding;
	struct rail other;

	for_each_rail(port, judge->layout) {
		if (!rail_of(judge->layout, port, &other))
			continue;
		routed += is_routed_beyond_subnet(&other);
		all++;
	}
	if (is_routed_beyond_subnet(rail) || !routed || (2 * routed <= all && !no_room_for_peers))
		return false;
	finding = note(judge, STATUS_WARN, rail->port->function,
		       "has no route that leads out of its subnet %s, unlike %zu other rail%s",
		       ip_text(&subnet).s, routed, plural(routed));
	contrast(finding, str_format("no route"), str_format("a route to its peers"));
	advise(finding,
	       "Give %s a route to its peers in the network configuration. If it has one in a "
	       "table of its own, add the rule that chooses that table for %s. " GUESS_ADVICE,
	       rail->nic->gid_netdev.value, rail->nic->gid_address.value);
	return true;
}

static void note_deaf(struct judge *judge, const struct rail *rail)
{
	struct ip subnet = ip_network(&rail->address);
	struct finding *finding =
		note(judge, STATUS_FAIL, rail->port->function,
		     "answers no ARP request from its subnet %s: the route back leaves by another "
		     "interface, and strict reverse-path filtering drops the request",
		     ip_text(&subnet).s);

	finding->is_settled = true;
	contrast(finding, str_format("rp_filter 1"), str_format("rp_filter 2"));
	advise(finding,
	       "Set the sysctl rp_filter of %s to 2, or give %s a source rule and a table of its "
	       "own. Where rails share a subnet, \"arp\" in `fix` lets `railhead apply` set it.",
	       rail->nic->gid_netdev.value, rail->nic->gid_address.value);
}

static void note_dead_gateway(struct judge *judge, const struct rail *rail)
{
	struct finding *finding =
		note(judge, STATUS_WARN, rail->port->function,
		     "got no answer when it last asked for the MAC address of its gateway %s",
		     rail->nic->gateway.value);

	contrast(finding, str_format("no answer"), str_format("an answer"));
	advise(finding, "Check that the cable is in the right switch port, and that the port has "
			"that address. Then ping the gateway, which makes the kernel ask again.");
}

static void judge_rail(struct judge *judge, const struct rail *rail)
{
	struct named_peers peers = sort_named_peers(judge->layout, rail);
	const struct function *function = rail->port->function;
	const struct nic *nic = rail->nic;

	if (is_false(nic->hears_subnet)) {
		note_deaf(judge, rail);
		return;
	}
	if (peers.unrouted.family) {
		tell_miss(note(judge, STATUS_FAIL, function, "has no route to its peers at %s",
			       ip_text(&peers.unrouted).s),
			  rail, &peers.unrouted);
		return;
	}
	if (unreadable(nic->hears_subnet)) {
		note_if_unread(judge, function, nic->hears_subnet.is, "its routes");
		return;
	}
	if (!peers.count &&
	    (note_if_sibling_routes_more(judge, rail) || note_if_confined(judge, rail)))
		return;
	if (is_true(nic->gateway_failed))
		note_dead_gateway(judge, rail);
	else if (unreadable(nic->gateway_failed))
		note(judge, STATUS_WARN, function, "has no reading of its gateway's state: %s",
		     strerror(nic->gateway_failed.is.error));
	else if (peers.unasked.family)
		note_skip(judge, WHY_NOT_IN_SOURCE, function,
			  "is not judged: this source does not show its route to %s",
			  ip_text(&peers.unasked).s);
	else if (known(nic->routed))
		note(judge, STATUS_PASS, function, "has routes to %s", nic->routed.value);
	else
		note(judge, STATUS_PASS, function, "is routed only within its own subnet");
}

static void judge_roce_route(struct judge *judge, const struct fabric_port *port)
{
	struct rail rail;

	if (port_is_down(port))
		return;
	if (!rail_of(judge->layout, port, &rail) || rail_is_link_local(judge->layout, port))
		note_skip(judge, WHY_TOLD_ELSEWHERE, port->function,
			  "is not judged: this source shows no address to route from");
	else if (!note_if_unread(judge, port->function, rail.nic->routed.is, "its routes"))
		judge_rail(judge, &rail);
}

const struct check check_roce_route = {
	.id = CHECK_roce_route,
	.judge_port = judge_roce_route,
	.scope = SCOPE_ETHERNET_RAIL,
	.can_fail = true,
	.follows_apply = true,
	.settles = true,
	.step = IN_STEP(STEP_PORTS),
	.finds = "Fails if a rail has no route to an entry of `rails.peers`. Without that key, "
		 "warns if a rail lacks a route that the other rails have. Fails if strict "
		 "reverse-path filtering keeps a rail from answering ARP. Warns of a gateway that "
		 "does not answer.",
	.reads = "The route that the kernel would choose for an RDMA connection, and the "
		 "gateway's entry in the neighbour table. railhead sends no packet.",
	.matters = "A rail without a route is up and has an address, but every connection over it "
		   "times out.",
	.mend = "Give each rail a route to its peers in the network configuration. Set "
		"rp_filter to 2 where rails share a subnet.",
};
