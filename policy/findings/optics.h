/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cable's module against its own limits, for its check and for those that it explains. */
#pragma once

#include "policy/findings/findings.h"

struct module_fault {
	struct str found, wanted; /* empty for a module within its limits */
	bool is_alarm;		  /* past an alarm limit, and not only a warning one */
	bool dim_rx, bright_rx, bad_tx, hot;
};

struct module_fault module_find_fault(const struct nic *nic);
/* "Acme AX400, serial S123" */
struct str module_name(const struct nic *nic);
double power_in_dbm(int32_t power);

void advise_on_module(struct finding *finding, const struct module_fault *fault);
/* For a link with errors: what its module shows, and else the usual steps. */
void advise_on_cable(struct finding *finding, const struct nic *nic);
