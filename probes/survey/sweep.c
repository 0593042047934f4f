// SPDX-License-Identifier: GPL-2.0-or-later
/* The one loop that runs the readers. */
#include "probes/survey/sweep.h"

#include "probes/base/clock.h"
#include "probes/state/stuck.h"
#include "probes/survey/losses.h"

#define MOST_STALLS 2 /* of one card */
/* A fork costs as much as some thirty quick reads. */
#define STEPS_FOR_TWO_WORKERS 100

/* Written by the workers. */
struct sweep_record {
	struct error failure;
	bool had_stall;
	struct read_result results[];
};

struct sweep {
	const struct survey *survey;
	const struct sweep_terms *terms;
	struct read_steps steps;
	struct listing sleepers;
	struct sweep_record *record;
	struct str *last_paths; /* shared; see last_path() */
	char **lost_paths;	/* by step, in the parent */
	/* In a worker: the folder of the function that it is reading. */
	const struct function *held_function;
	struct dir device;
	int device_fd;
};

/* A function's steps never run side by side, so they share one, which saves touching pages. */
static struct str *last_path(const struct sweep *sweep, size_t index)
{
	const struct function *function = sweep->steps.list[index].function;
	const struct node *node = sweep->survey->node;

	if (function)
		return &sweep->last_paths[function - node->functions];
	return &sweep->last_paths[MAX_FUNCTIONS + index];
}

static struct str sleeper_name(const struct read_step *step)
{
	if (!step->function)
		return str_format("%s", step->reader->name);
	return str_format("%s-%s", address_text(step->function->address).s, step->reader->name);
}

static bool still_sleeps(const struct sweep *sweep, const struct read_step *step)
{
	for_each_entry(name, sweep->sleepers.names, sweep->sleepers.count) {
		if (text_equal(*name, sleeper_name(step).s))
			return true;
		/* The first release recorded the device alone. */
		if (step->function && text_equal(*name, address_text(step->function->address).s))
			return true;
	}
	return false;
}

/* A worker may sleep in a reader of a later pass, and the card's firmware is spared from now on. */
static void find_stalled_cards(const struct sweep *sweep)
{
	const struct read_result asleep = { .outcome = READ_STILL_ASLEEP, .error = STEP_STALLED };
	struct node *node = sweep->survey->node;

	for_each_function(function, node) {
		for_each_reader(reader) {
			struct read_step step = { .reader = *reader, .function = function };

			if ((*reader)->flags & OPTIONAL || (*reader)->subject == THE_NODE ||
			    !still_sleeps(sweep, &step))
				continue;
			card_mark_stalled(node, function, false);
			loss_tell(node, &step, asleep, "");
		}
	}
}

/* What the kernel holds in memory is still worth a try, but one card must not use up the time. */
static bool is_spared(const struct read_step *step)
{
	if (step->function->stalls >= MOST_STALLS)
		return true;
	return step->reader->flags & ASKS_FIRMWARE && is_true(step->function->card_stalled);
}

/* READ_DONE if nothing speaks against it. */
static struct read_result reason_not_to_read(const struct sweep *sweep,
					     const struct read_step *step)
{
	unsigned int flags = step->reader->flags;

	if (still_sleeps(sweep, step))
		return (struct read_result){ .outcome = READ_STILL_ASLEEP, .error = STEP_STALLED };
	if (step->function && is_spared(step))
		return (struct read_result){ .outcome = READ_CARD_STALLED, .error = ECANCELED };
	if (flags & TAKES_NETWORK_LOCK && is_true(sweep->survey->node->host.network_locked))
		return (struct read_result){ .outcome = READ_NETWORK_LOCKED,
					     .error = NETWORK_LOCKED };
	return (struct read_result){ .outcome = READ_DONE };
}

static const struct dir *hold_device(struct sweep *sweep, const struct function *function)
{
	if (function != sweep->held_function) {
		release_fd(&sweep->device_fd);
		sweep->device = function_dir(&sweep->survey->machine->root, function->address);
		sweep->device_fd = dir_hold(&sweep->device);
		sweep->held_function = function;
	}
	return &sweep->device;
}

static bool prepare(const struct sweep *sweep, const struct read_step *step,
		    struct reading *ret_reading)
{
	if (!step_prepare(sweep->survey, step, ret_reading))
		return false;
	if (step->reader != &network_lock_reader)
		return true;
	return !is_true(sweep->survey->node->host.network_locked) &&
	       (!step->only_after_stall || sweep->record->had_stall);
}

static void release_reading(struct reading *reading)
{
	free(reading->subjects);
}

static void run_step(void *context, size_t index)
{
	struct sweep *sweep = context;
	const struct read_step *step = &sweep->steps.list[index];
	struct read_result *result = &sweep->record->results[index];
	AUTO(release_reading) struct reading reading = { 0 };

	if (!prepare(sweep, step, &reading))
		return;
	*result = reason_not_to_read(sweep, step);
	if (result->outcome != READ_DONE) {
		loss_mark(step, &reading, *result);
		return;
	}
	result->began_us = clock_now_us();
	if (step->function)
		reading.device = hold_device(sweep, step->function);
	reading.failure = &sweep->record->failure;
	dir_trace(last_path(sweep, index));
	step->reader->read(&reading);
	result->ended_us = clock_now_us();
}

