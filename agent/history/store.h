/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The history's two files. The one on disk has the events and the state that they lead to. The run
 * folder has that state too, so that a run without news needs no disk, and the events that the
 * disk has yet to take. Each file is replaced whole.
 */
#pragma once

#include "probes/base/json.h"
#include "probes/machine/machine.h"

struct history {
	json_t *state;	/* NULL where the disk does not answer */
	json_t *events; /* the oldest first */
	bool is_unsaved;
	int64_t dropped; /* earlier events, for which there was no room */
};

#define AUTO_HISTORY AUTO(history_free)
void history_free(struct history *history);

/* A descriptor, or -EWOULDBLOCK. For those who save. */
int history_lock(const struct machine *machine);
/* The state, and only the events that are not on disk. */
void history_load_head(const struct machine *machine, struct history *ret_history);
/* What the disk does not take now, a later run offers again. */
void history_save_head(const struct machine *machine, const struct history *head);

/* All of it. After a failure it still holds what the run folder has. */
int history_load(const struct machine *machine, struct history *ret_history, struct error *err);
