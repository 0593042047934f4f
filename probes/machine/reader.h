/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A reader fills one block of facts, in a worker. It needs no care for hangs or crashes: if it
 * does not return, the survey marks its block as lost, and no other, and says why. So what it adds
 * to another block on the way, as config space does to the link's, must be true by itself.
 */
#pragma once

#include "probes/facts/block.h"
#include "probes/facts/ip.h"
#include "probes/facts/wants.h"
#include "probes/machine/machine.h"

/* A pass starts when the one before it has ended. Within it, cards may be read side by side. */
enum pass {
	PASS_SCAN,	/* lists the functions */
	PASS_INVENTORY, /* what the roles depend on */
	PASS_ROUTES,	/* the same, one step at a time */
	PASS_FILES,	/* files that the policy names; then the roles are worked out */
	PASS_DETAILS,	/* each port, in as much detail as its role needs */
	PASS_NETWORK,	/* the same, one step at a time */
	PASS_NVML,	/* beside those two, with a time limit of its own */
	PASS_CABLES,	/* once a run, after any wait; one step at a time */
	PASS_EXTRAS,	/* what only `topo` and `export` need */
	/* The fabric is asked in a worker for each port, so that time-outs do not add up. */
	PASS_NEIGHBOURS,
	PASS_MANAGERS,
	PASS_OTHER_MANAGERS,
};

enum subject {
	THE_NODE,
	EACH_FUNCTION,
	EACH_GPU,
	EACH_NIC,
	/* These come after the roles, and leave out a function that does not answer. */
	EACH_PORT,
	EACH_JUDGED_PORT,
	EACH_RAIL,
};

enum reader_flag {
	LIVE_ONLY = 1 << 0,
	/* Left out once a read of the card has stalled, as it would only add a sleeping worker. */
	ASKS_FIRMWARE = 1 << 1,
	/*
	 * Left out while a call that hangs holds that lock. It belongs in a pass that goes one step
	 * at a time, or those who wait for the lock would be blamed with the card that holds it.
	 */
	TAKES_NETWORK_LOCK = 1 << 2,
	/* One call for all its subjects, from a source that they share. A loss is the node's. */
	ALL_AT_ONCE = 1 << 3,
	/* Its block holds an earlier reader's facts, which stand if it is lost. */
	REFINES = 1 << 4,
	/* No failure depends on its facts, so their loss only warns. */
	OPTIONAL = 1 << 5,
	/* A sos report copies its files. Any other reader would take their lack for a fault. */
	SOS_TOO = 1 << 6,
};

/* What the caller of a survey wants to know. */
struct questions {
	unsigned int wants;	   /* of enum want */
	const char *topology_file; /* or NULL */
	const int *pkeys;	   /* partition keys to look for */
	size_t pkey_count;
	const struct ip_word *peers; /* addresses and prefixes to ask routes for */
	size_t peer_count;
	const struct function *opened; /* as this run's last survey left them: their verbs opened */
	size_t opened_count;
	bool spares_nvml;
	uint8_t interest[MAX_FUNCTIONS]; /* by place in the node */
};

struct reading {
	const struct machine *machine;
	const struct dir *root;
	const struct questions *questions;
	struct node *node;
	struct function *function;  /* NULL for the node, and with ALL_AT_ONCE */
	const struct dir *device;   /* that function's folder; not for `applies` */
	struct function **subjects; /* with ALL_AT_ONCE */
	size_t subject_count;
	struct error *failure; /* set where no report can be made, which ends the run */
};

struct reader {
	const char *name; /* for --verbose, and for the record of a worker that sleeps */
	const char *what; /* for messages: "its error counters" */
	const struct block *facts, *more_facts; /* the second where one source feeds two blocks */
	enum pass pass;
	enum subject subject;
	unsigned int needs; /* it runs if any of these is wanted; 0 for always */
	unsigned int flags;
	/* Narrows the subjects by the facts so far, without any I/O. May be NULL. */
	bool (*applies)(const struct reading *reading);
	void (*read)(const struct reading *reading);
	/* In the parent, for a reader whose own check tells of its loss. May be NULL. */
	void (*tell_loss)(struct node *node, int error, bool of_earlier_run);
};

/* For `applies`. */

static inline bool is_device(const struct reading *reading)
{
	return reading->function->kind.value != KIND_BRIDGE;
}

static inline bool still_answers(const struct reading *reading)
{
	return function_answers(reading->function);
}

static inline bool has_netdev(const struct reading *reading)
{
	return known(reading->function->nic.netdev);
}

static inline bool has_rdma_device(const struct reading *reading)
{
	return known(reading->function->nic.rdma);
}

static inline bool runs_ethernet(const struct reading *reading)
{
	return reading->function->nic.link_type.value == LINK_ETHERNET;
}

static inline bool has_ethernet_netdev(const struct reading *reading)
{
	return runs_ethernet(reading) && has_netdev(reading);
}
