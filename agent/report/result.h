/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a run has found and done. It is all that a view gets. */
#pragma once

#include <time.h>

#include "fixups/plan/change.h"
#include "policy/findings/findings.h"

enum source_kind {
	SOURCE_LIVE,
	SOURCE_ROOT,
	SOURCE_FILE,
};

struct run_info {
	enum source_kind source;
	const char *policy_text;
	int64_t started_ms; /* of the last survey, since the boot of the machine that it read */
	bool rebooting;
	/* For the labels of Kubernetes alone. */
	time_t checked_at;
	const char *excuse; /* for which a node that is not ready stays in service, or NULL */
};

struct run_result {
	const struct layout *layout; /* with the node's facts and the policy */
	const struct findings *findings;
	const struct changes *changes;
	struct run_info run;
};

/* For output that gives no verdict: what an ordinary user cannot read is no fault of the node. */
bool result_is_fault(const struct run_result *result, const struct finding *finding);
