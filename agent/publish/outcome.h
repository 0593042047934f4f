/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a run ends: the report goes to its files and then to the caller. */
#pragma once

#include "agent/session/session.h"

/* Publishes the report, and writes --report. Fails only for a file that was named. */
int outcome_store(const struct session *session, struct error *err);
/* Stores the report, prints it as JSON or with `print_text`, and gives the exit status. */
int outcome_conclude(const struct session *session,
		     void (*print_text)(const struct run_result *result), struct error *err);
/* Where it fails it removes the file, so that no old "ready" stands in for the new result. */
int outcome_write(const char *path, const char *text, struct error *err);
