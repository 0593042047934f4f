/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report for a person: the verdict, a row a rail, then only what is wrong and what to do. */
#pragma once

#include <stdio.h>

#include "agent/report/result.h"

#define LABEL_WIDTH 9

void terminal_print_report(const struct run_result *result);
void terminal_print_changes(const struct run_result *result);
/* The changes, and what follows from them. */
void terminal_print_plan(const struct run_result *result);
void terminal_print_reverted(const struct run_result *result);

/* "NOT READY" in its colour, and a gap. Returns the width of both. */
int terminal_print_verdict_title(enum verdict verdict, int least_width);
void terminal_print_verdict(enum verdict verdict, const char *text);
/* "FAIL" */
const char *terminal_status_label(enum status status);
/* That label in its colour, padded to `width`. */
void terminal_print_status(enum status status, int width);
/* How its link runs: "Gen5 x16", "63 GB/s" where the source has only that, or "". */
struct str terminal_link_text(const struct function *function);
/* One fault. `advice` may be empty. */
void terminal_print_fault(enum status status, const char *check, const char *message,
			  const char *advice);
/* All of them, the worst first. An image has no `layout`. */
void terminal_print_faults(const struct layout *layout, const struct findings *findings);
/* Appends ", 2 failures, 1 warning". */
void terminal_count_faults(const struct findings *findings, struct str *text);
void terminal_print_rails(const struct run_result *result);
/* The steps of an `accept`, and its figures. */
void terminal_print_acceptance(const struct run_result *result);
