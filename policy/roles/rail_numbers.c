// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/roles/rail_numbers.h"

struct numbering {
	const struct rail_tie *ties;
	size_t count;
	int width;
};

static int rails_of_gpu(const struct numbering *numbering, const struct function *gpu)
{
	int count = 0;

	for_each_entry(tie, numbering->ties, numbering->count)
		count += tie->gpu == gpu;
	return count;
}

static void give_number(struct numbering *numbering, const struct rail_tie *tie)
{
	if (*tie->number == UNSET)
		*tie->number = numbering->width++;
}

/* A vanished GPU lay where its rail lies. `next` is NULL for all that are left. */
static void number_orphans_before(struct numbering *numbering, const struct function *next)
{
	for_each_entry(tie, numbering->ties, numbering->count)
		if (!tie->gpu && (!next || tie->dma < next))
			give_number(numbering, tie);
}

int rail_ties_number(const struct rail_tie *ties, size_t tie_count,
		     const struct function *const *gpus, size_t gpu_count)
{
	struct numbering numbering = { .ties = ties, .count = tie_count };
	int per_gpu = 0;

	for_each_entry(gpu, gpus, gpu_count)
		per_gpu = MAX(per_gpu, rails_of_gpu(&numbering, *gpu));
	for_each_entry(gpu, gpus, gpu_count) {
		for_each_entry(tie, ties, tie_count) {
			if (tie->gpu != *gpu || *tie->number != UNSET)
				continue;
			number_orphans_before(&numbering, tie->dma);
			give_number(&numbering, tie);
		}
		if (rails_of_gpu(&numbering, *gpu))
			continue;
		number_orphans_before(&numbering, *gpu);
		if (numbering.width + per_gpu <= MAX_NICS)
			numbering.width += per_gpu;
	}
	number_orphans_before(&numbering, NULL);
	return numbering.width;
}

struct rail_numbers rail_numbers_of(const struct layout *layout)
{
	struct rail_numbers numbers = { .layout = layout };
	const struct function *gpus[MAX_GPUS];
	AUTO_FREE struct rail_tie *ties = NULL;
	size_t count = 0;

	for_each_row(number, numbers.of_port)
		*number = UNSET;
	for_each_gpu(gpu, layout)
		gpus[gpu - layout->gpus] = gpu->function;
	for_each_pair(pair, layout)
		append(ties, count,
		       (struct rail_tie){ .gpu = pair->gpu ? pair->gpu->function : NULL,
					  .dma = pair->rail->dma,
					  .number = &numbers.of_port[pair->rail - layout->ports] });
	numbers.width = rail_ties_number(ties, count, gpus, layout->gpu_count);
	return numbers;
}

int rail_number(const struct rail_numbers *numbers, const struct function *function)
{
	const struct fabric_port *port = layout_port(numbers->layout, function);

	return port ? numbers->of_port[port - numbers->layout->ports] : UNSET;
}
