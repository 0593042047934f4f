/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A block is the facts that are read together, and lost together. Its header declares it as a
 * list of X(type, name, traits), and a line below hangs it on its owner. That gives each fact its
 * member, its row (block.h) and its place in JSON, which is flat and shows no blocks.
 *
 * The names of facts, and their words, are a stored format: add freely, rename none.
 */
#pragma once

#include "probes/facts/ages.h"
#include "probes/facts/congestion.h"
#include "probes/facts/fabric.h"
#include "probes/facts/gpu.h"
#include "probes/facts/host.h"
#include "probes/facts/kernel_log.h"
#include "probes/facts/link_type.h"
#include "probes/facts/losses.h"
#include "probes/facts/nccl.h"
#include "probes/facts/netdev.h"
#include "probes/facts/nvconfig.h"
#include "probes/facts/pci.h"
#include "probes/facts/qos.h"
#include "probes/facts/rdma.h"
#include "probes/facts/serials.h"
#include "probes/facts/traffic.h"
#include "probes/facts/vfs.h"
#include "probes/facts/wire.h"

/* clang-format off */
#define HOST_BLOCKS(BLOCK) \
	BLOCK(source, SOURCE_FACTS) \
	BLOCK(host, HOST_FACTS) \
	BLOCK(chassis, CHASSIS_FACTS) \
	BLOCK(boot, BOOT_FACTS) \
	BLOCK(kernel, KERNEL_FACTS) \
	BLOCK(kernel_log, KERNEL_LOG_FACTS) \
	BLOCK(gpu_driver, GPU_DRIVER_FACTS) \
	BLOCK(gpu_parameter, GPU_PARAMETER_FACTS) \
	BLOCK(nvml, NVML_FACTS) \
	BLOCK(nccl, NCCL_FACTS) \
	BLOCK(nccl_socket, NCCL_SOCKET_FACTS) \
	BLOCK(nccl_topology, NCCL_TOPOLOGY_FACTS) \
	BLOCK(services, SERVICES_FACTS) \
	BLOCK(run, RUN_FACTS) \
	BLOCK(scan, SCAN_FACTS) \
	BLOCK(network_lock, NETWORK_LOCK_FACTS) \
	BLOCK(node_loss, NODE_LOSS_FACTS) \
	BLOCK(acceptance, ACCEPTANCE_FACTS)

#define MODULE_BLOCKS(BLOCK) \
	BLOCK(module, MODULE_FACTS)

#define FUNCTION_BLOCKS(BLOCK) \
	BLOCK(identity, IDENTITY_FACTS) \
	BLOCK(driver, DRIVER_FACTS) \
	BLOCK(iommu, IOMMU_FACTS) \
	BLOCK(config, CONFIG_FACTS) \
	BLOCK(pcie_link, PCIE_LINK_FACTS) \
	BLOCK(aer, AER_FACTS) \
	BLOCK(kernel_event, KERNEL_EVENT_FACTS) \
	BLOCK(xid_history, XID_HISTORY_FACTS) \
	BLOCK(bar, BAR_FACTS) \
	BLOCK(vpd, VPD_FACTS) \
	BLOCK(pairing, PAIRING_FACTS) \
	BLOCK(locality, LOCALITY_FACTS) \
	BLOCK(gpu_minor, GPU_MINOR_FACTS) \
	BLOCK(gpu_health, GPU_HEALTH_FACTS) \
	BLOCK(nvlink, NVLINK_FACTS) \
	BLOCK(device_loss, DEVICE_LOSS_FACTS)

#define NIC_BLOCKS(BLOCK) \
	BLOCK(vpd_mark, VPD_MARK_FACTS) \
	BLOCK(names, NAMES_FACTS) \
	BLOCK(hardware_address, HARDWARE_ADDRESS_FACTS) \
	BLOCK(route, ROUTE_FACTS) \
	BLOCK(netdev, NETDEV_FACTS) \
	BLOCK(bond, BOND_FACTS) \
	BLOCK(carrier, CARRIER_FACTS) \
	BLOCK(speed, SPEED_FACTS) \
	BLOCK(down_reason, DOWN_REASON_FACTS) \
	BLOCK(carrier_losses, CARRIER_LOSSES_FACTS) \
	BLOCK(wire, WIRE_FACTS) \
	BLOCK(crc, CRC_FACTS) \
	BLOCK(cable, CABLE_FACTS) \
	BLOCK(flow, FLOW_FACTS) \
	BLOCK(transport, TRANSPORT_FACTS) \
	BLOCK(nvconfig, NVCONFIG_FACTS) \
	BLOCK(subnet, SUBNET_FACTS) \
	BLOCK(reach, REACH_FACTS) \
	BLOCK(arp, ARP_FACTS) \
	BLOCK(link_type, LINK_TYPE_FACTS) \
	BLOCK(next_boot, NEXT_BOOT_FACTS) \
	BLOCK(port_layout, PORT_LAYOUT_FACTS) \
	BLOCK(pending, PENDING_FACTS) \
	BLOCK(firmware, FIRMWARE_FACTS) \
	BLOCK(health_reporter, HEALTH_REPORTER_FACTS) \
	BLOCK(port_counter, PORT_COUNTER_FACTS) \
	BLOCK(verbs, VERBS_FACTS) \
	BLOCK(gid, GID_FACTS) \
	BLOCK(vf, VF_FACTS) \
	BLOCK(gid_address, GID_ADDRESS_FACTS) \
	BLOCK(pkey, PKEY_FACTS) \
	BLOCK(queue_pair, QUEUE_PAIR_FACTS) \
	BLOCK(dcb, DCB_FACTS) \
	BLOCK(pause, PAUSE_FACTS) \
	BLOCK(doubt, DOUBT_FACTS) \
	BLOCK(ecn, ECN_FACTS) \
	BLOCK(tos, TOS_FACTS) \
	BLOCK(ib_subnet, IB_SUBNET_FACTS) \
	BLOCK(manager, MANAGER_FACTS) \
	BLOCK(neighbour, NEIGHBOUR_FACTS) \
	BLOCK(age, AGE_FACTS) \
	BLOCK(traffic, TRAFFIC_FACTS)

#define PORT_BLOCKS(BLOCK) \
	BLOCK(port, PORT_FACTS)

#define MEMBER_number struct number	/* from -1 up */
#define MEMBER_signed struct number
#define MEMBER_flag struct number
#define MEMBER_hex struct number
#define MEMBER_address struct number
#define MEMBER_word struct number	/* an enum, stored by its name in `.words` */
#define MEMBER_real struct real
#define MEMBER_text struct text
#define MEMBER_sentence struct sentence
#define MEMBER_paragraph struct paragraph
#define MEMBER_bytes struct byte_list
#define MEMBER_numbers struct number_list
#define MEMBER_counter struct counter
#define MEMBER_events struct event_list
#define MEMBER_lines struct line_list
#define FACT_MEMBER(type, name, ...) MEMBER_##type name;
#define BLOCK_MEMBERS(name, facts) facts(FACT_MEMBER)
/* clang-format on */
