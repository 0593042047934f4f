// SPDX-License-Identifier: GPL-2.0-or-later
/* Which cards keep the node reachable. */
#include "probes/machine/reader.h"
#include "probes/nic/route_table.h"

#define MAX_STACKING 8 /* a bridge on a VLAN on a bond is three */

/* The PCI functions under some routes. */
struct uplinks {
	size_t count;
	pci_address functions[MAX_NICS];
	bool has_hardware; /* on PCI or not */
};

static void add_function(const struct dir *dir, const char *link, struct uplinks *uplinks)
{
	struct str name;

	if (dir_link_name(dir, link, &name) < 0)
		return;
	uplinks->has_hardware = true;
	if (uplinks->count < MAX_NICS)
		uplinks->count += address_parse(name.s, &uplinks->functions[uplinks->count]);
}

static void add_netdev(const struct dir *root, const char *name, int depth, struct uplinks *uplinks)
{
	struct dir dir = dir_at(root, "sys/class/net/%s", name);
	AUTO(listing_free) struct listing entries = { 0 };

	add_function(&dir, "device", uplinks);
	/* A VF goes down with its physical function. */
	add_function(&dir, "device/physfn", uplinks);
	if (depth < MAX_STACKING)
		dir_list(&dir, ".", &entries);
	for_each_entry(entry, entries.names, entries.count)
		if (text_after(*entry, "lower_"))
			add_netdev(root, text_after(*entry, "lower_"), depth + 1, uplinks);
}

/* Open vSwitch does not show which port lies under which bridge, so all of its ports count. */
static void add_route_netdev(const struct dir *root, const char *name, struct uplinks *uplinks)
{
	AUTO(listing_free) struct listing netdevs = { 0 };
	size_t before = uplinks->count;

	add_netdev(root, name, 0, uplinks);
	if (uplinks->count == before)
		dir_list(root, "sys/class/net", &netdevs);
	for_each_entry(netdev, netdevs.names, netdevs.count) {
		struct dir dir = dir_at(root, "sys/class/net/%s", *netdev);
		struct str master;

		if (dir_link_name(&dir, "master", &master) == 0 &&
		    text_equal(master.s, "ovs-system"))
			add_netdev(root, *netdev, 0, uplinks);
	}
}

static bool is_uplink(const struct uplinks *uplinks, pci_address address)
{
	for_each_entry(function, uplinks->functions, uplinks->count)
		if (*function == address)
			return true;
	return false;
}

static bool leaves_by_a_subject(const struct reading *reading, const struct uplinks *uplinks)
{
	for_each_entry(subject, reading->subjects, reading->subject_count)
		if (is_uplink(uplinks, (*subject)->address))
			return true;
	return false;
}

/* A tunnel is none: its packets leave by another route. */
static bool is_way_out(const struct reading *reading, const struct default_route *route)
{
	struct uplinks uplinks = { 0 };

	add_route_netdev(reading->root, route->netdev, &uplinks);
	if (route->link_down || !uplinks.has_hardware)
		return false;
	/* Of a card's side route, only the roles can tell. */
	return (!route->selective && !route->outranked) || !leaves_by_a_subject(reading, &uplinks);
}

static void read_routes(const struct reading *reading)
{
	AUTO(default_routes_free) struct default_routes routes = { 0 };
	struct uplinks preferred = { 0 }, side = { 0 };
	int r = default_routes_read(reading->root, &routes);
	bool has_way_out = false;

	for_each_entry(route, routes.list, routes.count)
		has_way_out = has_way_out || is_way_out(reading, route);
	for_each_entry(route, routes.list, routes.count) {
		/* A worse metric carries nothing while a better one works. */
		if (!route->selective && !route->outranked)
			add_route_netdev(reading->root, route->netdev, &preferred);
		else if (!route->outranked || !has_way_out)
			add_route_netdev(reading->root, route->netdev, &side);
	}
	for_each_entry(subject, reading->subjects, reading->subject_count) {
		struct function *function = *subject;
		struct nic *nic = &function->nic;

		if (r < 0) {
			set_failed(nic->default_route, r, FACT_UNSEEN);
			continue;
		}
		nic->default_route = number_of(is_uplink(&preferred, function->address));
		nic->side_route = nic->other_way_out = (struct number){ 0 };
		if (is_uplink(&side, function->address)) {
			nic->side_route = number_of(true);
			nic->other_way_out = number_of(has_way_out);
		}
	}
}

const struct reader routes_reader = {
	.name = "routes",
	.what = "the default routes",
	.facts = &route_block,
	.pass = PASS_ROUTES,
	.subject = EACH_NIC,
	.flags = TAKES_NETWORK_LOCK | ALL_AT_ONCE | OPTIONAL | SOS_TOO,
	.read = read_routes,
};
