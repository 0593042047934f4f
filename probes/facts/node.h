/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Everything that railhead knows of a machine, as plain data without pointers: readers fill it
 * from forked workers, a report stores it, and judging and planning see nothing else.
 */
#pragma once

#include "probes/base/error.h"
#include "probes/facts/address.h"
#include "probes/facts/blocks.h"
#include "probes/facts/fact.h"

#define MAX_FUNCTIONS 4096 /* bridges, GPUs and NICs; VFs of a visible PF do not count */
#define MAX_GPUS 128
#define MAX_NICS 256
#define MAX_PORTS 16 /* of one function */
#define MAX_DEPTH 32 /* bridges above a device */

struct modules {
	MODULE_BLOCKS(BLOCK_MEMBERS)
};

struct host {
	HOST_BLOCKS(BLOCK_MEMBERS)
};

struct port {
	PORT_BLOCKS(BLOCK_MEMBERS)
};

/* A name may hold any bytes. The fact is cleaned for showing; its key finds it in the kernel. */
struct name_key {
	char s[64];
};

#define set_name(f, name) (text_copy(f##_key.s, sizeof(struct name_key), name), set_text(f, name))

struct nic {
	NIC_BLOCKS(BLOCK_MEMBERS)
	struct name_key rdma_key, soft_rdma_key, smi_rdma_key, netdev_key, bond_key, vf_rdma_key;
	struct name_key gid_netdev_key;
	bool rdma_below_function;  /* its folder is; otherwise only the class shows it */
	bool renamed;		   /* while its details were being read */
	struct name_key link_life; /* as netdev_link_life() gave it */
	size_t port_count;
	struct port ports[MAX_PORTS];
};

struct function {
	pci_address address;
	int up;		/* how far the parent lies from this entry in the array; 0 for none */
	bool on_path;	/* a device, or a bridge above one; known to the readers only */
	bool computes;	/* its source or its driver says so; likewise */
	uint8_t stalls; /* of its card, in this survey; likewise */
	FUNCTION_BLOCKS(BLOCK_MEMBERS)
	struct nic nic; /* for KIND_NIC */
};

struct node {
	struct host host;
	struct modules modules;
	bool met_earlier_read; /* which still hangs; of this survey, and not stored */
	int64_t reported_at; /* the time of the report that it was loaded from, or 0; not stored */
	size_t count;
	size_t most_used;			  /* the highest that `count` has been */
	struct function functions[MAX_FUNCTIONS]; /* in address order once the tree is built */
};

#define for_each_function(it, node) for_each_entry(it, (node)->functions, (node)->count)

/* In shared memory, for the workers. */
struct node *node_new(void);
void node_free(struct node *node);

/* A new zeroed entry, or NULL with `err` set when the node is full. */
struct function *node_add(struct node *node, pci_address address, struct error *err);

void function_copy(struct function *to, const struct function *from);

/* Sorts the functions, links each to its parent and checks the limits. */
int node_build_tree(struct node *node, struct error *err);
/* Like node_build_tree(), for sources that give bus numbers rather than parents. */
int node_build_tree_by_bus(struct node *node, struct error *err);
/* Drops the bridges under root ports that lead to nothing of ours. */
void node_prune(struct node *node);

/* Needs the tree built. As with strchr(), the result is as writable as the argument. */
struct function *node_find(const struct node *node, pci_address address);

static inline const struct function *function_parent(const struct function *function)
{
	return function->up ? function + function->up : NULL;
}

/* Its config space is neither all ones nor unreadable, as far as the source tells. */
static inline bool function_answers(const struct function *function)
{
	return !is_false(function->responds) && !unreadable(function->responds);
}

/* A write to a card that hangs would hang too, and perhaps hold the lock of networking. */
static inline bool function_takes_commands(const struct function *function)
{
	return function_answers(function) && !is_true(function->card_stalled);
}

static inline bool function_is_passed_through(const struct function *function)
{
	return strstr(function->driver.value, "vfio");
}

/* mlx5 also drops the carrier when it swaps its queues, as for a new MTU. */
static inline bool function_carrier_shows_flaps(const struct function *function)
{
	return !text_equal(function->driver.value, "mlx5_core");
}

/* Stored settings, which mstconfig can reach only through the card's own function. */
static inline bool function_has_nvconfig(const struct function *function)
{
	return text_equal(function->driver.value, "mlx5_core") && !is_true(function->vf);
}

/* The firmware's own word, where it was asked, is newer than the record of a pending write. */
static inline struct number nic_next_boot_type(const struct nic *nic)
{
	return known(nic->next_link_type) ? nic->next_link_type : nic->pending_link_type;
}

static inline const struct counter *nic_crc_errors(const struct nic *nic)
{
	return unseen(nic->wire_crc_errors) ? &nic->crc_errors : &nic->wire_crc_errors;
}

static inline bool nics_share_a_bond(const struct nic *a, const struct nic *b)
{
	return known(a->bond) && text_equal(a->bond.value, b->bond.value);
}

static inline bool state_is_active(struct number state)
{
	return state.value == STATE_ACTIVE || state.value == STATE_ACTIVE_DEFER;
}

/* The first, or NULL. */
static inline const struct port *nic_active_port(const struct nic *nic)
{
	for_each_entry(port, nic->ports, nic->port_count)
		if (state_is_active(port->state))
			return port;
	return NULL;
}

/* The RDMA device that a job on the host opens: the function's own, or its VF's. */
struct sender {
	const struct text *rdma;
	const char *key;
	struct number gid_index, gid_is_ipv6;
};

static inline struct sender nic_sender(const struct nic *nic)
{
	if (known(nic->vf_rdma))
		return (struct sender){ .rdma = &nic->vf_rdma,
					.key = nic->vf_rdma_key.s,
					.gid_index = nic->vf_gid_index,
					.gid_is_ipv6 = nic->vf_gid_is_ipv6 };
	return (struct sender){ .rdma = &nic->rdma,
				.key = nic->rdma_key.s,
				.gid_index = nic->gid_index,
				.gid_is_ipv6 = nic->gid_is_ipv6 };
}

/* Mb/s in the slower of the directions that were measured. */
static inline struct number nic_bandwidth(const struct nic *nic)
{
	if (!known(nic->traffic_received))
		return nic->traffic_sent;
	if (known(nic->traffic_sent) && nic->traffic_sent.value <= nic->traffic_received.value)
		return nic->traffic_sent;
	return nic->traffic_received;
}

/* Whether `function` is the device, or a bridge above it. Either may be NULL. */
static inline bool function_leads_to(const struct function *function, const struct function *device)
{
	while (device && device != function)
		device = function_parent(device);
	return device;
}

static inline bool node_has_kind(const struct node *node, enum kind kind)
{
	for_each_function(function, node)
		if (function->kind.value == kind)
			return true;
	return false;
}

/* Its ancestor on the root bus, or itself. */
const struct function *function_top(const struct function *function);
/* From config space, else from its place in the tree. */
enum port_type function_port_type(const struct function *function);
/* The physical slot of the device or of its nearest ancestor that has one, or NULL. */
const char *function_slot(const struct function *function);

/* "0x8001", as the facts list it. */
struct str pkey_text(int64_t pkey);
/* Known where the port has the key or was searched for it. A full member is a limited one too. */
struct number pkeys_hold(const struct nic *nic, int wanted);
