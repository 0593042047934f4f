/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A port's traffic, and what held it up or lost it. */
#pragma once

/* Bytes would pass COUNTER_MAX within hours, so traffic is counted in these. */
#define MEBIBYTE (1 << 20)

/* clang-format off */
/* From mlx5's statistics. Lossless priorities are those with PFC; without one, none is lossy. */
#define FLOW_FACTS(X) \
	X(counter, rdma_sent_mib, .runs_on = true) \
	X(counter, rdma_received_mib, .runs_on = true) \
	X(counter, lossless_sent_mib, .runs_on = true) /* of any traffic */ \
	X(counter, lossless_received_mib, .runs_on = true) \
	X(counter, lossy_sent_mib, .runs_on = true) \
	X(counter, lossy_received_mib, .runs_on = true) \
	X(counter, lossless_discards) \
	X(counter, paused_us, .runs_on = true) /* by the switch */ \
	X(counter, pausing_us, .runs_on = true) /* the switch, as this host could not keep up */ \
	X(counter, pause_storm_warnings) \
	X(counter, pause_storm_errors, .keeps_a_day = true) \
	X(counter, pcie_stalls)		/* seconds in which the bus held the card up */

/* From the RDMA device's files, and mostly named as they are. */
#define TRANSPORT_FACTS(X) \
	X(counter, port_xmit_packets, .runs_on = true) \
	X(counter, port_rcv_packets, .runs_on = true) \
	X(counter, port_xmit_mib, .runs_on = true) \
	X(counter, port_rcv_mib, .runs_on = true) \
	X(counter, out_of_sequence)	/* gaps in what it received */ \
	X(counter, packet_seq_err)	/* gaps in what it sent */ \
	X(counter, local_ack_timeout_err) \
	X(counter, np_cnp_sent, .runs_on = true) \
	X(counter, rp_cnp_handled, .runs_on = true)
/* clang-format on */
