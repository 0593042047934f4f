/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asking the cards' firmware for the settings that the policy pins. */
#pragma once

#include "probes/nic/firmware.h"

/* `names` ends with NULL. All cards are asked at once, and one tool at a time on each. */
void nvconfig_query(const struct machine *machine, struct node *node, const char *const *names,
		    const struct firmware_port *ports, size_t count);
