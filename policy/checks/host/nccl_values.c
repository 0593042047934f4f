// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/checks/host/nccl_values.h"

#include "policy/roles/senders.h"
#include "policy/settings/gpudirect.h"
#include "policy/settings/qos.h"
#include "probes/facts/models.h"

#define OVER_TCP "so jobs run over TCP and use no rail's RDMA"
#define VENDOR_BROADCOM_SWITCH 0x1000

/* NCCL's distances between a GPU and a NIC, the nearest first. P2C is through a Grace CPU. */
enum level {
	LEVEL_LOC,
	LEVEL_NVL,
	LEVEL_NVB,
	LEVEL_C2C,
	LEVEL_PIX,
	LEVEL_PXB,
	LEVEL_P2C,
	LEVEL_PXN,
	LEVEL_PHB,
	LEVEL_SYS,
	LEVEL_COUNT
};

static const char *const level_names[LEVEL_COUNT] = { "LOC", "NVL", "NVB", "C2C", "PIX",
						      "PXB", "P2C", "PXN", "PHB", "SYS" };

static struct finding *with_advice(struct finding *finding, const char *found, const char *wanted,
				   const char *advice)
{
	contrast(finding, str_format("%s", found), str_format("%s", wanted));
	advise(finding, "%s", advice);
	return finding;
}

/* NCCL reaches EFA and Slingshot through a libfabric plugin, which heeds no NCCL_IB_ variable. */
static bool nccl_uses_verbs(const struct layout *layout)
{
	for_each_rail(rail, layout)
		if (!absent(model_link_type(rail->function)))
			return true;
	return false;
}

static struct finding *judge_ib_disable(struct judge *judge)
{
	if (!is_true(judge->node->host.nccl_ib_disable) || !nccl_uses_verbs(judge->layout))
		return NULL;
	return with_advice(note(judge, STATUS_WARN, NULL,
				"NCCL_IB_DISABLE in /etc/nccl.conf turns RDMA off, " OVER_TCP),
			   "RDMA off", "RDMA on", "Remove that line.");
}

static struct finding *judge_net(struct judge *judge)
{
	if (strcasecmp(judge->node->host.nccl_net.value, "Socket") != 0)
		return NULL;
	return with_advice(note(judge, STATUS_WARN, NULL,
				"NCCL_NET in /etc/nccl.conf chooses sockets, " OVER_TCP),
			   "Socket", "RDMA", "Remove that line.");
}

static bool hca_selects(const struct host *host, const struct nic *nic)
{
	const char *list = host->nccl_hca.value, *name = nic_sender(nic).rdma->value;

	if (known(nic->vf_rdma) || !nic->port_count)
		return nccl_list_selects(list, NCCL_MOST_DEVICES, name, 1);
	for_each_entry(port, nic->ports, nic->port_count)
		if (port_may_be_active(port) &&
		    nccl_list_selects(list, NCCL_MOST_DEVICES, name, (int)port->number.value))
			return true;
	return false;
}

/* Only one VF of a rail is known by name, and the list may hold another. */
static bool is_left_out(const struct layout *layout, const struct fabric_port *rail)
{
	const struct nic *nic = &port_sender(layout, rail)->nic;

	return !hca_selects(&layout->node->host, nic) &&
	       !(known(nic->vf_rdma) && port_vfs(layout, rail).usable > 1);
}

static bool is_taken_for_a_rail(const struct layout *layout, const struct fabric_port *port)
{
	const struct host *host = &layout->node->host;

	/* An empty value is as good as none, with which NCCL takes the nearest of all ports. */
	return host->nccl_hca.value[0] && !port_carries_rail_traffic(port) &&
	       !port_shares_with_a_rail(layout, port) && known(port->function->nic.rdma) &&
	       port_active_count(port) && hca_selects(host, &port->function->nic);
}

static struct finding *judge_hca(struct judge *judge)
{
	const struct layout *layout = judge->layout;
	struct str missed = { "" }, extra = { "" }, fault = { "" };
	size_t usable = 0, missed_count = 0;

