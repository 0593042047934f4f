/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running mstconfig or mlxconfig: no library or kernel call has a card's stored settings. */
#pragma once

#include "probes/base/program.h"
#include "probes/machine/machine.h"

struct tool_answer {
	const char *tool;	/* whose answer it is */
	const char *also_tried; /* the other, where that did not know the card either; or NULL */
	struct program_result result;
};

/* Runs a tool that knows the card. A non-zero exit is left to firmware_explain(). */
int firmware_tool_run(const struct machine *machine, pci_address card,
		      const char *const arguments[], struct tool_answer *ret_answer,
		      struct error *err);
/* The tool's own complaint, with the way on. Evaluates to -EIO. */
int firmware_explain(const struct machine *machine, pci_address card,
		     const struct tool_answer *answer, struct error *err);

/* Both ask for one parameter, and leave the tool's complaint in `err` even when they return 0. */
int firmware_tool_query_once(const struct machine *machine, pci_address card, const char *parameter,
			     struct tool_answer *ret_answer, struct error *err);
int firmware_tool_query(const struct machine *machine, pci_address card, const char *parameter,
			struct tool_answer *ret_answer, struct error *err);
/* Whether the tool itself knows no such parameter, whatever the card. */
bool firmware_lacks_name(const char *output);

struct stored_value {
	long current; /* negative where the firmware cannot tell */
	long next;
	bool read_only; /* marked so from version 4.25 on */
};

/* From a query's output. Returns 0, -EOPNOTSUPP where the tool offers none, or -EBADMSG. */
int firmware_parse_value(const char *output, const char *parameter, struct stored_value *ret_value);
