// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel answers from its cache. */
#include "probes/rdma/gids.h"

#include <arpa/inet.h>

#include "probes/facts/ip.h"
#include "probes/machine/reader.h"

/* Whether the entry is a routable RoCE v2 GID. */
static struct number is_usable(const struct dir *port, const char *index, struct in6_addr *ret_gid)
{
	struct text text = read_text(port, str_format("gids/%s", index).s, FACT_UNSEEN);

	if (inet_pton(AF_INET6, text.value, ret_gid) == 1 && !IN6_IS_ADDR_UNSPECIFIED(ret_gid) &&
	    !IN6_IS_ADDR_LINKLOCAL(ret_gid))
		text = read_text(port, str_format("gid_attrs/types/%s", index).s, FACT_UNSEEN);
	/* The kernel's answers for an empty entry, and for one of another network namespace. */
	if (unreadable(text) && text.is.error != EINVAL && text.is.error != ENODATA)
		return (struct number){ .is = text.is };
	return number_of(text_equal(text.value, "RoCE v2"));
}

struct number gid_find(const struct dir *port, size_t most, struct number *ret_ipv6)
{
	AUTO(listing_free) struct listing gids = { 0 };
	struct number found = { .is.state = FACT_ABSENT };
	int r = dir_list(port, "gids", &gids);

	if (r < 0)
		return (struct number){ .is = fact_failure(r, absent_if_live(port)) };
	if (!port->live && !dir_has(port, "gid_attrs"))
		return (struct number){ 0 };
	for_each_entry(name, gids.names, MIN(gids.count, most)) {
		struct number index = number_of(strtol(*name, NULL, 10) & UINT16_MAX);
		struct in6_addr gid;
		struct number usable = is_usable(port, *name, &gid);

		if (unreadable(usable))
			return usable;
		if (!usable.value)
			continue;
		*ret_ipv6 = number_of(!IN6_IS_ADDR_V4MAPPED(&gid));
		/* NCCL prefers IPv4 too. */
		if (IN6_IS_ADDR_V4MAPPED(&gid))
			return index;
		if (!known(found))
			found = index;
	}
	return found;
}

static void read_gids(const struct reading *reading)
{
	struct dir dir = rdma_dir(reading->root, reading->function);
	AUTO_CLOSE int held = dir_hold(&dir);
	struct nic *nic = &reading->function->nic;

	nic->gid_index = nic->gid_is_ipv6 = (struct number){ 0 };
	for_each_entry(port, nic->ports, nic->port_count) {
		struct dir place = dir_at(&dir, "ports/%d", (int)port->number.value);

		if (state_is_active(port->state) && !known(nic->gid_index))
			nic->gid_index = gid_find(&place, SIZE_MAX, &nic->gid_is_ipv6);
	}
}

const struct reader gids_reader = {
	.name = "gids",
	.what = "its GID table",
	.facts = &gid_block,
	.pass = PASS_DETAILS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.applies = runs_ethernet,
	.read = read_gids,
};

/* The folder of the port that jobs would send from. */
static struct dir sending_port(const struct reading *reading)
{
	const struct nic *nic = &reading->function->nic;

	if (known(nic->vf_rdma))
		return dir_at(reading->root, RDMA_CLASS "/%s/ports/1", nic->vf_rdma_key.s);
	return active_port_dir(reading->root, reading->function);
}

/* A capture shows addresses nowhere else. The running kernel lists them more cheaply. */
static void list_addresses(const struct dir *port, struct sentence *addresses)
{
	AUTO(listing_free) struct listing gids = { 0 };

	dir_list(port, "gids", &gids);
	for_each_entry(name, gids.names, gids.count) {
		struct in6_addr gid;
		struct ip ip;

		if (!is_true(is_usable(port, *name, &gid)))
			continue;
		ip = ip_of_gid(&gid);
		ip_list_add(addresses, &ip);
	}
}

static struct number kind_of_entry(const struct dir *port, int index)
{
	struct in6_addr gid = IN6ADDR_ANY_INIT;
	struct number usable = is_usable(port, str_format("%d", index).s, &gid);
	struct ip ip;

	if (unreadable(usable))
		return usable;
	if (IN6_IS_ADDR_UNSPECIFIED(&gid))
		return number_of(GID_EMPTY);
	ip = ip_of_gid(&gid);
	if (ip_is_link_local(&ip))
		return number_of(GID_LINK_LOCAL);
	return number_of(usable.value ? GID_ROUTABLE : GID_ROCE_V1);
}

/* Not every kernel marks a VRF in sysfs, so it is the master that is of no other kind. */
static void find_vrf(const struct dir *root, struct nic *nic)
{
	struct dir netdev = dir_at(root, "sys/class/net/%s", nic->gid_netdev_key.s);
	struct str master;

	if (dir_link_name(&netdev, "master", &master) == 0 && !dir_has(&netdev, "brport") &&
	    !dir_has(&netdev, "master/bonding") && !text_equal(master.s, "ovs-system"))
		set_text(nic->gid_vrf, master.s);
}

static void read_gid_address(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	struct dir port = sending_port(reading);
	AUTO_CLOSE int held = dir_hold(&port);
	struct number nccl_index = reading->node->host.nccl_gid_index;
	int index = (int)nic_sender(nic).gid_index.value;
	struct text gid = read_text(&port, str_format("gids/%d", index).s, FACT_UNSEEN);
	struct name_key netdev;
	ssize_t length = dir_read_text(&port, str_format("gid_attrs/ndevs/%d", index).s, netdev.s,
				       sizeof(netdev.s));
	struct ip ip;

	nic->gid_address = (struct text){ .is = gid.is };
	if (ip_parse(gid.value, &ip))
		set_text(nic->gid_address, ip_text(&ip).s);
	if (length < 0)
		set_failed(nic->gid_netdev, (int)length, FACT_UNSEEN);
	else
		set_name(nic->gid_netdev, netdev.s);
	if (known(nic->gid_netdev))
		find_vrf(reading->root, nic);
	if (known(nccl_index))
		nic->nccl_gid = kind_of_entry(&port, (int)nccl_index.value);
	if (!port.live)
		list_addresses(&port, &nic->addresses);
}

static bool has_gid(const struct reading *reading)
{
	return known(nic_sender(&reading->function->nic).gid_index);
}

const struct reader gid_address_reader = {
	.name = "gid_address",
	.what = "its GID's address",
	.facts = &gid_address_block,
	.pass = PASS_DETAILS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.applies = has_gid,
	.read = read_gid_address,
};
