// SPDX-License-Identifier: GPL-2.0-or-later
/* Work that hangs or dies costs its own step and no other. */
#include "probes/base/worker.h"

#include <signal.h>
#include <sys/resource.h>

#include "probes/base/clock.h"
#include "probes/base/program.h"
#include "probes/pci/libpci.h"
#include "tests/unit/unit.h"

enum {
	FINE,
	HANGS,
	CRASHES,
	IS_KILLED,
	FINE_AGAIN,
	STEPS
};
#define DONE (-1)
#define PATIENCE_MS 1000

static void step(void *context, size_t index)
{
	if (index == HANGS)
		pause();
	if (index == CRASHES)
		_exit(EXIT_FAILURE);
	if (index == IS_KILLED)
		raise(SIGKILL);
	((int *)context)[index] = DONE;
}

static void lose(void *context, size_t index, int error, pid_t worker)
{
	((int *)context)[index] = error;
}

static struct job new_job(void (*run)(void *context, size_t index))
{
	return (struct job){ .steps = STEPS,
			     .context = alloc_shared(STEPS * sizeof(int)),
			     .run = run,
			     .lost = lose,
			     .keep_fd = -1,
			     .stall_ms = PATIENCE_MS,
			     .deadline_ms = INT64_MAX };
}

static void assert_outcomes(const struct job *job, const int expected[STEPS])
{
	assert_memory_equal(job->context, expected, STEPS * sizeof(int));
	free_shared(job->context, STEPS * sizeof(int));
}

static void assert_survives(void (*run)(const struct job *))
{
	struct job job = new_job(step);

	run(&job);
	assert_outcomes(&job, (int[]){ DONE, STEP_STALLED, STEP_CRASHED, STEP_KILLED, DONE });
}

static void steps_in_turn_go_on_past_a_lost_one(void **state)
{
	assert_survives(job_run_in_turn);
}

static void steps_together_are_lost_alone(void **state)
{
	assert_survives(job_run_together);
}

static void quick_steps_go_on_past_a_lost_one(void **state)
{
	assert_survives(job_run_quick_steps);
}

static void steps_that_the_deadline_cuts_off_did_not_stall(void **state)
{
	struct job job = new_job(step);

	job.stall_ms = INT64_C(100) * PATIENCE_MS;
	job.deadline_ms = clock_now_ms() + PATIENCE_MS;
	job_run_in_turn(&job);
	assert_outcomes(&job, (int[]){ DONE, STEP_NOT_REACHED, STEP_NOT_REACHED, STEP_NOT_REACHED,
				       STEP_NOT_REACHED });
}

/* As one does that is killed, and then sleeps in a driver's release of another file. */
static void hang_up_and_stay(void *context, size_t index)
{
	if (index == HANGS) {
		for (int fd = 0; fd < FD_SETSIZE; fd++)
			close(fd);
		pause();
	}
	((int *)context)[index] = DONE;
}

static void a_worker_that_hangs_up_without_ending_is_not_waited_for(void **state)
{
	struct job job = new_job(hang_up_and_stay);

	job_run_in_turn(&job);
	assert_outcomes(&job, (int[]){ DONE, STEP_STALLED, DONE, DONE, DONE });
}

static void steps_without_a_worker_are_told_why(void **state)
{
	struct job job = new_job(step);
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ .rlim_cur = 0, .rlim_max = files.rlim_max });
	job_run_together(&job);
	setrlimit(RLIMIT_NOFILE, &files);
	assert_outcomes(&job, (int[]){ EMFILE, EMFILE, EMFILE, EMFILE, EMFILE });
}

/* The lanes are 0, then 1 and 2, then 3; 4 waits for them all. */
static enum step_order order(void *context, size_t index)
{
	if (index == STEPS - 1)
		return AFTER_ALL_LANES;
	return index == 2 ? IN_SAME_LANE : IN_NEW_LANE;
}

/* Each leaves one more than the step that it comes after. Step 0 cannot end before step 3. */
static void step_in_lane(void *context, size_t index)
{
	volatile int *outcome = context;

	while (index == 0 && !outcome[3])
		clock_sleep_ms(1);
	if (index == 0) {
		clock_sleep_ms(20);
		outcome[0] = outcome[3] + 1;
	} else if (index == 2) {
		outcome[2] = outcome[1] + 1;
	} else if (index == 4) {
		outcome[4] = outcome[0] + 1;
	} else {
		outcome[index] = 1;
	}
}

static void a_slow_step_lets_other_lanes_pass_and_the_last_one_waits(void **state)
{
	struct job job = new_job(step_in_lane);

	job.stall_ms = INT64_C(10) * PATIENCE_MS;
	job_run_in_lanes(&job, &(struct lanes){ .order = order, .slow_ms = 10 });
	assert_outcomes(&job, (int[]){ 2, 1, 2, 1, 3 });
}

static void a_late_program_gets_sigterm_first(void **state)
{
	const char *const argv[] = { "/bin/sh", "-c",
				     "trap 'echo released; exit' TERM; sleep 60 & wait", NULL };
	struct program_result result;
	struct error err;

	assert_int_equal(program_run(argv, PATIENCE_MS, &result, &err), -ETIMEDOUT);
	assert_string_equal(result.output, "released\n");
}

static int scan(struct pci_access *access, void *context)
{
	pci_scan_bus(access);
	return access->devices != NULL;
}

static void libpci_neither_exits_nor_reads_this_machine(void **state)
{
	struct error err;

	assert_int_equal(libpci_with_sysfs("/nonexistent", scan, NULL, &err), -EIO);
	assert_int_equal(libpci_with_dump("/nonexistent", scan, NULL, &err), -EIO);
}

int worker_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steps_in_turn_go_on_past_a_lost_one),
		cmocka_unit_test(steps_together_are_lost_alone),
		cmocka_unit_test(steps_that_the_deadline_cuts_off_did_not_stall),
		cmocka_unit_test(a_worker_that_hangs_up_without_ending_is_not_waited_for),
		cmocka_unit_test(steps_without_a_worker_are_told_why),
		cmocka_unit_test(a_slow_step_lets_other_lanes_pass_and_the_last_one_waits),
		cmocka_unit_test(quick_steps_go_on_past_a_lost_one),
		cmocka_unit_test(a_late_program_gets_sigterm_first),
		cmocka_unit_test(libpci_neither_exits_nor_reads_this_machine),
	};

	return cmocka_run_group_tests_name("worker", tests, NULL, NULL);
}
