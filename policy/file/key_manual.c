// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/file/key_manual.h"

/* A range that ends here or higher only guards against overflow. */
#define BOUNDLESS 1000000000

void key_walk(const struct key *key, const char *name, key_visitor *visit, void *context)
{
	visit(key, name, context);
	if (!key->members)
		return;
	for_each_key(member, key->members)
		key_walk(member, str_format("%s.%s", name, member->name).s, visit, context);
}

struct search {
	struct spelling *spelling;
	const struct key *found;
	struct str *name;
};

static void compare_name(const struct key *key, const char *name, void *context)
{
	struct search *search = context;

	if (search->found)
		return;
	if (strcasecmp(name, search->spelling->typed) == 0) {
		search->found = key;
		*search->name = str_format("%s", name);
		return;
	}
	spelling_offer(search->spelling, name);
	/* The spelling keeps a pointer, and the walk's name does not last. */
	if (search->spelling->nearest == name) {
		*search->name = str_format("%s", name);
		search->spelling->nearest = search->name->s;
	}
}

const struct key *key_find(struct spelling *spelling, struct str *ret_name)
{
	struct search search = { .spelling = spelling, .name = ret_name };

	for_each_key(key, policy_keys)
		key_walk(key, key->name, compare_name, &search);
	return search.found;
}

static struct str range_of(const struct key *key)
{
	if (key->most >= BOUNDLESS)
		return str_format("%d or more", key->least);
	return str_format("%d to %d", key->least, key->most);
}

static struct str words_of(const struct key *key, const char *conjunction)
{
	struct str list = { "" };

	for (const char *const *word = key->words + key->least; *word; word++)
		str_join(&list, word[1] ? ", " : conjunction, "`\"%s\"`", *word);
	return list;
}

struct str key_values(const struct key *key)
{
	switch (key->type) {
	case KEY_INTEGER:
		return range_of(key);
	case KEY_BOOLEAN:
		return str_format("`true` or `false`");
	case KEY_WORD:
		return words_of(key, " or ");
	case KEY_WORD_SET:
		return str_format("a list of any of %s", words_of(key, " and ").s);
	case KEY_CHECK_SET:
		return str_format("a list of check ids");
	case KEY_TEXT:
		return str_format("text%s", key->takes_number ? " or a number" : "");
	case KEY_ADDRESS:
		return str_format("an address such as `\"0000:1b:00.0\"`");
	case KEY_INTEGERS:
		return str_format("a list of up to %zu numbers, each %s", key->most_entries,
				  range_of(key).s);
	case KEY_PREFIXES:
		return str_format("a list of up to %zu IP addresses or prefixes",
				  key->most_entries);
	case KEY_NAMED_NUMBERS:
		return str_format("a group of up to %zu settings", key->most_entries);
	case KEY_LIST:
		return str_format("a list of up to %zu groups", key->most_entries);
	case KEY_ELSEWHERE:
		return str_format("a list of groups");
	case KEY_GROUP:
		break;
	}
	return str_format("a group");
}

struct str key_default(const struct key *key)
{
	struct str words = { "" };

	if (key->otherwise)
		return str_format("%s", key->otherwise);
	if (key->preset == UNSET)
		return words;
	if (key->type == KEY_INTEGER)
		return str_format("%d", key->preset);
	if (key->type == KEY_BOOLEAN)
		return str_format("`%s`", key->preset ? "true" : "false");
	if (key->type == KEY_WORD)
		return str_format("`\"%s\"`", key->words[key->preset]);
	if (key->type != KEY_WORD_SET || !key->preset)
		return words;
	for (int word = 0; key->words[word]; word++)
		if (set_holds(key->preset, word))
			str_join(&words, ", ", "\"%s\"", key->words[word]);
	return str_format("`[ %s ]`", words.s);
}
