// SPDX-License-Identifier: GPL-2.0-or-later
/* The VFs and subfunctions that carry a port's traffic, and which of them has an address. */
#include <net/if.h>

#include "probes/base/worker.h"
#include "probes/machine/names.h"
#include "probes/machine/reader.h"
#include "probes/rdma/gids.h"

/* The kernel fills a GID table from its start, and a port may have a hundred idle VFs. */
#define GIDS_SEARCHED 16

/* Empty if the folder shows none. */
static struct str first_in(const struct dir *device, const char *folder)
{
	AUTO(listing_free) struct listing names = { 0 };

	dir_list(device, folder, &names);
	return str_format("%s", names.count ? names.names[0] : "");
}

static void read_address(const struct dir *child, const char *rdma, const char *netdev,
			 struct nic *nic)
{
	struct dir port = dir_at(child, "infiniband/%s/ports/1", rdma);
	struct dir interface = dir_at(child, "net/%s", netdev);
	struct number flags = read_number(&interface, "flags", FACT_UNSEEN), ipv6 = { 0 }, index;

	/* An interface that is down has no GIDs. */
	if (known(flags) && !(flags.value & IFF_UP))
		return;
	index = gid_find(&port, GIDS_SEARCHED, &ipv6);
	if (!known(index)) {
		if (!absent(index) && absent(nic->vf_gid_index))
			nic->vf_gid_index = index;
		return;
	}
	set_name(nic->vf_rdma, rdma);
	set_text(nic->vf_netdev, netdev);
	nic->vf_gid_index = index;
	nic->vf_gid_is_ipv6 = ipv6;
	nic->vf_mtu = read_number(&interface, "mtu", FACT_UNSEEN);
	nic->vf_state = read_leading(&port, "state", 1000);
}

static bool is_in_a_guest(const struct dir *child)
{
	struct str driver;

	return dir_link_name(child, "driver", &driver) == 0 && strstr(driver.s, "vfio");
}

static void read_child(const struct dir *folder, const char *name, struct nic *nic)
{
	struct dir child = dir_at(folder, "%s", name);
	struct str rdma = first_in(&child, "infiniband"), netdev = first_in(&child, "net");

	worker_heartbeat();
	if (netdev.s[0] && rdma.s[0]) {
		nic->vfs_usable.value++;
		if (!state_is_active(nic->vf_state))
			read_address(&child, rdma.s, netdev.s, nic);
	} else if (netdev.s[0]) {
		if (names_are_elsewhere(&child, "infiniband"))
			set_text(nic->vf_stranded, name);
	} else if (is_in_a_guest(&child) || names_are_elsewhere(&child, "net")) {
		nic->vfs_usable.value++;
		nic->vfs_lent.value++;
	}
}

/* They lie beside their function. Captures often keep their `physfn`, and not its `virtfnN`. */
static size_t read_virtual_functions(const struct reading *reading)
{
	struct dir devices = dir_at(reading->root, PCI_DEVICES);
	AUTO(listing_free) struct listing neighbours = { 0 };
	struct str own = address_text(reading->function->address), physical;
	size_t found = 0;

	dir_list(reading->device, "..", &neighbours);
	for_each_entry(name, neighbours.names, neighbours.count) {
		if (dir_link_name(&devices, str_format("%s/physfn", *name).s, &physical) < 0 ||
		    !text_equal(physical.s, own.s))
			continue;
		read_child(&devices, *name, &reading->function->nic);
		found++;
	}
	return found;
}

static size_t read_subfunctions(const struct reading *reading)
{
	AUTO(listing_free) struct listing entries = { 0 };
	size_t found = 0;

	dir_list(reading->device, ".", &entries);
	for_each_entry(name, entries.names, entries.count) {
		if (!strstr(*name, SUBFUNCTION))
			continue;
		read_child(reading->device, *name, &reading->function->nic);
		found++;
	}
	return found;
}

/* A capture may hold the representors, and not the functions that they stand for. */
static bool capture_omits_them(const struct reading *reading)
{
	AUTO(listing_free) struct listing netdevs = { 0 };

	if (reading->root->live)
		return false;
	dir_list_unsorted(reading->device, "net", &netdevs);
	return netdevs.count > 1 || read_number(reading->device, "sriov_numvfs", FACT_UNSEEN).value;
}

static void read_vfs(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	size_t found;

	block_reset(nic, &vf_block, (struct fact){ 0 });
	nic->vfs_usable = nic->vfs_lent = number_of(0);
	set_absent(nic->vf_gid_index);
	found = read_virtual_functions(reading) + read_subfunctions(reading);
	if (!found && capture_omits_them(reading))
		nic->vfs_usable = nic->vfs_lent = nic->vf_gid_index = (struct number){ 0 };
}

static bool may_send_through_vfs(const struct reading *reading)
{
	const struct function *function = reading->function;

	return has_ethernet_netdev(reading) && !known(function->nic.gid_index) &&
	       (function->vfs.value || is_true(function->nic.switchdev));
}

const struct reader vfs_reader = {
	.name = "vfs",
	.what = "its VFs",
	.facts = &vf_block,
	.pass = PASS_DETAILS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.flags = ASKS_FIRMWARE,
	.applies = may_send_through_vfs,
	.read = read_vfs,
};
