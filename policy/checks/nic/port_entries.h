/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of nic.count that holds the entries under `ports` against the node's ports. */
#pragma once

#include "policy/findings/check.h"

/* The first entry that fails the node for want of its port, or NULL. */
const struct port_rule *first_unmet_demand(const struct layout *layout);
void note_unmet_entry(struct judge *judge, enum status status, const struct port_rule *rule);
/* Warns of the other entries that fit too few ports, and of those that an earlier one overrides. */
void note_idle_entries(struct judge *judge);
