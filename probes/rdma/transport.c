// SPDX-License-Identifier: GPL-2.0-or-later
/* How much RDMA traffic a rail carried, and how much of it was lost or slowed. */
#include "probes/machine/counters.h"
#include "probes/machine/reader.h"

#define WORDS_PER_MEBIBYTE (MEBIBYTE / 4)

static void read_transport(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	struct dir dir = active_port_dir(reading->root, reading->function);
	AUTO_CLOSE int held = dir_hold(&dir);

	nic->transport_age = (struct number){ 0 };
	nic->out_of_sequence = counter_read_file(&dir, "hw_counters/out_of_sequence");
	nic->packet_seq_err = counter_read_file(&dir, "hw_counters/packet_seq_err");
	nic->local_ack_timeout_err = counter_read_file(&dir, "hw_counters/local_ack_timeout_err");
	nic->np_cnp_sent = counter_read_file(&dir, "hw_counters/np_cnp_sent");
	nic->rp_cnp_handled = counter_read_file(&dir, "hw_counters/rp_cnp_handled");

	nic->port_xmit_packets = counter_read_file(&dir, "counters/port_xmit_packets");
	nic->port_rcv_packets = counter_read_file(&dir, "counters/port_rcv_packets");
	nic->port_xmit_mib =
		counter_read_scaled(&dir, "counters/port_xmit_data", WORDS_PER_MEBIBYTE);
	nic->port_rcv_mib = counter_read_scaled(&dir, "counters/port_rcv_data", WORDS_PER_MEBIBYTE);
}

/* An e-switch's uplink has none, and its counters would leave out the VFs' traffic. */
static bool has_active_port(const struct reading *reading)
{
	return has_rdma_device(reading) && nic_active_port(&reading->function->nic);
}

const struct reader transport_reader = {
	.name = "transport",
	.what = "its counters of traffic and loss",
	.facts = &transport_block,
	.pass = PASS_DETAILS,
	.subject = EACH_RAIL,
	.needs = WANT_TRANSPORT,
	.flags = ASKS_FIRMWARE | OPTIONAL,
	.applies = has_active_port,
	.read = read_transport,
};
