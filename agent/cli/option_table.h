/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An option is one row: its name, its texts, its parser, its place and its default. */
#pragma once

#include "agent/cli/options.h"

struct option_row {
	const char *name, *help;
	const char *about;    /* for the manual, written as that of a struct key */
	const char *argument; /* as the help shows it; a flag has none, and no parser or place */
	int (*parse)(const char *name, const char *text, void *place, struct error *err);
	size_t place;	  /* its offset in struct options */
	int64_t fallback; /* the default, where the place is a number */
	bool follows_timeout;
};

extern const struct option_row option_table[OPTION_COUNT];
