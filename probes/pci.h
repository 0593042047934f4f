/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The PCIe tree in sysfs. */
#pragma once

#include "probes/probe.h"

/* Lists the GPUs, the NICs and the bridges around them, touching no device. */
int pci_scan(const struct machine *machine, struct node *node, struct error *err);
/* A capture shows that a device is unbound only if it shows drivers at all. */
bool pci_shows_drivers(const struct dir *root);
/* Reads the device itself, which may hang. */
void pci_read_function(const struct machine *machine, bool shows_drivers,
		       struct function *function);

/* The last PCI address among the components of a path. */
bool path_last_address(const char *path, pci_address *ret_address);
/* The total of one of a function's aer_dev_* files. */
struct counter pci_read_aer(const struct dir *dir, const char *name);
