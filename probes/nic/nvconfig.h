/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asking the cards' firmware for the settings that the policy pins. */
#pragma once

#include "probes/nic/firmware.h"

/* `names` ends with NULL. */
void nvconfig_query(const struct machine *machine, struct node *node, const char *const *names,
		    struct firmware_port *ports, size_t count);
