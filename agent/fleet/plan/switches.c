// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/fleet/plan/switches.h"

#include <ctype.h>
#include <search.h>

#include "agent/fleet/host_names.h"

#define DIGITS "0123456789"
#define MAC_DIGITS 12

struct switch_key {
	const char *key;
	const struct leaf *leaf;
};

static int compare_keys(const void *a, const void *b)
{
	return strcmp(((const struct switch_key *)a)->key, ((const struct switch_key *)b)->key);
}

/* A GUID or a MAC address loses its "0x" and its punctuation. */
static struct str full_key(const char *name)
{
	struct str lower = name_in_lower_case(name), digits = { "" };
	const char *c = text_after(lower.s, "0x") ?: lower.s;
	size_t length = 0;

	for (; isxdigit((unsigned char)*c) || *c == ':' || *c == '-' || *c == '.'; c++)
		if (isxdigit((unsigned char)*c))
			digits.s[length++] = *c;
	return !*c && length >= MAC_DIGITS ? digits : lower;
}

/* A managed InfiniBand switch describes itself as "MF0;leaf1:MQM9700/U1". */
static struct str brief_key(const char *name)
{
	const char *inner = text_after(name, "MF0;");

	if (inner)
		return name_in_brief(str_format("%.*s", (int)strcspn(inner, ":"), inner).s);
	return name_in_brief(name);
}

static const struct leaf *leaf_of_key(const struct switch_index *index, const char *key)
{
	struct switch_key **found =
		tfind(&(struct switch_key){ .key = key }, &index->keys, compare_keys);

	return found ? (*found)->leaf : NULL;
}

static void add_key(struct switch_index *index, const char *key, const struct leaf *leaf)
{
	struct switch_key *entry;

	if (leaf_of_key(index, key))
		return;
	entry = alloc_zeroed(sizeof(*entry));
	*entry = (struct switch_key){ .key = fleet_keep_exact(index->fleet, key), .leaf = leaf };
	must(tsearch(entry, &index->keys, compare_keys));
}

struct switch_index switch_index_of(struct fleet *fleet, struct plan *plan)
{
	struct switch_index index = { .fleet = fleet, .plan = plan };

	for_each_entry(leaf, fleet->leaves, fleet->leaf_count) {
		add_key(&index, full_key(leaf->id).s, leaf);
		if (leaf->name)
			add_key(&index, full_key(leaf->name).s, leaf);
	}
	for_each_entry(leaf, fleet->leaves, fleet->leaf_count)
		if (leaf->name)
			add_key(&index, brief_key(leaf->name).s, leaf);
	return index;
}

void switch_index_free(struct switch_index *index)
{
	tdestroy(index->keys, free);
}

/* The short name counts only where no switch has the full one. */
static struct str key_of(const struct switch_index *index, const char *name)
{
	struct str full = full_key(name), brief = brief_key(name);

	return !leaf_of_key(index, full.s) && leaf_of_key(index, brief.s) ? brief : full;
}

const struct leaf *switch_index_find(struct switch_index *index, const char *name)
{
	struct str key = key_of(index, name);
	const struct leaf *found = leaf_of_key(index, key.s);
	struct leaf *leaf;

	if (found)
		return found;
	leaf = alloc_zeroed(sizeof(*leaf));
	leaf->name = leaf->label = name;
	append(index->plan->unseen_leaves, index->plan->unseen_leaf_count, leaf);
	add_key(index, key.s, leaf);
	return leaf;
}

bool switch_answers_to(const struct switch_index *index, const struct leaf *leaf, const char *name)
{
	struct str key = key_of(index, name);

	if (text_equal(key.s, full_key(leaf->id).s))
		return true;
	return leaf->name && (text_equal(key.s, full_key(leaf->name).s) ||
			      text_equal(key.s, brief_key(leaf->name).s));
}

/* Moves behind the next number, and returns it; or UNSET at the end. */
static int64_t next_number(const char **text)
{
	const char *start = *text + strcspn(*text, DIGITS);

	*text = start + strspn(start, DIGITS);
	return *start ? strtoll(start, NULL, 10) : UNSET;
}

enum agreement ports_agree(const char *a, const char *b)
{
	bool differ = false;

	if (!a || !b)
		return PORTS_UNLIKE;
	if (strcasecmp(a, b) == 0)
		return PORTS_SAME;
	if (!strpbrk(a, DIGITS))
		return PORTS_UNLIKE;
	for (;;) {
		int64_t left = next_number(&a), right = next_number(&b);

		if (left == UNSET && right == UNSET)
			return differ ? PORTS_DIFFER : PORTS_SAME;
		if (left == UNSET || right == UNSET)
			return PORTS_UNLIKE;
		differ |= left != right;
	}
}

struct str planned_far_end(const struct planned_cable *cable)
{
	struct str text = str_format("%s", cable->leaf->label);

	if (cable->port)
		str_join(&text, " ", "port %s", cable->port);
	return text;
}
