/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a vendor's ticket needs. It is built once, as JSON, and the text is written from that. */
#pragma once

#include "agent/history/store.h"
#include "agent/report/result.h"

/*
 * Of one device, or with NULL of each that has a fault or has gone. The history, which may be
 * empty, is brought up to date in memory.
 */
int ticket_build(const struct run_result *result, struct history *history, const char *device,
		 json_t **ret_ticket, struct error *err);
void ticket_print(const json_t *ticket);
