/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A day of each port's errors. Only the times at which a counter rose are kept, so a sound port
 * costs next to nothing, and the worst one a fixed amount. The callers hold the counters' lock.
 */
#pragma once

#include "probes/machine/machine.h"

/* Gives the counters that keep a day their rises by the hour and by the day. */
void error_days_update(const struct machine *machine, struct node *node, bool may_write);
/* The counter's next rise is not the port's fault. What it counted before stands. */
void error_days_excuse(const struct machine *machine, pci_address address,
		       const char *const *names);
/* Forgets a card's day, or with NULL the node's. */
void error_days_clear(const struct machine *machine, const struct function *card);
