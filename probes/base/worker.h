/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Work that may never return runs in a forked worker, which leaves its results in shared
 * memory. A read of a sick device sleeps in the kernel where no signal reaches it, so the
 * parent never waits for a worker that it has given up on.
 */
#pragma once

#include <sys/types.h>

#include "probes/base/memory.h"

struct job {
	size_t steps;
	void *context;
	/* In the worker. */
	void (*run)(void *context, size_t step);
	/*
	 * In the parent, for a step that did not end: `error` is ETIMEDOUT after a stall or the
	 * deadline, EIO after a crash. `worker` is 0 unless a process was left behind.
	 */
	void (*lost)(void *context, size_t step, int error, pid_t worker);
	int keep_fd;	     /* the one inherited descriptor that the worker needs, or -1 */
	int64_t stall_ms;    /* for one step */
	int64_t deadline_ms; /* for all of them, on clock_now_ms() */
	/* For job_run_in_turn(), or NULL: a shared count of the steps that earlier ones add. */
	const size_t *further_steps;
};

/* One worker takes the steps in order; after a lost step a new one goes on past it. */
void job_run_in_turn(const struct job *job);
/* A worker for each step, all at once. */
void job_run_together(const struct job *job);
/* In turn, to save the forks; after a lost step the rest together, as they may all stall alike. */
void job_run_quick_steps(const struct job *job);

/* In a worker: a long step is still making progress. */
void worker_heartbeat(void);
