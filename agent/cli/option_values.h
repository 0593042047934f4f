/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each reads the `text` of the option `name` into its place in struct options. */
#pragma once

#include "probes/base/error.h"

int option_parse_seconds(const char *name, const char *text, void *place, struct error *err);
int option_parse_positive_seconds(const char *name, const char *text, void *place,
				  struct error *err);
int option_parse_age(const char *name, const char *text, void *place, struct error *err);
int option_parse_bandwidth(const char *name, const char *text, void *place, struct error *err);
int option_parse_latency(const char *name, const char *text, void *place, struct error *err);
int option_parse_port(const char *name, const char *text, void *place, struct error *err);
int option_parse_checks(const char *name, const char *text, void *place, struct error *err);
int option_parse_format(const char *name, const char *text, void *place, struct error *err);
int option_parse_status_format(const char *name, const char *text, void *place, struct error *err);
int option_parse_list(const char *name, const char *text, void *place, struct error *err);
int option_parse_text(const char *name, const char *text, void *place, struct error *err);
