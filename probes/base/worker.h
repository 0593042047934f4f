/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Work that may never return runs in a forked worker, which leaves its results in shared
 * memory. A read of a sick device sleeps in the kernel where no signal reaches it, so the
 * parent never waits for a worker that it has given up on.
 */
#pragma once

#include <errno.h>
#include <sys/types.h>

#include "probes/base/text.h"

/* Why a step did not end. Any other errno is what a worker lacked to run it. */
#define STEP_STALLED ETIMEDOUT
#define STEP_CRASHED EIO
#define STEP_KILLED EOWNERDEAD /* from outside, as for want of memory */
#define STEP_NOT_REACHED ECANCELED

struct job {
	size_t steps;
	void *context;
	/* In the worker. */
	void (*run)(void *context, size_t step);
	/* In the parent, for a step that did not end. `worker` is 0 unless one was left behind. */
	void (*lost)(void *context, size_t step, int error, pid_t worker);
	/* In the parent, once, when the first worker has been started. May be NULL. */
	void (*meanwhile)(void *context);
	int keep_fd;	     /* the one inherited descriptor that the worker needs, or -1 */
	int64_t stall_ms;    /* for one step */
	int64_t deadline_ms; /* for all of them, on clock_now_ms() */
};

/* A lane is a row of steps that run in order, also past a lost one. Lanes may run side by side. */
enum step_order {
	IN_SAME_LANE,
	IN_NEW_LANE,
	AFTER_ALL_LANES /* a new lane, which starts when every earlier step has ended */
};

struct lanes {
	enum step_order (*order)(void *context, size_t step);
	/*
	 * A fork costs more than most steps, so a few workers take lane after lane until a step
	 * has run this long or is lost. With 0, each lane has a worker of its own from the start.
	 */
	int64_t slow_ms;
	size_t first_workers; /* how many those are; 0 for one */
};

void job_run_in_lanes(const struct job *job, const struct lanes *lanes);
/* The steps in order, as one lane. */
void job_run_in_turn(const struct job *job);
/* A worker for each step, all at once. */
void job_run_together(const struct job *job);
/* In turn, to save the forks; after a lost step the rest together, as they may all stall alike. */
void job_run_quick_steps(const struct job *job);

/* In a worker: a long step is still making progress. */
void worker_heartbeat(void);
/* In a worker, loses the step: a file that it could not open would look like one that is missing.
 */
void worker_out_of_files(void);

/* "did not return in time", for a lost step's error. */
struct str step_loss_text(int error);
/* A line of --verbose, on standard error. */
void step_print(const char *reader, const char *subject, int64_t microseconds, const char *outcome);
