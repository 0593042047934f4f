/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why a fault may be no reason yet to take the node out of service. Pure. */
#pragma once

#include "agent/publish/evidence.h"

#define MAX_SUSPECTS 32

/* The weakest last. */
enum excuse {
	EXCUSE_NEW_POLICY,
	EXCUSE_APPLYING,
	EXCUSE_OWN_TROUBLE,
	EXCUSE_UNCONFIRMED,
	EXCUSE_NONE
};

/* What one run leaves to the next. Times are seconds since boot, or UNSET. */
struct doubts {
	int apply_since, policy_since, suspected_at;
	size_t suspect_count;
	struct site suspects[MAX_SUSPECTS]; /* unknown in the last run */
};

struct plea {
	const struct evidence *evidence;
	int policy_grace;
	struct doubts before, after;
};

/* Those of a new boot. */
struct doubts no_doubts(void);

/* The result points to `evidence`. */
struct plea plea_hear(const struct evidence *evidence, const struct policy *policy,
		      const struct doubts *before);
enum excuse plea_excuse(const struct plea *plea, const struct fault *fault);
/* Whether an apply is running, and is not yet overdue. */
bool plea_apply_holds(const struct plea *plea);
int plea_end_of_grace(const struct plea *plea);
