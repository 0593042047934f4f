/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One report while a member is being made from it. */
#pragma once

#include "agent/fleet/fleet.h"

struct pairing {
	const struct function *gpu; /* NULL on a CPU node, and where the GPU has vanished */
	const struct function *nic;
	int rail; /* a place in the member's rails */
};

struct summary {
	struct fleet *fleet;
	struct member *member;
	json_t *report;
	const struct node *node;
	struct pairing *pairings; /* in GPU order */
	size_t pairing_count;
};

#define for_each_pairing(it, summary) \
	for_each_entry(it, (summary)->pairings, (summary)->pairing_count)

/* Numbers the rails as far as this node alone can tell. */
void summary_number_rails(struct summary *summary);
void summary_add_traits(struct summary *summary);
void summary_add_faults(struct summary *summary);
/* Puts the rails, findings and verdict of the previewed policy in the place of the report's. */
int summary_judge_again(struct summary *summary, struct error *err);
/* What made the report. */
void summary_find_run(struct summary *summary);
struct strain strain_of(const struct node *node, const struct nic *nic);

bool nic_is_up(const struct function *nic);
/* Leaves out a graphics card that only drives a screen. */
bool summary_is_gpu(const struct summary *summary, const struct function *function);