	if (!known(judge->node->host.nccl_hca) || !nccl_uses_verbs(layout))
		return NULL;
	for_each_nic(port, layout) {
		if (is_taken_for_a_rail(layout, port))
			str_join(&extra, ", ", "%s", device_label(layout, port->function).s);
		if (port->role != ROLE_RAIL || rail_obstacle(layout, port))
			continue;
		usable++;
		if (is_left_out(layout, port)) {
			str_join(&missed, ", ", "%s", device_label(layout, port->function).s);
			missed_count++;
		}
	}
	if (missed_count && missed_count == usable)
		fault = str_format("selects no rail%s", extra.s[0] ? "" : ", " OVER_TCP);
	else if (missed_count)
		fault = str_format("leaves out the rail%s %s", plural(missed_count), missed.s);
	if (extra.s[0])
		str_join(&fault, ", and ", "selects what is not a rail: %s", extra.s);
	if (!fault.s[0])
		return NULL;
	return with_advice(
		note(judge, STATUS_WARN, NULL, "NCCL_IB_HCA in /etc/nccl.conf %s", fault.s),
		judge->node->host.nccl_hca.value, "the rails",
		"Remove that line, or give it the value that `railhead export nccl-env` prints, "
		"without the quotes. Unless the list starts with \"=\", each name in it is a "
		"prefix.");
}

static struct finding *judge_gid_index(struct judge *judge)
{
	static const char *const faults[] = { [GID_EMPTY] = "an empty entry",
					      [GID_LINK_LOCAL] = "a link-local GID",
					      [GID_ROCE_V1] = "a RoCE v1 GID" };
	const struct layout *layout = judge->layout;
	int index = (int)judge->node->host.nccl_gid_index.value;
	struct str found = { "" };

	for (enum gid_kind kind = GID_EMPTY; kind <= GID_ROCE_V1; kind++) {
		struct str rails = { "" };

		for_each_rail(rail, layout)
			if (port_sender(layout, rail)->nic.nccl_gid.value == kind &&
			    !rail_obstacle(layout, rail) && !rail_is_link_local(layout, rail))
				str_join(&rails, ", ", "%s",
					 device_label(layout, rail->function).s);
		if (rails.s[0])
			str_join(&found, "; ", "%s on %s", faults[kind], rails.s);
	}
	if (!found.s[0])
		return NULL;
	return with_advice(note(judge, STATUS_WARN, NULL,
				"NCCL_IB_GID_INDEX in /etc/nccl.conf is %d, which is %s", index,
				found.s),
			   str_format("%d", index).s, "a routable RoCE v2 GID",
			   "Remove that line: from 2.21 on NCCL finds the index itself.");
}

/* LEVEL_COUNT for a value that NCCL ignores. */
static enum level level_named(const char *value)
{
	static const enum level by_number[] = { LEVEL_LOC, LEVEL_PIX, LEVEL_PXB, LEVEL_PHB,
						LEVEL_SYS };
	enum level level = LEVEL_LOC;

	if (*value >= '0' && *value <= '9')
		return by_number[MIN(strtoul(value, NULL, 0), ARRAY_SIZE(by_number) - 1)];
	while (level < LEVEL_COUNT && !text_equal(value, level_names[level]))
		level++;
	return level;
}

static enum level level_of_pair(const struct layout *layout, const struct pair *pair)
{
	const struct function *bridge = common_bridge(pair->gpu->function, pair->rail->dma);

	if (pair->distance == DISTANCE_PIX)
		return LEVEL_PIX;
	/* NCCL takes the two levels of a Broadcom switch for one. */
	if (pair->distance == DISTANCE_PXB)
		return bridge && bridge->vendor.value == VENDOR_BROADCOM_SWITCH ? LEVEL_PIX
										: LEVEL_PXB;
	if (pair->distance == DISTANCE_SYS)
		return LEVEL_SYS;
	return layout->grace ? LEVEL_P2C : LEVEL_PHB;
}

/* Past P2C, GPUDirect is off by default, so only a level that allows none is the file's doing. */
static struct finding *judge_gdr_level(struct judge *judge)
{
	const char *value = judge->node->host.nccl_gdr_level.value;
	enum level level = level_named(value);
	size_t pairs = 0, lost = 0;

	if (!gpudirect_applies(judge->layout))
		return NULL;
	for_each_pair(pair, judge->layout) {
		enum level needed = pair->gpu ? level_of_pair(judge->layout, pair) : LEVEL_LOC;

		pairs += pair->gpu != NULL;
		lost += level < needed && (needed <= LEVEL_P2C || level < LEVEL_PIX);
	}
	if (!lost)
		return NULL;
	return with_advice(
		note(judge, STATUS_WARN, NULL,
		     "NCCL_NET_GDR_LEVEL in /etc/nccl.conf is %s, which turns GPUDirect off for "
		     "%zu of the %zu pairs of a GPU and its rail",
		     value, lost, pairs),
		value, "GPUDirect on", "Remove that line.");
}

