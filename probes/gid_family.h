/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether the RoCE v2 GID that the probe chose is an IPv6 address. */
#pragma once

#include "probes/probe.h"

void gid_family_probe(const struct machine *machine, struct node *node);
