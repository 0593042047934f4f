/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A sweep runs the readers of some passes as one job, a step for each reader and subject. */
#pragma once

#include "probes/base/worker.h"
#include "probes/survey/readers.h"
#include "probes/survey/survey.h"

struct sweep_terms {
	enum pass first, last;
	int64_t stall_ms, slow_ms, deadline_ms; /* as worker.h has them */
	/* Runs once, while the readers do. May be NULL. */
	void (*meanwhile)(const struct survey *survey);
};

/* Fails only where a reader found that no report can be made. */
int sweep_run(const struct survey *survey, const struct sweep_terms *terms, struct error *err);
