// SPDX-License-Identifier: GPL-2.0-or-later
/* An RDMA device's firmware and ports, in sysfs. */
#include "probes/machine/reader.h"

static void read_firmware(const struct reading *reading)
{
	struct dir dir = rdma_dir(reading->root, reading->function);
	struct nic *nic = &reading->function->nic;

	nic->firmware = read_text(&dir, "fw_ver", FACT_UNSEEN);
	nic->board = read_text(&dir, "board_id", FACT_UNSEEN);
}

const struct reader firmware_reader = {
	.name = "firmware",
	.what = "its firmware version",
	.facts = &firmware_block,
	.pass = PASS_DETAILS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.flags = ASKS_FIRMWARE,
	.applies = has_rdma_device,
	.read = read_firmware,
};

static void read_ports(const struct reading *reading)
{
	AUTO(listing_free) struct listing ports = { 0 };
	struct dir dir = rdma_dir(reading->root, reading->function);
	AUTO_CLOSE int held = dir_hold(&dir);
	struct nic *nic = &reading->function->nic;

	nic->port_count = 0;
	/* An e-switch's ports are only representors, so the uplink is judged by its netdev. */
	if (is_true(nic->switchdev))
		return;
	dir_list(&dir, "ports", &ports);
	/* With none, port 1 is unreadable. */
	nic->port_count = MAX(MIN(ports.count, MAX_PORTS), 1);
	for (size_t i = 0; i < nic->port_count; i++) {
		const char *name = ports.count ? ports.names[i] : "1";
		struct dir place = dir_at(&dir, "ports/%s", name);
		struct port *port = &nic->ports[i];

		*port = (struct port){ .number = number_of(strtol(name, NULL, 10) & UINT16_MAX) };
		port->state = read_leading(&place, "state", 1000);
		if (state_is_active(port->state))
			port->rate = read_leading(&place, "rate", 1);
		else
			port->physical_state = read_leading(&place, "phys_state", 1000);
	}
}

const struct reader ports_reader = {
	.name = "ports",
	.what = "its ports' state and rate",
	.facts = &port_block,
	.pass = PASS_DETAILS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.flags = ASKS_FIRMWARE,
	.applies = has_rdma_device,
	.read = read_ports,
};

/* An InfiniBand port may be in use while its IPoIB interface is down, and so may a second port. */
static bool is_down_with_netdev(const struct dir *root, const struct function *function)
{
	AUTO(listing_free) struct listing ports = { 0 };
	struct dir dir = rdma_dir(root, function);

	if (function->nic.link_type.value != LINK_ETHERNET)
		return false;
	if (known(function->nic.rdma) && !is_true(function->nic.switchdev))
		dir_list_unsorted(&dir, "ports", &ports);
	return ports.count <= 1;
}

static void infer_port(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;

	if (is_false(nic->carrier) && !is_down_with_netdev(reading->root, reading->function))
		nic->carrier = (struct number){ 0 };
	nic->port_count = known(nic->rdma) && known(nic->carrier);
	nic->ports[0] = (struct port){
		.number = number_of(1),
		.state = number_of(nic->carrier.value ? STATE_ACTIVE : STATE_DOWN),
	};
}

static bool is_not_judged(const struct reading *reading)
{
	return reading->questions->interest[reading->function - reading->node->functions] ==
	       INTEREST_PORT;
}

/* Where nothing judges a port, its state is not worth a firmware command. */
const struct reader port_by_carrier_reader = {
	.name = "port_by_carrier",
	.what = "its ports",
	.facts = &port_block,
	.pass = PASS_NETWORK,
	.subject = EACH_PORT,
	.needs = WANT_HEALTH,
	.applies = is_not_judged,
	.read = infer_port,
};
