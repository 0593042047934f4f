// SPDX-License-Identifier: GPL-2.0-or-later
/* A port's MAC and GUID. The kernel holds both in memory. */
#include "probes/machine/reader.h"

static void read_hardware_address(const struct reading *reading)
{
	struct dir netdev = netdev_dir(reading->root, reading->function);
	struct dir rdma = rdma_dir(reading->root, reading->function);
	struct nic *nic = &reading->function->nic;
	/* A bond gives its own address to its members. */
	const char *file = known(nic->bond) ? "bonding_slave/perm_hwaddr" : "address";

	if (has_ethernet_netdev(reading))
		nic->mac = read_text(&netdev, file, FACT_UNSEEN);
	if (has_rdma_device(reading))
		nic->guid = read_text(&rdma, "node_guid", FACT_UNSEEN);
}

const struct reader hardware_address_reader = {
	.name = "hardware_address",
	.what = "its MAC and GUID",
	.facts = &hardware_address_block,
	.pass = PASS_DETAILS,
	.subject = EACH_PORT,
	.needs = WANT_PARTS,
	.flags = OPTIONAL,
	.read = read_hardware_address,
};
