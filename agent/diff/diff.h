/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What differs between two results. It is built as JSON, and the text is written from that. */
#pragma once

#include "agent/report/result.h"
#include "probes/base/json.h"

/* `with_labels` also compares what differs between like nodes: names and serial numbers. */
json_t *diff_build(const struct run_result *old, const struct run_result *new, bool with_labels);
void diff_print(const json_t *diff, const char *old_title, const char *new_title);
