/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory of a cable's module, as CMIS, SFF-8636 and SFF-8472 lay it out. */
#pragma once

#include "probes/facts/node.h"

/* Offsets from 128 up lie in `page`. A read stays within one half. Returns 0 or a negative errno.
 */
struct module_bus {
	int (*read)(const void *context, int page, int offset, size_t size, uint8_t *ret_bytes);
	const void *context;
};

/*
 * Fills in the module's facts, and returns 0 or the bus's first error. It asks for single fields
 * and never for a whole page: a read clears the flags that the module has latched for its vendor.
 */
int module_memory_read(const struct module_bus *bus, struct nic *nic);
