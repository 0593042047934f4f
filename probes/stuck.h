/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Workers left asleep in a device's driver. Reading that device again would only add another. */
#pragma once

#include "probes/address.h"

void stuck_record(const char *run_dir, pci_address address, pid_t worker);
bool stuck_still(const char *run_dir, pci_address address);
