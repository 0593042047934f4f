/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Facts of a NIC function's RDMA device. */
#pragma once

#define PKEY_FULL_MEMBER 0x8000

/* InfiniBand's port states, as sysfs numbers them. */
enum {
	STATE_DOWN = 1,
	STATE_INIT,
	STATE_ARMED,
	STATE_ACTIVE,
	STATE_ACTIVE_DEFER
};
enum {
	PHYS_POLLING = 2,
	PHYS_DISABLED = 3,
	PHYS_LINK_UP = 5
};

/* clang-format off */
#define FIRMWARE_FACTS(X) \
	X(text, firmware, .recorded = "firmware") \
	X(text, board, .recorded = "PSID")

/* Of each of its ports. */
#define PORT_FACTS(X) \
	X(number, number) \
	X(number, state) \
	X(number, physical_state) \
	X(number, rate)			/* Mb/s */

#define PORT_COUNTER_FACTS(X) \
	X(counter, link_downed, .keeps_a_day = true) \
	X(counter, link_error_recovery, .keeps_a_day = true) \
	X(counter, symbol_error, .keeps_a_day = true) \
	X(counter, port_rcv_errors, .keeps_a_day = true) \
	X(counter, local_link_integrity_errors, .keeps_a_day = true) \
	X(counter, excessive_buffer_overrun_errors, .keeps_a_day = true) \
	X(text, saturated, .runs_on = true) /* counters that stand at their ceiling */

#define VERBS_FACTS(X) \
	X(flag, verbs_opens) \
	X(flag, takes_dmabuf)		/* asked only beside NVIDIA's open driver */ \
	X(number, rdma_mtu)

#define GID_FACTS(X) \
	X(number, gid_index)		/* of the first routable RoCE v2 GID */ \
	X(flag, gid_is_ipv6)

#define PKEY_FACTS(X) \
	X(sentence, pkeys)		/* "0x7fff 0x8001": those that were read */ \
	X(sentence, missing_pkeys)	/* sought in the whole table, and not there */

#define QUEUE_PAIR_FACTS(X) \
	X(number, queue_pairs, .runs_on = true) /* that users hold */ \
	/* one whose queue pairs the kernel does not list */ \
	X(sentence, other_user, .runs_on = true)
/* clang-format on */
