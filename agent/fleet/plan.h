/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cabling plan: its rows as they were written, and what became of each. */
#pragma once

#include "agent/fleet/fleet.h"

#define PLAN_LIMIT (64 << 20)

/* How a bare number names a host's port. */
enum numbering {
	NUMBERS_UNKNOWN,
	NUMBERS_ARE_RAILS,
	NUMBERS_ARE_HCAS, /* from 1, which is mlx5_0 */
};

enum cable_outcome {
	CABLE_RIGHT,
	CABLE_WRONG,
	CABLE_UNSEEN,
	CABLE_UNREPORTED, /* its host has no report */
	CABLE_OTHER,	  /* not a rail's, or a row that repeats another */
	CABLE_LEFT_OUT,	  /* by --hosts */
	CABLE_OUTCOMES
};

struct cable_end {
	const char *node, *port; /* a port may be empty */
};

struct planned_cable {
	size_t line;
	struct cable_end ends[2]; /* the host's comes first, once that is known */
	enum cable_outcome outcome;
	bool names_no_rail; /* of its member */
	struct member *member;
	const struct rail *rail;
	const struct leaf *leaf;
	const char *port;   /* of the switch; NULL where any will do */
	const char *reason; /* why it was not seen */
};

struct plan {
	const char *name;
	enum numbering numbering;
	bool host_is_first; /* as its headings say */
	struct planned_cable *cables;
	size_t cable_count;
	size_t counts[CABLE_OUTCOMES];
	struct hosts unreported;
	struct leaf **unseen_leaves; /* that no report names */
	size_t unseen_leaf_count;
};

#define for_each_planned_cable(it, plan) for_each_entry(it, (plan)->cables, (plan)->cable_count)

/* The fleet keeps the texts. `name` is for messages. */
int plan_parse(struct fleet *fleet, const char *text, const char *name, struct plan *ret_plan,
	       struct error *err);
void plan_free(struct plan *plan);

/* Today's wiring as a plan, which the caller frees; NULL where no switch is known. */
char *plan_as_built(const struct fleet *fleet);

enum agreement {
	PORTS_SAME,
	PORTS_DIFFER,
	PORTS_UNLIKE, /* they are not written in one way, or one is NULL */
};

/* By their numbers, so that "7", "swp7" and "Ethernet07" are one port. */
enum agreement ports_agree(const char *a, const char *b);
/* "leaf3 port 17" */
struct str planned_far_end(const struct planned_cable *cable);
