// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/facts/xids.h"

/*
 * The classes follow NVIDIA's Xid catalogue. A number is doubtful where the catalogue asks for a
 * reset and other health checkers disagree, or where a job can cause it.
 */
static const struct xid {
	int code;
	enum xid_class class;
	const char *meaning;
} xids[] = {
	{ XID_NOT_STARTED, XID_DOUBTFUL, "the driver could not start it" },
	{ 46, XID_RESET, "it stopped processing" },
	{ 48, XID_RESET, "a double-bit memory error" },
	{ XID_NO_POWER, XID_HARDWARE, "its auxiliary power is not connected" },
	{ 62, XID_RESET, "a microcontroller halted" },
	{ 63, XID_WEAR, "a faulty row of memory is to be remapped" },
	{ 64, XID_HARDWARE, "a faulty row of memory could not be remapped" },
	{ 74, XID_DOUBTFUL, "an NVLink error" },
	{ XID_OFF_THE_BUS, XID_REBOOT, "it has fallen off the bus" },
	{ 92, XID_WEAR, "many corrected memory errors" },
	{ 94, XID_WEAR, "a memory error that ended only one job" },
	{ 95, XID_RESET, "an uncontained memory error" },
	{ 109, XID_DOUBTFUL, "a context switch timed out" },
	{ 110, XID_RESET, "a security fault" },
	{ 119, XID_RESET, "its firmware did not answer" },
	{ 120, XID_RESET, "an error in its firmware" },
	{ 136, XID_DOUBTFUL, "an NVLink failed to train" },
	{ 140, XID_RESET, "an unrecovered memory error" },
	{ 143, XID_RESET, "it failed to initialise" },
	{ 151, XID_DOUBTFUL, "a key rotation failed" },
	{ 155, XID_DOUBTFUL, "an NVLink was taken down" },
	{ 156, XID_DOUBTFUL, "a faulty part is to be retired" },
	{ 158, XID_DOUBTFUL, "a fatal time-out" },
};

/* By the detail of Xid 154. */
static const struct xid actions[] = {
	{ 0, XID_HARMLESS, NULL },
	{ 1, XID_RESET, "the driver asks for a reset" },
	{ 2, XID_REBOOT, "the driver asks for a reboot" },
	{ 3, XID_DOUBTFUL, "the driver asks that traffic between GPUs be stopped" },
	{ 4, XID_RESET, "the driver asks for a reset once its jobs have ended" },
};

static struct xid look_up(const struct event *event)
{
	if (event->code == XID_RECOVERY_ACTION && event->detail < (int)ARRAY_SIZE(actions))
		return actions[event->detail];
	if (event->code == XID_RECOVERY_ACTION)
		return (struct xid){ .class = XID_DOUBTFUL,
				     .meaning = "the driver asks for a recovery" };
	if (xid_is_of_nvlink5(event->code) && event->detail == XID_FATAL)
		return (struct xid){ .class = XID_RESET, .meaning = "a fatal NVLink error" };
	/* It may concern one link, which no job uses. */
	if (event->code >= FIRST_SXID && event->detail == XID_FATAL)
		return (struct xid){ .class = XID_DOUBTFUL, .meaning = "a fatal error" };
	for_each_row(xid, xids)
		if (xid->code == event->code)
			return *xid;
	return (struct xid){ .class = XID_HARMLESS };
}

enum xid_class xid_class_of(const struct event *event)
{
	return look_up(event).class;
}

const char *xid_meaning(const struct event *event)
{
	return look_up(event).meaning;
}

bool xid_ends_with_recovery(const struct event *event)
{
	enum xid_class class = xid_class_of(event);

	return class == XID_RESET || class == XID_REBOOT || event->code == XID_RECOVERY_ACTION ||
	       event->code == XID_NOT_STARTED;
}
