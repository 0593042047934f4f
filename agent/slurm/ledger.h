/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is remembered of drains over reboots: their causes, and hardware that is held. No I/O. */
#pragma once

#include "agent/publish/evidence.h"

#define MAX_ENTRIES 32
#define BOOT_ID_SIZE 64
#define FORGET_SECONDS (7 * 86400)

struct ledger_entry {
	struct site site;
	char label[LABEL_SIZE];
	bool open; /* it is a cause of the present drain */
	bool held, fatal;
	int drains; /* for this hardware; 0 for any other fault */
	int quiet;  /* seconds that the node has run since the last of them */
};

struct ledger {
	bool drained;	 /* by railhead, when Slurm was last asked */
	bool under_jobs; /* that drain was made while jobs ran */
	int devices;	 /* the most that were on the bus during it */
	int rate;	 /* the highest that a rail had during it, in Mb/s */
	struct str reason;
	char boot_id[BOOT_ID_SIZE]; /* `quiet` is counted up to this boot and time */
	int counted_at;
	size_t count;
	struct ledger_entry entries[MAX_ENTRIES];
};

#define for_each_ledger_entry(it, ledger) for_each_entry(it, (ledger)->entries, (ledger)->count)

/* Counts the time that has passed, and forgets hardware that has been quiet for long enough. */
void ledger_age(struct ledger *ledger, const char *boot_id, int now);
/* Enters a cause of the present drain. With `hold_after` 0, only a fatal error is held. */
void ledger_open(struct ledger *ledger, const struct fault *fault, int hold_after);
/* The drain is over. */
void ledger_close(struct ledger *ledger);
/* The drain should not have been made, so it does not count against the hardware. */
void ledger_take_back(struct ledger *ledger);
void ledger_remove(struct ledger *ledger, size_t index);

/* The first entry that is held, or NULL. */
const struct ledger_entry *ledger_held(const struct ledger *ledger);
/* Whether the node has lost devices or speed since the drain, or a cause has become a warning. */
bool ledger_lingers(const struct ledger *ledger, const struct evidence *evidence);
