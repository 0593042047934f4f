/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether to drain the node, undrain it, or stop a job. Pure. */
#pragma once

#include "agent/publish/excuses.h"
#include "agent/slurm/ledger.h"
#include "agent/slurm/scontrol.h"

#define MOST_DOUBLINGS 4

/* Why the node is in service, or out of it. standing.c has the words. */
enum standing {
	STANDING_FIT,
	/* It is not ready, and that drains nothing. */
	STANDING_NEW_POLICY,
	STANDING_APPLYING,
	STANDING_OWN_TROUBLE,
	STANDING_UNCONFIRMED,
	STANDING_TRIAL,
	STANDING_BRAKED,
	STANDING_UNCOUNTED,
	/* It belongs out of service. */
	STANDING_FAULTY,
	STANDING_HELD,
	STANDING_FOREIGN,
	STANDING_NO_ANSWER,
	/* It is ready, and not yet undrained. */
	STANDING_CLEARED,
	STANDING_RECOVERING,
	STANDING_LINGERING,
	STANDING_KEPT,
	STANDING_SLURM_NEEDS_IT,
	STANDING_COUNT
};

/* What this boot's hooks have seen and done. Times are seconds since boot, or UNSET. */
struct record {
	char boot_id[BOOT_ID_SIZE];
	bool maybe_drained; /* so at first too: a drain outlives a reboot */
	bool prolog_error;  /* the prolog failed without its own drain, so Slurm gave its reason */
	bool provisional;   /* other nodes may have passed the brake at the same moment */
	int relapses;
	int clean_since, resumed_at;
	struct doubts doubts;
	bool has_standing; /* the first release kept none */
	enum standing standing;
	int until; /* when that standing ends by itself */
};

struct kept_state {
	struct record record;
	struct ledger ledger;
	bool ledger_is_stored;
	bool ledger_is_lost; /* it could not be read, so it may hold anything */
};

enum reply {
	NOT_ASKED,
	ANSWERED,
	FAILED
};

struct slurm_answer {
	enum reply of_node, of_cluster;
	bool update_failed;
	struct slurm_state node;
	struct slurm_census cluster;
};

enum drain_action {
	ACTION_NONE,
	ACTION_ASK_NODE,
	ACTION_ASK_CLUSTER,
	ACTION_DRAIN,
	ACTION_UNDRAIN
};

struct decision {
	enum drain_action action;
	bool stops_job;
	struct str reason; /* of the worst fault, or empty */
	struct kept_state kept;
};

/*
 * After a question, and after an update that failed, call it again with the same state and the
 * fuller answer. A decision that asks is also the one that holds if no answer ever comes.
 */
void drain_decide(const struct evidence *evidence, const struct kept_state *kept,
		  const struct slurm_answer *answer, const struct policy *policy,
		  struct decision *ret_decision);

struct record record_of_new_boot(const char *boot_id, bool maybe_drained);
