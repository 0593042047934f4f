/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The serious Xids of earlier boots, kept on disk: one that keeps coming back is bad hardware. */
#pragma once

#include "probes/machine/machine.h"

#define XID_HISTORY_FILE "xids.json"

/*
 * Counts this boot's Xids, and gives each GPU its `xid_history`. An Xid is forgotten after a week
 * of running without it, unless it has come in `hold_after` boots.
 */
void xid_history_update(const struct machine *machine, struct node *node, int hold_after);
/* After a repair: forgets those of a card, or with NULL those of the node. */
int xid_history_clear(const struct machine *machine, const pci_address *card, struct error *err);