static void lose_step(void *context, size_t index, int error, pid_t worker)
{
	struct sweep *sweep = context;
	const struct machine *machine = sweep->survey->machine;
	const struct read_step *step = &sweep->steps.list[index];
	struct read_result *result = &sweep->record->results[index];
	AUTO(release_reading) struct reading reading = { 0 };

	/* One that has begun may have changed the very facts that say whether it is needed. */
	if (!prepare(sweep, step, &reading) && !result->began_us)
		return;
	result->outcome = READ_LOST;
	result->error = (uint8_t)error;
	if (result->began_us)
		result->ended_us = clock_now_us();
	if (result->began_us && error != STEP_NOT_REACHED)
		sweep->lost_paths[index] = must(strdup(last_path(sweep, index)->s));
	sweep->record->had_stall |= read_hangs(*result);
	loss_mark(step, &reading, *result);
	if (worker && machine->keeps_state)
		stuck_record(machine->run_dir, sleeper_name(step).s, worker);
}

static enum step_order order_of(void *context, size_t index)
{
	const struct sweep *sweep = context;

	return sweep->steps.list[index].order;
}

static void print_result(const struct read_step *step, struct read_result result, const char *path)
{
	struct str subject = str_format("node");

	if (step->function)
		subject = address_text(step->function->address);
	step_print(step->reader->name, subject.s, result.ended_us - result.began_us,
		   read_result_text(result, path).s);
}

static void tell_results(const struct sweep *sweep)
{
	for (size_t index = 0; index < sweep->steps.count; index++) {
		const struct read_step *step = &sweep->steps.list[index];
		struct read_result result = sweep->record->results[index];
		AUTO_FREE char *lost_path = sweep->lost_paths[index];
		const char *path = lost_path ? lost_path : "";

		loss_tell(sweep->survey->node, step, result, path);
		if (sweep->survey->machine->verbose && result.outcome != READ_NOT_NEEDED)
			print_result(step, result, path);
	}
}

static void run_meanwhile(void *context)
{
	const struct sweep *sweep = context;

	sweep->terms->meanwhile(sweep->survey);
}

static int run_steps(struct sweep *sweep, const struct sweep_terms *terms, struct error *err)
{
	size_t count = sweep->steps.count;
	size_t record_size = sizeof(struct sweep_record) + count * sizeof(struct read_result);
	size_t paths_size = (MAX_FUNCTIONS + count) * sizeof(struct str);
	AUTO_FREE char **lost_paths = alloc_zeroed(count * sizeof(*lost_paths));
	struct lanes lanes = {
		.order = order_of,
		.slow_ms = terms->slow_ms,
		.first_workers = count >= STEPS_FOR_TWO_WORKERS ? 2 : 1,
	};
	struct job job = {
		.steps = count,
		.context = sweep,
		.run = run_step,
		.lost = lose_step,
		.meanwhile = terms->meanwhile ? run_meanwhile : NULL,
		.keep_fd = sweep->survey->machine->root.root_fd,
		.stall_ms = terms->stall_ms,
		.deadline_ms = terms->deadline_ms,
	};
	int r = 0;

	sweep->record = alloc_shared(record_size);
	sweep->last_paths = alloc_shared(paths_size);
	sweep->lost_paths = lost_paths;
	job_run_in_lanes(&job, &lanes);
	tell_results(sweep);
	if (sweep->record->failure.message[0])
		r = error_set(err, -EINVAL, "%s", sweep->record->failure.message);
	free_shared(sweep->last_paths, paths_size);
	free_shared(sweep->record, record_size);
	return r;
}

static bool has_anything_to_read(const struct sweep *sweep)
{
	for_each_entry(step, sweep->steps.list, sweep->steps.count) {
		AUTO(release_reading) struct reading reading = { 0 };

		if (step_prepare(sweep->survey, step, &reading))
			return true;
	}
	return false;
}

int sweep_run(const struct survey *survey, const struct sweep_terms *terms, struct error *err)
{
	struct sweep sweep = { .survey = survey, .terms = terms, .device_fd = -1 };
	int r;

	steps_plan(survey, terms, &sweep.steps);
	if (!has_anything_to_read(&sweep)) {
		free(sweep.steps.list);
		if (terms->meanwhile)
			terms->meanwhile(survey);
		return 0;
	}
	if (survey->machine->run_dir)
		stuck_list(survey->machine->run_dir, &sweep.sleepers);
	if (sweep.sleepers.count)
		find_stalled_cards(&sweep);
	r = run_steps(&sweep, terms, err);
	listing_free(&sweep.sleepers);
	free(sweep.steps.list);
	return r;
}
