/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compares facts by their tables, so that a new fact needs no code here. */
#pragma once

#include "probes/base/json.h"
#include "probes/facts/block.h"

struct differences {
	json_t *changes;
	bool with_labels;
	int equal, labels; /* how many facts were equal, and how many labels were left out */
	int one_sided;	   /* facts that only one side had read */
	/* Of what is being compared. */
	struct str subject, name, fact_prefix;
};

/* Takes over both references, and returns the change. */
json_t *differences_add(struct differences *differences, const char *fact, json_t *from,
			json_t *to);
void compare_facts(struct differences *differences, const struct block *const *blocks,
		   const void *old, const void *new);
