/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A moment's slowdown of a GPU is ordinary, so each run leaves what it saw for the next. */
#pragma once

#include "probes/machine/machine.h"

/* Gives each GPU whose clocks were read its `earlier_slowdowns`, and keeps the present ones. */
void slowdowns_update(const struct machine *machine, struct node *node);
