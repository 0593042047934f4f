/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each export is built once, as JSON, and its text is written from that. */
#pragma once

#include <stdio.h>

#include "agent/report/result.h"
#include "probes/base/json.h"

/* Fills `document`. What its reader must know besides goes to export_note(). */
typedef int export_builder(const struct run_result *result, json_t *document, struct error *err);
typedef void export_writer(const json_t *document, FILE *out);

export_builder nccl_env_build, gres_build, prometheus_build, inventory_build, nfd_build;
export_writer nccl_env_write, gres_write, prometheus_write, inventory_write, nfd_write;

/* What the writer prints. The caller frees these. */
char *export_text(export_writer *write, const json_t *document);
char *nfd_text(const struct run_result *result);
char *prometheus_text(const struct run_result *result);

/* On standard error, and among the document's "notes". */
void export_note(json_t *document, const char *format, ...) PRINTF_LIKE(2);
/* Notes the first thing that makes the node unfit, if there is one. */
void export_note_unfit(const struct run_result *result, json_t *document);
