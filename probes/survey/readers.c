// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/survey/readers.h"

/*
 * Within a pass, a function's readers run in this order, and each may use what those before it
 * found. Those that ask the firmware go by worth, since a stall costs the card's later ones.
 */
/* clang-format off */
#define READERS(READER) \
	READER(scan) \
	READER(sos) \
	READER(boot) \
	READER(host) \
	READER(chassis) \
	READER(kernel) \
	READER(kernel_log) \
	READER(modules) \
	READER(gpu_driver) \
	READER(gpu_parameters) \
	READER(nccl) \
	READER(services) \
	READER(names) \
	READER(link_type) \
	READER(driver) \
	READER(iommu) \
	READER(config) \
	READER(pcie_link) \
	READER(aer) \
	READER(bar) \
	READER(vpd) \
	READER(routes) \
	READER(pending) \
	READER(topology_file) \
	READER(nccl_topology) \
	READER(netdev) \
	READER(health_reporters) \
	READER(hardware_address) \
	READER(ports) \
	READER(firmware) \
	READER(gids) \
	READER(vfs) \
	READER(gid_address) \
	READER(bond) \
	READER(arp) \
	READER(carrier_losses) \
	READER(doubts) \
	READER(tos) \
	READER(counters) \
	READER(verbs) \
	READER(ecn) \
	READER(pkeys) \
	READER(queue_pairs) \
	READER(transport) \
	READER(subnets) \
	READER(reach) \
	READER(nccl_socket) \
	READER(reuse) \
	READER(health_counts) \
	READER(carrier) \
	READER(port_by_carrier) \
	READER(speed) \
	READER(down_reason) \
	READER(dcb) \
	READER(pause) \
	READER(statistics) \
	READER(crc) \
	READER(renames) \
	READER(amdgpu) \
	READER(nvml) \
	READER(cable) \
	READER(locality) \
	READER(gpu_minor) \
	READER(ib_neighbour) \
	READER(lldp) \
	READER(manager) \
	READER(other_manager)
/* clang-format on */

#define READER_DECLARATION(name) extern const struct reader name##_reader;
READERS(READER_DECLARATION)

#define READER_ROW(name) &name##_reader,
const struct reader *const readers[] = { READERS(READER_ROW) NULL };
