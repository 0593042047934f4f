/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Error counters mean something only as a rise. Samples of this boot are kept in the run folder,
 * and each counter gets its rise since the newest sample that is ten minutes old.
 */
#pragma once

#include "probes/base/json.h"
#include "probes/machine/machine.h"

/* Fills in the rises, and adds this probe as a sample if the machine keeps state. */
void baseline_update(const struct machine *machine, struct node *node);
/* After a change that took one function's link down: what that counted is not the port's fault. */
void baseline_forget_flaps(const struct machine *machine, pci_address address);
/* After a repair: forgets all that was counted on a card, or with NULL on the node. */
int baseline_clear(const struct machine *machine, const struct node *node,
		   const struct function *card, struct error *err);
/* The last value of each counter that this boot's samples have of an address, by its name. */
json_t *baseline_last_counts(const struct machine *machine, const struct host *host,
			     pci_address address);
