/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Xids and SXids, the numbers by which NVIDIA's driver reports errors of GPUs and NVSwitches. */
#pragma once

#include "probes/facts/models.h"
#include "probes/facts/node.h"

#define XID_NOT_STARTED 0 /* ours, for a line that has no number */
#define XID_CLEANUP 45
#define XID_NO_POWER 54
#define XID_OFF_THE_BUS 79
#define XID_RECOVERY_ACTION 154 /* the event's detail is the action */
#define FIRST_SXID 10000
#define LAST_XID 99999

/* The detail of an SXid or an NVLink 5 Xid that the driver calls fatal. */
#define XID_FATAL 1

/* What an event asks for, the worst last. */
enum xid_class {
	XID_HARMLESS, /* a job's own error, a notice, or a number that we do not know */
	XID_WEAR,     /* the GPU has dealt with it */
	XID_DOUBTFUL, /* some sites reset the GPU for it, and others run on */
	XID_RESET,
	XID_REBOOT,
	XID_HARDWARE,
};

enum xid_class xid_class_of(const struct event *event);
/* A few words, or NULL for a harmless number. */
const char *xid_meaning(const struct event *event);
/* Whether it has ended once the driver says that the GPU needs no recovery. */
bool xid_ends_with_recovery(const struct event *event);

static inline bool function_has_xids(const struct function *function)
{
	return function->kind.value == KIND_GPU && function->vendor.value == VENDOR_NVIDIA;
}

static inline bool xid_is_of_nvlink5(int code)
{
	return code >= 144 && code <= 150;
}
