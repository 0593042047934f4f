/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The config space of one virtual PCI function. */
#pragma once

#include <linux/pci.h>

struct function {
	struct list_head list;
	u8 bus, devfn;
	u8 type; /* PCI_EXP_TYPE_* */
	unsigned int slot_number;
	struct pci_slot *slot;
	u8 config[PCI_CFG_SPACE_EXP_SIZE];
	u8 writable[PCI_CFG_SPACE_EXP_SIZE];
	u8 vpd[256];
};

/*
 * From one of these lines, with numbers in hexadecimal except the slot; else an ERR_PTR:
 *   BUS:DEV.FN VENDOR:DEVICE root|up|down SECONDARY SUBORDINATE SLOT
 *   BUS:DEV.FN VENDOR:DEVICE end CLASS SERIAL VENDOR_TEXT
 * Slot 0 is no slot. The last two words go into VPD.
 */
struct function *function_parse(const char *line);

u32 function_read(const struct function *function, int where, int size);
/* `force` also writes read-only bits. */
void function_write(struct function *function, int where, int size, u32 value, bool force);
