// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/netdev.h"

#include <net/if.h>

/* In switchdev mode the VFs' representors ("pf0vf1") lie beside the uplink ("p0"). */
static bool is_representor(const struct dir *netdevs, const char *name)
{
	struct dir dir = dir_at(netdevs, "%s", name);

	return strstr(read_text(&dir, "phys_port_name", FACT_UNSEEN).value, "pf");
}

static void identify_bond(const struct dir *root, struct function *function)
{
	struct dir dir = netdev_dir(root, function);
	struct str master;

	/* A bridge or a VRF is a master too. */
	if (dir_link_name(&dir, "master", &master) == 0 &&
	    (dir_has(&dir, "bonding_slave") || dir_has(&dir, "master/bonding") ||
	     text_after(master.s, "bond") || text_after(master.s, "team")))
		set_name(function->nic.bond, master.s);
}

void netdev_identify(const struct dir *root, struct function *function)
{
	struct dir device = function_dir(root, function->address);
	struct dir netdevs = dir_at(&device, "net");
	AUTO(listing_free) struct listing list = { 0 };
	struct nic *nic = &function->nic;

	nic->netdev = nic->bond = (struct text){ .is.state = absent_if_live(root) };
	dir_list(&netdevs, ".", &list);
	for_each_entry(name, list.names, list.count) {
		if (list.count == 1 || !is_representor(&netdevs, *name)) {
			set_name(nic->netdev, *name);
			identify_bond(root, function);
			return;
		}
	}
}

void netdev_read(const struct dir *root, struct function *function)
{
	struct dir dir = netdev_dir(root, function);
	struct nic *nic = &function->nic;
	struct number flags, speed;

	if (!known(nic->netdev))
		return;
	flags = read_number(&dir, "flags", FACT_UNSEEN);
	if (known(flags))
		nic->admin_up = number_of(!!(flags.value & IFF_UP));
	nic->mtu = read_number(&dir, "mtu", root->live ? FACT_UNREADABLE : FACT_UNSEEN);
	/* The kernel refuses to show carrier and speed of an interface that is down. */
	nic->carrier = is_false(nic->admin_up) ? number_of(false)
					       : read_number(&dir, "carrier", FACT_UNSEEN);
	speed = is_false(nic->carrier) ? (struct number){ 0 }
				       : read_number(&dir, "speed", FACT_UNSEEN);
	nic->speed = speed.value > 0 ? speed : (struct number){ 0 };
}

void netdev_read_arp(const struct dir *root, struct nic *nic)
{
	struct dir dir = netdev_sysctl_dir(root, nic);

	nic->arp_ignore = read_number(&dir, "arp_ignore", FACT_UNSEEN);
	nic->arp_announce = read_number(&dir, "arp_announce", FACT_UNSEEN);
	nic->rp_filter = read_number(&dir, "rp_filter", FACT_UNSEEN);
}

void netdev_read_flaps(const struct dir *root, struct function *function)
{
	struct dir dir = netdev_dir(root, function);
	struct number changes = read_number(&dir, "carrier_changes", FACT_UNSEEN);

	if (changes.value > 0)
		function->nic.carrier_losses = (struct counter){ changes.is, changes.value / 2 };
}
