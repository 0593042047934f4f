// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/roles/rail_numbers.h"

static int *number_of_rail(struct rail_numbers *numbers, const struct fabric_port *rail)
{
	return &numbers->of_port[rail - numbers->layout->ports];
}

static void give_number(struct rail_numbers *numbers, const struct fabric_port *rail)
{
	if (*number_of_rail(numbers, rail) == UNSET)
		*number_of_rail(numbers, rail) = numbers->width++;
}

/* A vanished GPU lay where its rail lies. `next` is NULL for all that are left. */
static void number_orphans_before(struct rail_numbers *numbers, const struct function *next)
{
	for_each_pair(pair, numbers->layout)
		if (!pair->gpu && (!next || pair->rail->dma < next))
			give_number(numbers, pair->rail);
}

struct rail_numbers rail_numbers_of(const struct layout *layout)
{
	struct rail_numbers numbers = { .layout = layout };
	int per_gpu = 0;

	for_each_row(number, numbers.of_port)
		*number = UNSET;
	for_each_gpu(gpu, layout)
		per_gpu = MAX(per_gpu, gpu->rails);
	for_each_gpu(gpu, layout) {
		for_each_pair(pair, layout) {
			if (pair->gpu != gpu || *number_of_rail(&numbers, pair->rail) != UNSET)
				continue;
			number_orphans_before(&numbers, pair->rail->dma);
			give_number(&numbers, pair->rail);
		}
		if (gpu->rails)
			continue;
		number_orphans_before(&numbers, gpu->function);
		if (numbers.width + per_gpu <= MAX_NICS)
			numbers.width += per_gpu;
	}
	number_orphans_before(&numbers, NULL);
	return numbers;
}

int rail_number(const struct rail_numbers *numbers, const struct function *function)
{
	const struct fabric_port *port = layout_port(numbers->layout, function);

	return port ? numbers->of_port[port - numbers->layout->ports] : UNSET;
}
