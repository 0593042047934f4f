// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/base/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "probes/base/clock.h"

#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#define KILL_WAIT_MS 100
#define EXIT_WAIT_MS 1000
#define MOST_WORKERS 64
#define EXIT_OUT_OF_FILES 3

/* A worker's place. Its lane stays there when the worker is lost, for the next one to finish. */
struct seat {
	atomic_size_t step, end;
	_Atomic int64_t began_ms, alive_at_ms;
};

/* Shared between the workers and their parent. */
struct board {
	atomic_size_t next; /* the first step that is in nobody's lane */
	struct seat seats[MOST_WORKERS];
	atomic_bool ended[];
};

struct crew {
	const struct job *job;
	const struct lanes *lanes;
	struct board *board;
	pid_t pids[MOST_WORKERS];	   /* 0 for an empty seat */
	struct pollfd exits[MOST_WORKERS]; /* each hangs up when its worker ends */
	size_t seats_used, running;
	bool had_loss;
};

#define for_each_worker(place, crew)                                    \
	for (size_t place = 0; (place) < (crew)->seats_used; (place)++) \
		if ((crew)->pids[place])

static struct seat *own_seat;

void worker_heartbeat(void)
{
	if (own_seat)
		own_seat->alive_at_ms = clock_now_ms();
}

