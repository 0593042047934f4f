/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A ticket's section is about the node or one part. It holds a list of sentences for each title. */
#pragma once

#include "agent/report/result.h"
#include "policy/roles/rail_numbers.h"
#include "probes/base/json.h"

struct section {
	const struct run_result *result;
	const struct rail_numbers *numbers;
	const json_t *events;
	const json_t *part;		 /* as last known; NULL for the node */
	const struct function *function; /* NULL also for a part that has gone */
	json_t *lines;
};

void section_add(const struct section *section, const char *title, const char *format, ...)
	PRINTF_LIKE(3);

/* describe.c: what it is, and how it is connected. */
void section_describe_node(const struct section *section, const json_t *host);
void section_describe_part(const struct section *section);

/* errors.c */
void section_add_errors(const struct section *section);

/* faults.c */
/* Whether the finding is about that device's card, or a bridge above it. */
bool fault_is_on(const struct finding *finding, const struct function *device);
/* With when it was first seen, and how often. */
void section_add_fault(const struct section *section, const struct finding *finding);
void section_add_faults(const struct section *section);
void section_add_history(const struct section *section);
