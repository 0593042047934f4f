// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/base/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "probes/base/clock.h"

#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#define KILL_WAIT_MS 100

/* Shared between a worker and its parent. */
struct progress {
	atomic_size_t step;
	_Atomic int64_t alive_at_ms;
};

struct worker {
	struct progress *progress;
	pid_t pid;
	int exit_fd; /* hangs up when the worker ends */
};

static struct progress *own_progress;

void worker_heartbeat(void)
{
	if (own_progress)
		own_progress->alive_at_ms = clock_now_ms();
}

static void close_between(int first, int last)
{
	if (first > last || syscall(SYS_close_range, first, last, 0) == 0)
		return;
	for (long fd = MIN(last, sysconf(_SC_OPEN_MAX) - 1); fd >= first; fd--)
		close((int)fd);
}

/* A stuck worker must not hold the caller's pipe, or any lock of ours, open for ever. */
static void drop_descriptors(int keep_a, int keep_b)
{
	int null_fd = open("/dev/null", O_RDWR);
	int low = MAX(MIN(keep_a, keep_b), STDERR_FILENO), high = MAX(keep_a, keep_b);

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null_fd, fd);
	close_between(STDERR_FILENO + 1, low - 1);
	close_between(low + 1, high - 1);
	close_between(high + 1, INT_MAX);
}

static size_t with_further_steps(const struct job *job, size_t end)
{
	return end + (job->further_steps ? *job->further_steps : 0);
}

static void work(const struct job *job, struct progress *progress, size_t end, int exit_fd)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	drop_descriptors(exit_fd, job->keep_fd);
	own_progress = progress;
	while (progress->step < with_further_steps(job, end)) {
		job->run(job->context, progress->step);
		worker_heartbeat();
		progress->step++;
	}
	/* Taking a process apart is slow, and the parent need not wait for it. */
	close(exit_fd);
	_exit(EXIT_SUCCESS);
}

/* Starts a worker on steps [first, end). Its pid is negative if that failed. */
static struct worker start(const struct job *job, size_t first, size_t end)
{
	struct worker worker = { alloc_shared(sizeof(struct progress)), -1, -1 };
	int ends[2];

	worker.progress->step = first;
	worker.progress->alive_at_ms = clock_now_ms();
	if (clock_now_ms() >= job->deadline_ms || pipe2(ends, O_CLOEXEC) < 0)
		return worker;
	worker.pid = fork();
	if (worker.pid == 0)
		work(job, worker.progress, end, ends[1]);
	close(ends[1]);
	worker.exit_fd = ends[0];
	return worker;
}

static bool ends_in_time(const struct job *job, const struct worker *worker)
{
	struct pollfd waiting = { .fd = worker->exit_fd };

	for (;;) {
		int64_t limit =
			MIN(worker->progress->alive_at_ms + job->stall_ms, job->deadline_ms);
		int64_t left = limit - clock_now_ms();

		if (poll(&waiting, 1, (int)MIN(MAX(left, 0), INT_MAX)) > 0)
			return true;
		if (left <= 0)
			return false;
	}
}

/* Returns whether the worker is gone; one that sleeps in the kernel dies when it wakes. */
static bool stop(const struct worker *worker)
{
	struct pollfd waiting = { .fd = worker->exit_fd };

	kill(worker->pid, SIGKILL);
	return poll(&waiting, 1, KILL_WAIT_MS) > 0;
}

static pid_t last_worker;

__attribute__((destructor)) static void reap_last_worker(void)
{
	if (last_worker)
		waitpid(last_worker, NULL, 0);
	last_worker = 0;
}

static void reap_later(pid_t worker)
{
	reap_last_worker();
	last_worker = worker;
}

/* Sees the worker to its end and returns the first step that nobody has tried. */
static size_t finish(const struct job *job, struct worker *worker, size_t end)
{
	int error = clock_now_ms() >= job->deadline_ms ? ETIMEDOUT : EIO;
	pid_t left_behind = 0;
	size_t step;

	if (worker->pid > 0) {
		error = ends_in_time(job, worker) ? EIO : ETIMEDOUT;
		if (error == ETIMEDOUT && !stop(worker))
			left_behind = worker->pid;
		else
			reap_later(worker->pid);
	}
	step = worker->progress->step;
	release_fd(&worker->exit_fd);
	free_shared(worker->progress, sizeof(*worker->progress));
	if (step >= with_further_steps(job, end))
		return step;
	job->lost(job->context, step, error, left_behind);
	return step + 1;
}

void job_run_in_turn(const struct job *job)
{
	for (size_t next = 0; next < with_further_steps(job, job->steps);) {
		struct worker worker = start(job, next, job->steps);

		next = finish(job, &worker, job->steps);
	}
}

static void run_together_from(const struct job *job, size_t first)
{
	size_t steps = job->steps;
	AUTO_FREE struct worker *workers = alloc_zeroed(steps * sizeof(*workers));

	for (size_t step = first; step < steps; step++)
		workers[step] = start(job, step, step + 1);
	for (size_t step = first; step < steps; step++)
		finish(job, &workers[step], step + 1);
}

void job_run_together(const struct job *job)
{
	run_together_from(job, 0);
}

void job_run_quick_steps(const struct job *job)
{
	struct worker worker = start(job, 0, job->steps);

	run_together_from(job, finish(job, &worker, job->steps));
}
