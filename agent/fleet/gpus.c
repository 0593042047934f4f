// SPDX-License-Identifier: GPL-2.0-or-later
/* The facts of GPUs that are compared between nodes. */
#include "agent/fleet/summary.h"
#include "probes/facts/block.h"

static void add_texts(struct summary *summary, const struct function *gpu,
		      const struct block *block, const char *cohort)
{
	struct member *member = summary->member;

	for_each_entry(row, block->rows, block->count) {
		const struct text *fact = (const struct text *)fact_at(gpu, row);

		if (!row->compared || row->type != TYPE_text || !known(*fact))
			continue;
		append(member->traits, member->trait_count,
		       (struct trait){ .fact = row->compared,
				       .cohort = fleet_keep_exact(summary->fleet, cohort),
				       .value = fleet_keep_exact(summary->fleet, fact->value),
				       .subject = gpu->address,
				       .rail = UNSET });
	}
}

void summary_add_gpu_traits(struct summary *summary)
{
	for_each_function(gpu, summary->node) {
		if (!summary_is_gpu(summary, gpu))
			continue;
		/* Each board type has its own line of VBIOS. */
		add_texts(summary, gpu, &gpu_health_block,
			  str_format("%04x:%04x", (unsigned int)gpu->device.value,
				     (unsigned int)gpu->subsystem.value)
				  .s);
		/* A rack is an NVLink domain, and numbers its cliques for itself. */
		add_texts(summary, gpu, &nvlink_block, gpu->fabric_cluster.value);
	}
}
