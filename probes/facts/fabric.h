/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What lies at the other end of a port's cable. */
#pragma once

/* clang-format off */
#define IB_SUBNET_FACTS(X) \
	X(number, sm_lid, .is_label = true) /* the last that a subnet manager wrote */ \
	X(number, sm_sl) \
	X(text, subnet_prefix)

#define MANAGER_FACTS(X) \
	/* its GUID. Absent: none answers. Unreadable: cannot ask */ \
	X(text, master_sm, .is_label = true) \
	X(flag, sharp)			/* the subnet has an aggregation manager */

#define NEIGHBOUR_FACTS(X) \
	/* GUID or chassis ID. Absent: the cable ends at no switch */ \
	X(text, switch_id, .is_label = true, .recorded = "switch's ID") \
	X(text, switch_name, .is_label = true, .recorded = "switch") \
	X(text, switch_port, .is_label = true, .recorded = "switch port") \
	X(hex, switch_pfc)		/* the priorities with PFC, as the switch announces */ \
	X(number, switch_frame_size)	/* bytes, likewise */
/* clang-format on */
