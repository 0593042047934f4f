/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What must not be changed, however the policy reads. Pure. */
#pragma once

#include "fixups/change.h"

/* Refuses a planned change that is unsafe, with the cause and the way on. */
void guard_change(const struct layout *layout, bool force, struct change *change);
/* Only the guard of traffic in flight, which is all that holds for putting a value back. */
void guard_traffic(const struct layout *layout, bool force, struct change *change);

/* Whether even a firmware query is safe: the tool writes to the card to ask. */
bool guard_allows_query(const struct layout *layout, const struct fabric_port *port);
bool setting_interrupts_traffic(enum setting_id setting);
