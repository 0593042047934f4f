/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Facts of a NIC function's network interface, and what its devices are called. */
#pragma once

/* Of a lookup that is bound to an interface. */
enum route_outcome {
	ROUTE_FOUND,
	ROUTE_NONE,
	ROUTE_ASSUMED,	 /* there is none, and the kernel takes the peer to be on the link */
	ROUTE_ELSEWHERE, /* through another interface */
};

extern const char *const route_outcome_names[];

/* clang-format off */
#define NAMES_FACTS(X) \
	X(text, rdma, .is_label = true, .recorded = "RDMA name") \
	X(text, soft_rdma, .is_label = true) /* Soft-RoCE on its netdev, beside `rdma` */ \
	X(text, smi_rdma, .is_label = true) /* has the QP0 that a planarized `rdma` lacks */ \
	X(text, netdev, .is_label = true, .recorded = "netdev") \
	X(text, bond, .is_label = true) \
	X(flag, switchdev)		/* the netdev is the uplink of an e-switch */ \
	X(flag, netdev_elsewhere)	/* in another network namespace */ \
	X(flag, rdma_elsewhere)

#define NETWORK_LOCK_FACTS(X) \
	X(flag, network_locked)		/* a call that hangs holds the lock of networking */

#define ROUTE_FACTS(X) \
	X(flag, default_route)		/* that ordinary traffic takes */ \
	X(flag, side_route)		/* one for a VRF or a source, or at a worse metric */ \
	X(flag, other_way_out)		/* with that: a route works that is no card's side route */

#define NETDEV_FACTS(X) \
	X(flag, admin_up) \
	X(number, mtu)

#define BOND_FACTS(X) \
	X(flag, aggregated)		/* of a member of an LACP bond: it carries traffic */

#define CARRIER_FACTS(X) \
	X(flag, carrier)

#define SPEED_FACTS(X) \
	X(number, speed)		/* of the netdev, Mb/s */

#define DOWN_REASON_FACTS(X) \
	X(text, down_reason)

#define CARRIER_LOSSES_FACTS(X) \
	X(counter, carrier_losses, .keeps_a_day = true)	/* of an Ethernet netdev */

#define SUBNET_FACTS(X) \
	X(text, subnet, .is_label = true) /* IPv4 */ \
	/* "10.0.3.7/24 fd00::7/64", without fe80:: ones. A capture may not tell a length. */ \
	X(sentence, addresses, .is_label = true) \
	/* another interface that has its GID's address */ \
	X(text, address_also_on, .is_label = true)

/* Of the GID that jobs would use, which may be a VF's. */
#define GID_ADDRESS_FACTS(X) \
	X(text, gid_address, .is_label = true) \
	X(text, gid_netdev, .is_label = true) /* the rail's own, or a bond, VLAN or VF */ \
	X(text, gid_vrf, .is_label = true) /* that this interface is in */ \
	X(word, nccl_gid, .words = gid_kind_names)	/* the entry at NCCL_IB_GID_INDEX */

/* What the kernel's routing makes of that GID. */
#define REACH_FACTS(X) \
	X(sentence, routed, .is_label = true) /* the peers and prefixes that it has a route to */ \
	X(sentence, unrouted, .is_label = true) /* those that were asked for in vain */ \
	/* the first address without one; the next two are of it */ \
	X(text, miss_address, .is_label = true) \
	X(word, miss_outcome, .words = route_outcome_names) \
	X(text, miss_netdev, .is_label = true) \
	X(text, gateway, .is_label = true) /* one of those routes', a failed one by preference */ \
	X(flag, gateway_failed) \
	X(flag, hears_subnet)		/* its subnet's packets pass the reverse-path filter */

#define ARP_FACTS(X) \
	X(number, arp_ignore) \
	X(number, arp_announce) \
	X(number, rp_filter)
/* clang-format on */
