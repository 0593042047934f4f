/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Making and sending the messages that set a port's DCB objects. */
#pragma once

#include "fixups/plan/change.h"
#include "probes/nic/dcb.h"

/* `status_attribute` is the one in the kernel's reply that tells what the driver said. */
int dcb_send(struct nl_msg *request, int status_attribute, struct error *err);
int dcb_get_present(const char *netdev, struct dcb_state *ret_state, struct error *err);

/*
 * Puts a table of the entries of `these` that are not in `but`, with the DSCPs in `last` at its
 * end. Returns how many.
 */
int dcb_put_apps(struct nl_msg *request, uint64_t last, const uint8_t *these, const uint8_t *but);
/* Leaves the rest of the object as it is. */
void dcb_fill_ets(const struct value *value, struct ieee_ets *ets);
struct ieee_pfc dcb_pfc(const struct nic *nic, uint8_t priorities);
/* Says what a refusal of PFC means, where its code shows that. Returns `r`. */
int dcb_explain_pfc(int r, struct error *err);
