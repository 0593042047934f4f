/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The output of a program that was run on many hosts, sorted by host. */
#pragma once

#include "agent/fleet/hostlist.h"
#include "probes/base/text.h"

struct host_output {
	const char *label; /* the host; NULL for lines that belong to none */
	char *text;
};

struct host_outputs {
	struct host_output *list;
	size_t count;
	struct hosts listed; /* holds the labels that came from lists of hosts */
};

/* Cuts up `text`, into which the labels point. */
void host_outputs_split(char *text, struct host_outputs *ret_outputs);
void host_outputs_free(struct host_outputs *outputs);
