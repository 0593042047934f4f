/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one run has found, reduced to what a scheduler's use of the node depends on. */
#pragma once

#include "policy/file/policy.h"

#define LABEL_SIZE 40

struct site {
	enum check_id check;
	pci_address address; /* UNSET for the node */
};

/* A finding for which the node is not ready. */
struct fault {
	struct site site;
	bool unknown;
	bool own_trouble; /* railhead's, and so no evidence about the node */
	bool by_apply;	  /* the apply that is running may have caused it */
	bool by_policy;	  /* the policy that was accepted last does not find it */
	bool local;	  /* surely this node's own */
	bool hardware, fatal;
	char label[LABEL_SIZE];
	struct str reason;
};

/* Times are seconds since boot. */
struct evidence {
	bool is_prolog;
	const char *boot_id;
	int began, now;
	bool own_trouble;      /* railhead could not see everything, for a cause of its own */
	bool met_earlier_read; /* an earlier run's, which still hangs */
	bool applying;
	int apply_began; /* or UNSET */
	bool policy_is_new;
	int policy_accepted_at;
	int devices;		  /* GPUs and NIC functions on the bus */
	int rate;		  /* of the fastest rail, in Mb/s; 0 if none shows one */
	struct check_set unasked; /* this run could not find their faults */
	struct fault *faults;
	size_t fault_count;
	struct site *warnings; /* but not failures that the policy makes warnings */
	size_t warning_count;
};

struct session;

void evidence_gather(const struct session *session, bool is_prolog, bool apply_seen,
		     struct evidence *ret_evidence);
void evidence_free(struct evidence *evidence);
