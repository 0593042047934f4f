/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The policy's keys as tables, and the walker that reads a libconfig group by one. */
#pragma once

#include <libconfig.h>

#include "policy/file/policy.h"

enum key_type {
	KEY_INTEGER,
	KEY_BOOLEAN,
	KEY_WORD,
	KEY_WORD_SET,
	KEY_CHECK_SET,
	KEY_TEXT,
	KEY_ADDRESS,
	KEY_INTEGERS,	   /* stored in an array */
	KEY_PREFIXES,	   /* likewise */
	KEY_NAMED_NUMBERS, /* a group whose names are the user's, stored in an array */
	KEY_GROUP,	   /* its members are stored in the same struct */
	KEY_LIST,	   /* of groups, stored in an array */
	KEY_ELSEWHERE,
};

struct key {
	const char *name;
	size_t offset;
	enum key_type type;
	int preset;	     /* its default; a text's, a list's and a set of checks' is empty */
	int least, most;     /* `most` is also a text's size */
	bool always_written; /* even at its default, as a reader would look for it */
	bool takes_number;   /* in place of a text */
	bool in_hex;	     /* how its numbers are written */
	const char *const *words;
	const struct key *members;
	size_t count_offset, entry_size, most_entries; /* of a list */
	/* Says what is wrong with a whole group or entry, or returns NULL. */
	const char *(*fault)(void *owner);
	/* For `explain` and the manual: `code` is in backticks, and a newline ends a paragraph. */
	const char *about;
	const char *otherwise; /* the default in words, where `preset` cannot give it */
};

extern const struct key policy_keys[], profile_keys[];

#define for_each_key(it, keys) for (const struct key *(it) = (keys); (it)->name; (it)++)

/* `owner` is zeroed. */
void keys_set_defaults(const struct key *keys, void *owner);
/* Messages start with the line: "12: ...". */
int keys_read(const config_setting_t *group, const struct key *keys, void *owner,
	      struct error *err);
