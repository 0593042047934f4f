/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Carrying changes out: journal, write, probe again, compare. */
#pragma once

#include "fixups/plan/plan.h"
#include "probes/machine/machine.h"

struct workbench {
	const struct machine *machine;
	struct node *node;
	const struct layout *layout;
	struct changes *changes;
	bool force;
	bool boot, first_of_boot;
	bool early; /* the links are not up yet, and nothing waits for them */
	void *context;
	/* Probes again, into the same node and layout. */
	int (*refresh)(void *context, struct error *err);
	/* Before each batch of writes; its failure stops them. */
	int (*prepare)(void *context, struct error *err);
};

/* Appends the changes that apply_stage() would make. Pure. */
void plan_stage(const struct layout *layout, enum stage stage, bool force, struct changes *changes);

/* These fail only when the machine can no longer be probed; each change has its own result. */
int apply_stage(const struct workbench *bench, enum stage stage, struct error *err);
/* Once the links are up. */
int apply_headroom(const struct workbench *bench, struct error *err);
/* `ret_damaged_lines` counts the old values that a damaged journal has lost. */
int revert_all(const struct workbench *bench, size_t *ret_damaged_lines, struct error *err);

/* Marks as failed each applied change that the node's facts no longer show. */
void changes_confirm(const struct node *node, struct changes *changes);

/*
 * Writes the planned changes, of which none is a link type, and reads them back. Where a port's QoS
 * did not become whole, it takes back the rest of it.
 */
int apply_planned(const struct workbench *bench, struct error *err);
