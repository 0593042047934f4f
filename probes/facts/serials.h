/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Serial numbers and hardware addresses, which a repair ticket needs and no check judges. */
#pragma once

/* clang-format off */
#define CHASSIS_FACTS(X) \
	X(text, serial, .is_label = true, .recorded = "serial number") /* DMI: of the product */ \
	X(text, chassis_serial, .is_label = true, .recorded = "chassis serial number") \
	X(text, bios_version, .recorded = "BIOS")

#define HARDWARE_ADDRESS_FACTS(X) \
	X(text, mac, .is_label = true, .recorded = "MAC") /* of an Ethernet port */ \
	X(text, guid, .is_label = true, .recorded = "GUID") /* the RDMA device's node GUID */
/* clang-format on */
