/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one message of the kernel means. */
#pragma once

#include "probes/facts/address.h"
#include "probes/facts/fact.h"
#include "probes/facts/pci.h"

enum message_type {
	MESSAGE_OF_NO_INTEREST,
	MESSAGE_EVENT,
	MESSAGE_GPU_DRIVER_LOADED,
	MESSAGE_DEVICE_FOUND, /* on the bus: at boot, or after it was removed */
};

struct message {
	enum message_type type;
	enum kind kind; /* of the device, which says how to read the code */
	pci_address address;
	int code, detail;
	int cause; /* the earlier Xid that a cleanup names, or 0 */
};

/* `text` is a record's, as /dev/kmsg gives it. */
struct message message_parse(const char *text);
