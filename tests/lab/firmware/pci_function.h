/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The config space of one virtual PCI function. */
#pragma once

#include <linux/pci.h>

#include "kernels.h"

/* RAM that the kernel's command line (memmap= in scenario.py) keeps for the BARs. */
#define BAR_MEMORY 0x20000000
#define BAR_SIZE SZ_1M
#define CARD_FUNCTIONS 2

#define MSIX_TABLE 0x4000
#define MSIX_VECTORS 64

struct function {
	struct list_head list;
	u8 bus, devfn;
	u8 type; /* PCI_EXP_TYPE_* */
	unsigned int slot_number;
	struct pci_slot *slot;
	struct card *card; /* if it is a NIC */
	u8 config[PCI_CFG_SPACE_EXP_SIZE];
	u8 writable[PCI_CFG_SPACE_EXP_SIZE];
	u8 vpd[256];
};

/* Each bus has room for one card, so a bridge's window follows from its bus numbers. */
static inline u32 bus_window(unsigned int bus)
{
	return BAR_MEMORY + bus * CARD_FUNCTIONS * BAR_SIZE;
}

static inline u32 function_bar(const struct function *f)
{
	return bus_window(f->bus) + PCI_FUNC(f->devfn) * BAR_SIZE;
}

/*
 * From one of these lines, with numbers in hexadecimal except the slot; else an ERR_PTR:
 *   BUS:DEV.FN VENDOR:DEVICE root|up|down SECONDARY SUBORDINATE SLOT
 *   BUS:DEV.FN VENDOR:DEVICE end CLASS SERIAL VENDOR_TEXT
 * Slot 0 is no slot. The last two words go into VPD. A Mellanox endpoint is a card, whose class
 * gives its link type.
 */
struct function *function_parse(const char *line);
void function_free(struct function *function);

bool function_is_off_the_bus(const struct function *function);
u32 function_read(const struct function *function, int where, int size);
/* `force` also writes read-only bits. */
void function_write(struct function *function, int where, int size, u32 value, bool force);

struct irq_domain *msi_domain_create(void);
