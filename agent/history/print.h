/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The history for a person: the newest event first, and then the faults that keep coming back. */
#pragma once

#include "agent/history/store.h"

void history_print(const struct history *history);
