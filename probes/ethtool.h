/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The driver's own word on why an Ethernet link is down. */
#pragma once

#include "probes/node.h"

void ethtool_read_down_reason(struct nic *nic);
