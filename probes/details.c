// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/details.h"

#include "probes/base/worker.h"
#include "probes/dcb.h"
#include "probes/ecn.h"
#include "probes/ethtool.h"
#include "probes/names.h"
#include "probes/netdev.h"
#include "probes/pkeys.h"
#include "probes/queue_pairs.h"
#include "probes/rdma.h"
#include "probes/tos.h"

/* One hung driver call holds the lock of all networking, and every netdev would hang on it. */
static bool networking_is_stuck(const struct nic *nic)
{
	return unreadable(nic->default_route) && nic->default_route.is.error == ETIMEDOUT;
}

static void read_health(const struct dir *root, struct detail_cache *cache,
			struct function *function)
{
	struct nic *nic = &function->nic;

	rdma_read_counters(root, function);
	if (root->live && known(nic->rdma))
		verbs_read(&cache->verbs_devices, nic);
	if (nic->link_type.value != LINK_ETHERNET)
		return;
	rdma_read_gids(root, function);
	ecn_read(root, function);
	if (!known(nic->netdev))
		return;
	if (networking_is_stuck(nic)) {
		set_unreadable(nic->dcbx, ETIMEDOUT);
		return;
	}
	netdev_read_flaps(root, function);
	netdev_read_arp(root, nic);
	routes_read_subnet(root, &cache->subnets, nic);
	if (root->live)
		dcb_read(nic);
	if (root->live && is_false(nic->carrier))
		ethtool_read_down_reason(nic);
}

static void read_details(const struct dir *root, struct detail_cache *cache,
			 struct function *function, unsigned int details)
{
	bool netdev_answers = !networking_is_stuck(&function->nic);

	if (details & (DETAIL_STATE | DETAIL_CARRIER) && netdev_answers)
		netdev_read(root, function);
	if (details & DETAIL_STATE && netdev_answers)
		netdev_read_speed(root, function);
	if (details & DETAIL_STATE)
		rdma_read_ports(root, function);
	else if (details & DETAIL_CARRIER)
		rdma_infer_port(root, function);
	worker_heartbeat();
	if (details & DETAIL_HEALTH)
		read_health(root, cache, function);
	if (details & DETAIL_DCB && root->live)
		dcb_read(&function->nic);
	if (details & DETAIL_TOS && function->nic.link_type.value == LINK_ETHERNET)
		tos_read(root, function);
	if (details & DETAIL_USERS && root->live)
		queue_pairs_count(root, function);
}

void details_read(const struct dir *root, struct detail_cache *cache, struct function *function,
		  const struct probe_request *request)
{
	read_details(root, cache, function, request->details);
	/* A read under an old name would look like a fault. */
	if (root->live && names_refresh(root, function)) {
		verbs_devices_free(&cache->verbs_devices);
		read_details(root, cache, function, request->details);
	}
	if (request->pkey_count && function->nic.link_type.value == LINK_INFINIBAND)
		pkeys_read(root, function, request->pkeys, request->pkey_count);
}
