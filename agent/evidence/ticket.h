/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a vendor's ticket needs. It is built once, as JSON, and the text is written from that. */
#pragma once

#include "agent/history/store.h"
#include "agent/report/result.h"

/* Of one device, or with NULL of each that has a fault or has gone, by an up-to-date history. */
int ticket_build(const struct run_result *result, const struct history *history, const char *device,
		 json_t **ret_ticket, struct error *err);
void ticket_print(const json_t *ticket);
