// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "probes/base/memory.h"

/* More would take longer to start than they save. */
#define MOST_HELPERS 3

struct queue {
	void (*task)(void *context, size_t index);
	void *context;
	size_t count;
	atomic_size_t next;
};

static void *drain(void *argument)
{
	struct queue *queue = argument;

	for (size_t index; (index = queue->next++) < queue->count;)
		queue->task(queue->context, index);
	return NULL;
}

static int usable_cpus(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

void parallel_run(size_t count, void (*task)(void *context, size_t index), void *context)
{
	struct queue queue = { task, context, count };
	int wanted = MIN(usable_cpus() - 1, MOST_HELPERS), started = 0;
	pthread_t helpers[MOST_HELPERS];

	/* What a helper that could not start would have done, the others do. */
	while (started < wanted && pthread_create(&helpers[started], NULL, drain, &queue) == 0)
		started++;
	drain(&queue);
	while (started--)
		pthread_join(helpers[started], NULL);
}
