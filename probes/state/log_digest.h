/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the kernel log has said of devices in this boot, in bounded space. Each kind of event has
 * one entry for each device, so that a flood of one kind cannot push out another. No I/O.
 */
#pragma once

#include "probes/base/json.h"
#include "probes/facts/node.h"
#include "probes/machine/kmsg.h"

#define MAX_DIGEST_ENTRIES 512

struct digest_entry {
	pci_address address;
	enum kind kind;
	int64_t sequence; /* of its latest record */
	struct event event;
	struct line line;
};

struct digest {
	int64_t next; /* the sequence number of the first record that it has not seen */
	int64_t missed;
	bool follows_gap; /* records were missed since it was loaded */
	size_t count;
	struct digest_entry entries[MAX_DIGEST_ENTRIES];
};

#define for_each_digest_entry(it, digest) for_each_entry(it, (digest)->entries, (digest)->count)

void digest_reset(struct digest *digest);
/* Ignores a record that it has seen. */
void digest_add(struct digest *digest, const struct kmsg_record *record);
/* Dates a count that a NIC keeps by itself: a new total is an event of this moment. */
struct event digest_add_total(struct digest *digest, pci_address address, struct event total);
/* Puts the entries in the order of the log, which digest_give_facts() needs. */
void digest_sort(struct digest *digest);
void digest_give_facts(const struct digest *digest, struct function *function);

json_t *digest_to_json(const struct digest *digest);
/* A damaged one comes back empty, so that the log is read again. */
void digest_from_json(const json_t *object, struct digest *ret_digest);
