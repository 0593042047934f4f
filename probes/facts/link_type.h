/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A port's link type: the one that it runs, the one in its firmware, and one that is pending. */
#pragma once

#define READ_ONLY_ADVICE "the link type is read-only from this host; set it from the DPU or the BMC"

/* The first two values are the firmware's. */
enum link_type {
	LINK_NONE,
	LINK_INFINIBAND,
	LINK_ETHERNET
};
enum reboot {
	REBOOT_NONE,
	REBOOT_WARM,
	REBOOT_POWER_CYCLE
};

extern const char *const link_type_names[];
extern const char *const reboot_names[];

/* clang-format off */
#define LINK_TYPE_FACTS(X) \
	X(word, link_type, .words = link_type_names)

#define NEXT_BOOT_FACTS(X) \
	X(word, next_link_type, .words = link_type_names) /* absent: the tool offers none */ \
	X(flag, link_type_read_only) \
	X(word, firmware_link_type, .words = link_type_names) \
	X(number, firmware_port)	/* n of its LINK_TYPE_Pn, where functions share a port */ \
	X(sentence, firmware_error)

/* Stored beside the link type. Asked only of a card with planes whose link type is to change. */
#define PORT_LAYOUT_FACTS(X) \
	X(number, next_planes)		/* of its port; 0 for none */ \
	X(number, next_functions)	/* of its card */ \
	X(bytes, next_lanes)		/* the port of each lane; 0 is the default, 255 none */

#define PENDING_FACTS(X) \
	X(word, pending_link_type, .words = link_type_names) /* written, and not yet seen running */ \
	X(word, pending_reboot, .words = reboot_names) \
	X(flag, pending_since_earlier_boot, .runs_on = true) \
	X(flag, link_type_unconfirmed)	/* a write of it was begun, and not seen to end */
/* clang-format on */
