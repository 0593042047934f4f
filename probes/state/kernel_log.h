/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel log's reader keeps a digest in the run folder, as the log overwrites itself. */
#pragma once

#include "probes/base/json.h"
#include "probes/machine/machine.h"

#define KERNEL_LOG_FILE "kernel-log.json"

typedef bool event_filter(const struct event *event);

/*
 * Marks the events of a card as over, or with NULL those of the node: all, or those that `filter`
 * accepts. Their lines stay, as evidence.
 */
int kernel_log_end_events(const struct machine *machine, const struct host *host,
			  const pci_address *card, event_filter *filter, struct error *err);
/* This boot's lines about an address, as a list of texts, for a device that is no longer there. */
json_t *kernel_log_lines_at(const struct machine *machine, const struct host *host,
			    pci_address address);
