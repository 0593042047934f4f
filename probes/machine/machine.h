/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A machine, or a captured tree of one, and where its devices lie in sysfs. */
#pragma once

#include "probes/facts/node.h"

#define RUN_DIR "/run/railhead"
#define DURABLE_DIR "/var/lib/railhead"
#define PCI_DEVICES "sys/bus/pci/devices"
#define RDMA_CLASS "sys/class/infiniband"
#define SUBFUNCTION ".sf." /* in the name of its folder, which lies in its function's */

struct machine {
	struct dir root;
	const char *root_path;	 /* "" for the running machine */
	const char *run_dir;	 /* state of this boot, or NULL for none */
	const char *durable_dir; /* state that outlives it, or NULL */
	bool keeps_state;	 /* probing may write in run_dir */
	bool verbose;		 /* each read is told on standard error */
	int64_t timeout_ms;	 /* for one survey with its details */
	int64_t tool_timeout_ms; /* for one run of another program */
};

static inline struct dir function_dir(const struct dir *root, pci_address address)
{
	return dir_at(root, PCI_DEVICES "/%s", address_text(address).s);
}

static inline struct dir netdev_dir(const struct dir *root, const struct function *function)
{
	struct dir device = function_dir(root, function->address);

	return dir_at(&device, "net/%s", function->nic.netdev_key.s);
}

/* The interface that holds the function's addresses. */
static inline const char *netdev_addressed(const struct nic *nic)
{
	return known(nic->bond) ? nic->bond_key.s : nic->netdev_key.s;
}

static inline struct dir netdev_sysctl_dir(const struct dir *root, const struct nic *nic)
{
	return dir_at(root, "proc/sys/net/ipv4/conf/%s", netdev_addressed(nic));
}

static inline struct dir rdma_dir(const struct dir *root, const struct function *function)
{
	struct dir device = function_dir(root, function->address);

	if (function->nic.rdma_below_function)
		return dir_at(&device, "infiniband/%s", function->nic.rdma_key.s);
	return dir_at(root, RDMA_CLASS "/%s", function->nic.rdma_key.s);
}

/* Of the first port that is active, or else of port 1. */
static inline struct dir active_port_dir(const struct dir *root, const struct function *function)
{
	const struct port *port = nic_active_port(&function->nic);
	struct dir device = rdma_dir(root, function);

	return dir_at(&device, "ports/%d", port ? (int)port->number.value : 1);
}
