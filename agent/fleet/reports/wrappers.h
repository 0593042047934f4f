/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reports inside what pdsh, clush, srun, Ansible or a login prints around them. */
#pragma once

#include "agent/fleet/fleet.h"

bool text_mentions_report(const char *text);
/*
 * Adds every report in a file's text, which it cuts up. A damaged one, and a host that the text
 * names without one, are recorded as unread. `node` is room to work in.
 */
void fleet_add_text(struct fleet *fleet, const char *path, char *text, struct node *node);
