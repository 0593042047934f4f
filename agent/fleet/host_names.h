/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding a member by its name as people write it: short or full, and in any case. */
#pragma once

#include "agent/fleet/fleet.h"

struct host_key {
	const char *key;
	struct member *member;
};

/* Each is sorted by its keys, and has an entry a member. */
struct host_index {
	struct host_key *full, *brief, *patterns;
	size_t count;
};

/* It holds until the fleet's members move. */
struct host_index host_index_of(struct fleet *fleet);
void host_index_free(struct host_index *index);

/* The members of that name, or else of that short name. Returns how many there are. */
size_t host_index_find(const struct host_index *index, const char *name,
		       const struct host_key **ret_first);
bool host_index_has(const struct host_index *index, const char *name);
/* Whether it differs from some member's name in its numbers alone. */
bool host_index_resembles(const struct host_index *index, const char *name);

struct str name_in_lower_case(const char *name);
/* In lower case, and without its domain. An IP address stays whole. */
struct str name_in_brief(const char *name);
