/* SPDX-License-Identifier: GPL-2.0-or-later */
/* railhead.prom, in the folder that the policy names for node_exporter's textfile collector. */
#pragma once

#include "agent/session.h"
#include "probes/base/json.h"

/*
 * Writes the file if `report` is the published one, and removes it if `report` is NULL because
 * publishing failed. Trouble is only complained of: no verdict rests on the file.
 */
void textfile_follow_report(const struct session *session, const json_t *report);