static struct finding *judge_dmabuf(struct judge *judge)
{
	/* Where DMA-BUF would not work either, gdr.path has the finding. */
	if (!is_false(judge->node->host.nccl_dmabuf_enable) || !gpudirect_applies(judge->layout) ||
	    peermem_is_loaded(judge->node) || !is_true(dmabuf_is_usable(judge->layout)))
		return NULL;
	return with_advice(
		note(judge, STATUS_WARN, NULL,
		     "NCCL_DMABUF_ENABLE in /etc/nccl.conf is 0, and with no peermem module "
		     "loaded that turns GPUDirect off"),
		"0", "1", "Remove that line, or load nvidia_peermem.");
}

/* The priority that the rail gives the DSCP, if the rail has PFC and not on that one. */
static int lossy_priority(const struct nic *nic, int dscp)
{
	int priority = qos_priority_of(nic, dscp);

	if (!nic->pfc.value || qos_map_is_empty(nic->dscp_map.value))
		return UNSET;
	return set_holds(nic->pfc.value, priority) ? UNSET : priority;
}

/* With a `roce` section, roce.tos knows the very class that is wanted. */
static struct finding *judge_tc(struct judge *judge)
{
	struct number class = judge->node->host.nccl_tc;
	int dscp = (uint8_t) class.value >> 2;

	if (!known(class) || judge->policy->roce.present)
		return NULL;
	for_each_rail(rail, judge->layout) {
		const struct nic *nic = &rail->function->nic;

		if (lossy_priority(nic, dscp) == UNSET || nic->traffic_class.value > 0)
			continue;
		return with_advice(
			note(judge, STATUS_WARN, NULL,
			     "NCCL_IB_TC in /etc/nccl.conf is %d, which is DSCP %d and "
			     "priority %d, and %s has PFC only on %s",
			     (int)class.value, dscp, lossy_priority(nic, dscp),
			     device_label(judge->layout, rail->function).s,
			     qos_mask_text(nic->pfc.value).s),
			str_format("%d", (int)class.value).s, "a class with PFC",
			"Give it the whole ToS byte, which is four times the DSCP: 106 for "
			"DSCP 26 with ECN.");
	}
	return NULL;
}

static struct finding *judge_socket_ifname(struct judge *judge)
{
	const struct host *host = &judge->node->host;

	if (!is_false(host->nccl_socket_found))
		return NULL;
	return with_advice(
		note(judge, STATUS_WARN, NULL,
		     "NCCL_SOCKET_IFNAME in /etc/nccl.conf selects no interface that is up and "
		     "has an address, so jobs stop as they start"),
		host->nccl_socket_ifname.value, "an interface of this node",
		"Name the interface by which the nodes reach each other, or remove that line.");
}

static struct finding *judge_topo_file(struct judge *judge)
{
	const struct host *host = &judge->node->host;

	if (!is_false(host->nccl_topo_file_found))
		return NULL;
	return with_advice(note(judge, STATUS_WARN, NULL,
				"NCCL_TOPO_FILE in /etc/nccl.conf names %s, which is not there",
				host->nccl_topo_file.value),
			   "no such file", "a file", "Put the file in place, or remove that line.");
}

const struct nccl_variable nccl_variables[] = {
	{ .name = "NCCL_IB_DISABLE", .judge = judge_ib_disable },
	{ .name = "NCCL_NET", .judge = judge_net },
	{ .name = "NCCL_IB_HCA", .judge = judge_hca },
	{ .name = "NCCL_IB_GID_INDEX", .judge = judge_gid_index },
	{ .name = "NCCL_NET_GDR_LEVEL", .judge = judge_gdr_level },
	{ .name = "NCCL_DMABUF_ENABLE", .judge = judge_dmabuf },
	{ .name = "NCCL_IB_TC", .judge = judge_tc },
	{ .name = "NCCL_SOCKET_IFNAME", .judge = judge_socket_ifname },
	{ .name = "NCCL_TOPO_FILE", .judge = judge_topo_file },
	{ 0 },
};
