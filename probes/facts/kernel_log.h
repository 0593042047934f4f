/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What drivers have said of their devices: in the kernel log, and through devlink. */
#pragma once

/* The codes of a NIC's events. Reports hold the numbers: add freely, change none. */
enum nic_event {
	NIC_FATAL_ERROR = 1,
	NIC_RECOVERED = 2,
	NIC_NOT_RECOVERED = 3,
	NIC_HEALTH_ISSUE = 4,
	NIC_SYNDROME = 5, /* the detail is its number */
	NIC_EXTENDED_SYNDROME = 6,
	NIC_HEARTBEAT_STOPPED = 7,
	NIC_COMMAND_TIMEOUT = 8,
	NIC_OVERHEATED = 9,
	NIC_MODULE_ERROR = 10, /* the detail is a place in module_errors[], from 1; or 0 */
	NIC_CABLE_UNPLUGGED = 11,
	NIC_LACKS_POWER = 12,
	NIC_TRANSMIT_TIMEOUT = 13,
	/* Not lines, but devlink's counts, dated by the run that first saw them. */
	NIC_COUNTED_CRASH = 14,
	NIC_COUNTED_ERROR = 15,
};

/* In the driver's words. Ends with NULL. */
extern const char *const module_errors[];

/* clang-format off */
#define KERNEL_LOG_FACTS(X) \
	/* overwritten in this boot before railhead read them */ \
	X(number, kernel_records_missed, .runs_on = true)

/* Of this boot. A GPU's codes are Xids, an NVSwitch's SXids, and a NIC's are listed above. */
#define KERNEL_EVENT_FACTS(X) \
	X(events, kernel_events) \
	X(lines, kernel_lines)		/* the latest of each notable kind of event */

#define XID_HISTORY_FACTS(X) \
	X(events, xid_history)		/* a GPU's serious Xids, each with its count of boots */

#define HEALTH_REPORTER_FACTS(X) \
	X(flag, firmware_crashed)	/* the reporter fw_fatal is in the state "error" */ \
	X(number, firmware_crashes, .runs_on = true) \
	X(number, firmware_recoveries, .runs_on = true) \
	X(number, firmware_errors, .runs_on = true) /* of the reporter fw */
/* clang-format on */
