/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel cannot clear its count of fatal PCIe errors, so `clear` keeps the count that it saw.
 */
#pragma once

#include "probes/machine/machine.h"

/* A NULL card is the whole node. The port above a card counts the errors of the same link. */
static inline bool is_cleared_with(const struct function *card, const struct function *function)
{
	return !card || address_card(function->address) == address_card(card->address) ||
	       function == function_parent(card);
}

/* Gives each function its `aer_fatal_cleared`. */
void cleared_recall(const struct machine *machine, struct node *node);
/* The caller holds the counters' lock. */
int cleared_store(const struct machine *machine, const struct node *node,
		  const struct function *card, struct error *err);
