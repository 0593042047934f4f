/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The output of a program that was run on many hosts, sorted by host. */
#pragma once

#include "agent/fleet/hostlist.h"
#include "probes/base/text.h"

struct section {
	const char *label; /* the host; NULL for lines that belong to none */
	char *text;
};

struct sections {
	struct section *list;
	size_t count;
	struct hosts listed; /* holds the labels that came from lists of hosts */
};

/* Cuts up `text`, into which the labels point. */
void sections_split(char *text, struct sections *ret_sections);
void sections_free(struct sections *sections);
