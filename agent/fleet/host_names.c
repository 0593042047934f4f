// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/fleet/host_names.h"

#include <ctype.h>

struct str name_in_lower_case(const char *name)
{
	struct str lower;

	text_copy(lower.s, sizeof(lower.s), name);
	for (char *c = lower.s; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return lower;
}

struct str name_in_brief(const char *name)
{
	struct str brief = name_in_lower_case(name);

	if (name[strspn(name, "0123456789.")] && !strchr(name, '/'))
		brief.s[strcspn(brief.s, ".")] = '\0';
	return brief;
}

/* "r#n#" for r12n003.example.com. */
static struct str pattern_of(const char *name)
{
	struct str brief = name_in_brief(name), pattern = { "" };
	size_t length = 0;

	for (const char *c = brief.s; *c; c++) {
		if (!isdigit((unsigned char)*c))
			pattern.s[length++] = *c;
		else if (!isdigit((unsigned char)c[1]))
			pattern.s[length++] = '#';
	}
	return pattern;
}

static int compare_keys(const void *a, const void *b)
{
	return strcmp(((const struct host_key *)a)->key, ((const struct host_key *)b)->key);
}

static struct host_key *keys_of(struct fleet *fleet, struct str (*key_of)(const char *))
{
	struct host_key *keys = NULL;
	size_t count = 0;

	for_each_member(member, fleet)
		append(keys, count,
		       (struct host_key){ .key = fleet_keep_exact(fleet, key_of(member->host).s),
					  .member = member });
	sort_array(keys, count, compare_keys);
	return keys;
}

struct host_index host_index_of(struct fleet *fleet)
{
	return (struct host_index){
		.full = keys_of(fleet, name_in_lower_case),
		.brief = keys_of(fleet, name_in_brief),
		.patterns = keys_of(fleet, pattern_of),
		.count = fleet->member_count,
	};
}

void host_index_free(struct host_index *index)
{
	free(index->full);
	free(index->brief);
	free(index->patterns);
}

static const struct host_key *find_any(const struct host_key *keys, size_t count, const char *key)
{
	if (!count)
		return NULL;
	return bsearch(&(struct host_key){ .key = key }, keys, count, sizeof(*keys), compare_keys);
}

size_t host_index_find(const struct host_index *index, const char *name,
		       const struct host_key **ret_first)
{
	const struct host_key *keys = index->full;
	const struct host_key *first = find_any(keys, index->count, name_in_lower_case(name).s);

	if (!first) {
		keys = index->brief;
		first = find_any(keys, index->count, name_in_brief(name).s);
	}
	while (first && first > keys && first[-1].key == first->key)
		first--;
	*ret_first = first;
	if (!first)
		return 0;
	return run_length(first, keys + index->count - first, sizeof(*first), compare_keys);
}

bool host_index_has(const struct host_index *index, const char *name)
{
	return find_any(index->brief, index->count, name_in_brief(name).s);
}

bool host_index_resembles(const struct host_index *index, const char *name)
{
	return find_any(index->patterns, index->count, pattern_of(name).s);
}