void worker_out_of_files(void)
{
	if (own_seat)
		_exit(EXIT_OUT_OF_FILES);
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

static bool all_ended_before(const struct board *board, size_t step)
{
	for (size_t earlier = 0; earlier < step; earlier++)
		if (!board->ended[earlier])
			return false;
	return true;
}

/* Returns false if no lane is left that may start now. Several processes try this at once. */
static bool take_lane(const struct crew *crew, struct seat *seat)
{
	const struct job *job = crew->job;
	size_t first = crew->board->next, end;

	do {
		if (first >= job->steps)
			return false;
		if (crew->lanes->order(job->context, first) == AFTER_ALL_LANES &&
		    !all_ended_before(crew->board, first))
			return false;
		end = first + 1;
		while (end < job->steps && crew->lanes->order(job->context, end) == IN_SAME_LANE)
			end++;
	} while (!atomic_compare_exchange_strong(&crew->board->next, &first, end));
	seat->step = first;
	seat->end = end;
	return true;
}

static bool has_work(const struct seat *seat)
{
	return seat->step < seat->end;
}

static void work(const struct crew *crew, struct seat *seat, int exit_fd)
{
	const struct job *job = crew->job;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	drop_descriptors(exit_fd, job->keep_fd);
	own_seat = seat;
	while (has_work(seat) || (crew->lanes->slow_ms && take_lane(crew, seat))) {
		seat->began_ms = seat->alive_at_ms = clock_now_ms();
		job->run(job->context, seat->step);
		crew->board->ended[seat->step] = true;
		worker_heartbeat();
		seat->step++;
	}
	/* Taking a process apart is slow, and the parent need not wait for it. */
	close(exit_fd);
	_exit(EXIT_SUCCESS);
}

static int start(struct crew *crew, size_t place)
{
	struct seat *seat = &crew->board->seats[place];
	int ends[2], r;
	pid_t pid;

	seat->began_ms = seat->alive_at_ms = clock_now_ms();
	if (pipe2(ends, O_CLOEXEC) < 0)
		return -errno;
	pid = fork();
	r = pid < 0 ? -errno : 0;
	if (pid == 0)
		work(crew, seat, ends[1]);
	close(ends[1]);
	if (r < 0) {
		close(ends[0]);
		return r;
	}
	crew->pids[place] = pid;
	crew->exits[place] = (struct pollfd){ .fd = ends[0] };
	crew->seats_used = MAX(crew->seats_used, place + 1);
	crew->running++;
	return 0;
}

static bool needs_more_workers(const struct crew *crew)
{
	if (crew->had_loss || !crew->lanes->slow_ms)
		return true;
	for_each_worker(place, crew)
		if (clock_now_ms() - crew->board->seats[place].began_ms >= crew->lanes->slow_ms)
			return true;
	return false;
}

static int start_workers(struct crew *crew)
{
	size_t most = needs_more_workers(crew) ? MOST_WORKERS : MAX(crew->lanes->first_workers, 1);
	int r = 0;

	for (size_t place = 0; r == 0 && place < MOST_WORKERS; place++) {
		struct seat *seat = &crew->board->seats[place];

		if (crew->pids[place])
			continue;
		if (has_work(seat) || (crew->running < most && take_lane(crew, seat)))
			r = start(crew, place);
	}
	return r;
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

static void vacate(struct crew *crew, size_t place)
{
	close(crew->exits[place].fd);
	crew->exits[place] = (struct pollfd){ .fd = -1 };
	crew->pids[place] = 0;
	crew->running--;
}

static void lose_step(struct crew *crew, size_t step, int error, pid_t left_behind)
{
	if (crew->board->ended[step])
		return;
	crew->job->lost(crew->job->context, step, error, left_behind);
	crew->board->ended[step] = true;
	crew->had_loss = true;
}

static int cause_of_end(int status)
{
	if (WIFSIGNALED(status))
		return WTERMSIG(status) == SIGKILL ? STEP_KILLED : STEP_CRASHED;
	if (WEXITSTATUS(status) == EXIT_OUT_OF_FILES)
		return EMFILE;
	return WEXITSTATUS(status) == EXIT_OUT_OF_MEMORY ? ENOMEM : STEP_CRASHED;
}

/* A dying worker's pipe may hang up before a sick driver has let go of its other files. */
static bool reap_soon(pid_t worker, int *ret_status)
{
	int64_t deadline_ms = clock_now_ms() + EXIT_WAIT_MS;

	while (waitpid(worker, ret_status, WNOHANG) == 0) {
		if (clock_now_ms() >= deadline_ms)
			return false;
		clock_sleep_ms(1);
	}
	return true;
}

static void see_off(struct crew *crew, size_t place)
{
	struct seat *seat = &crew->board->seats[place];
	pid_t pid = crew->pids[place];
	int status = 0;

	vacate(crew, place);
	if (!has_work(seat)) {
		reap_later(pid);
		return;
	}
	if (reap_soon(pid, &status)) {
		lose_step(crew, seat->step++, cause_of_end(status), 0);
		return;
	}
	kill(pid, SIGKILL);
	lose_step(crew, seat->step++, STEP_STALLED, pid);
}

static int64_t time_limit(const struct crew *crew, size_t place)
{
	return MIN(crew->board->seats[place].alive_at_ms + crew->job->stall_ms,
		   crew->job->deadline_ms);
}

/* One that sleeps in the kernel dies only when it wakes, and never runs our code again. */
static void give_up_on(struct crew *crew, size_t place, int64_t killed_ms)
{
	struct seat *seat = &crew->board->seats[place];
	int64_t grace = MAX(killed_ms + KILL_WAIT_MS - clock_now_ms(), 0);
	pid_t left_behind = crew->pids[place];
	int error = STEP_STALLED;

	if (poll(&crew->exits[place], 1, (int)grace) > 0 && reap_soon(left_behind, NULL))
		left_behind = 0;
	vacate(crew, place);
	/* A step that the deadline cut short is not to blame for it. */
	if (killed_ms - seat->alive_at_ms < crew->job->stall_ms / 2)
		error = STEP_NOT_REACHED;
	if (has_work(seat))
		lose_step(crew, seat->step++, error, left_behind);
}

static void stop_overdue(struct crew *crew)
{
	bool killed[MOST_WORKERS] = { false };
	int64_t now = clock_now_ms();

	for_each_worker(place, crew) {
		killed[place] = now >= time_limit(crew, place);
		if (killed[place])
			kill(crew->pids[place], SIGKILL);
	}
	for_each_worker(place, crew)
		if (killed[place])
			give_up_on(crew, place, now);
}

static void watch(struct crew *crew)
{
	int64_t wait_ms = INT_MAX;

	if (crew->lanes->slow_ms)
		wait_ms = MIN(wait_ms, crew->lanes->slow_ms);
	for_each_worker(place, crew)
		wait_ms = MIN(wait_ms, time_limit(crew, place) - clock_now_ms());
	poll(crew->exits, crew->seats_used, (int)MAX(wait_ms, 0));
	for_each_worker(place, crew)
		if (crew->exits[place].revents)
			see_off(crew, place);
	stop_overdue(crew);
}

void job_run_in_lanes(const struct job *job, const struct lanes *lanes)
{
	size_t size = sizeof(struct board) + job->steps * sizeof(atomic_bool);
	struct crew crew = { .job = job, .lanes = lanes, .board = alloc_shared(size) };
	int r;

	for_each_row(pipe_end, crew.exits)
		pipe_end->fd = -1;
	if (job->meanwhile) {
		start_workers(&crew);
		job->meanwhile(job->context);
		/* What a worker has done meanwhile counts, even if the deadline has passed. */
		if (crew.running)
			watch(&crew);
	}
	for (;;) {
		/* A worker that could not start is tried again when another has ended. */
		r = clock_now_ms() < job->deadline_ms ? start_workers(&crew) : 0;
		if (!crew.running)
			break;
		watch(&crew);
	}
	for (size_t step = 0; step < job->steps; step++)
		lose_step(&crew, step, r < 0 ? -r : STEP_NOT_REACHED, 0);
	free_shared(crew.board, size);
}

static enum step_order one_lane(void *context, size_t step)
{
	return IN_SAME_LANE;
}

static enum step_order lane_each(void *context, size_t step)
{
	return IN_NEW_LANE;
}

void job_run_in_turn(const struct job *job)
{
	job_run_in_lanes(job, &(struct lanes){ .order = one_lane, .slow_ms = INT64_MAX });
}

void job_run_together(const struct job *job)
{
	job_run_in_lanes(job, &(struct lanes){ .order = lane_each, .slow_ms = 0 });
}

void job_run_quick_steps(const struct job *job)
{
	job_run_in_lanes(job, &(struct lanes){ .order = lane_each, .slow_ms = INT64_MAX });
}

struct str step_loss_text(int error)
{
	switch (error) {
	case STEP_STALLED:
		return str_format("did not return in time");
	case STEP_CRASHED:
		return str_format("crashed");
	case STEP_KILLED:
		return str_format("was killed, perhaps for want of memory");
	case STEP_NOT_REACHED:
		return str_format("was not made, as time ran out");
	default:
		return str_format("could not run: %s", strerror(error));
	}
}

void step_print(const char *reader, const char *subject, int64_t microseconds, const char *outcome)
{
	fprintf(stderr, "railhead: read %-15s %-12s %8.2f ms  %s\n", reader, subject,
		(double)microseconds / 1000, outcome);
}
