/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What lies at the other end of a port's cable. */
#pragma once

/* clang-format off */
#define IB_SUBNET_FACTS(X) \
	X(number, sm_lid)		/* the last that a subnet manager wrote */ \
	X(number, sm_sl) \
	X(text, subnet_prefix)

#define MANAGER_FACTS(X) \
	X(text, master_sm)		/* its GUID. Absent: none answers. Unreadable: cannot ask */ \
	X(flag, sharp)			/* the subnet has an aggregation manager */

#define NEIGHBOUR_FACTS(X) \
	X(text, switch_id)		/* GUID or chassis ID. Absent: the cable ends at no switch */ \
	X(text, switch_name) \
	X(text, switch_port) \
	X(hex, switch_pfc)		/* the priorities with PFC, as the switch announces */ \
	X(number, switch_frame_size)	/* bytes, likewise */
/* clang-format on */
