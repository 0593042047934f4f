// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/file/keys.h"

#include <ctype.h>

#include "policy/file/check_ids.h"

static const struct {
	const char *short_form, *word;
} synonyms[] = {
	{ .short_form = "ib", .word = "infiniband" },
	{ .short_form = "eth", .word = "ethernet" },
	{ .short_form = "roce", .word = "ethernet" },
	{ .short_form = "dma-buf", .word = "dmabuf" },
	{ .short_form = "link_type", .word = "link-type" },
};

void keys_set_defaults(const struct key *keys, void *owner)
{
	for_each_key(key, keys) {
		void *value = (char *)owner + key->offset;

		if (key->type == KEY_GROUP)
			keys_set_defaults(key->members, owner);
		else if (key->type == KEY_WORD_SET)
			*(word_set *)value = key->preset;
		else if (key->type == KEY_ADDRESS)
			*(pci_address *)value = key->preset;
		else if (key->type == KEY_INTEGER || key->type == KEY_BOOLEAN ||
			 key->type == KEY_WORD)
			*(int *)value = key->preset;
	}
}

static struct str path_of(const config_setting_t *setting)
{
	struct str path = { "" };

	if (config_setting_is_root(setting))
		return path;
	path = path_of(config_setting_parent(setting));
	if (config_setting_name(setting))
		str_join(&path, ".", "%s", config_setting_name(setting));
	return path;
}

#define refuse(err, setting, ...)                                                \
	(error_format(err, __VA_ARGS__),                                         \
	 error_wrap(err, -EINVAL, "%u: %s", config_setting_source_line(setting), \
		    path_of(setting).s))

static int read_integer(const config_setting_t *setting, const struct key *key, int *ret_value,
			struct error *err)
{
	int type = config_setting_type(setting);
	long long value = config_setting_get_int64(setting);

	if (type != CONFIG_TYPE_INT && type != CONFIG_TYPE_INT64)
		return refuse(err, setting, "must be a whole number, without quotes");
	if (value < key->least || value > key->most)
		return refuse(err, setting, "%lld is out of range; it must be from %d to %d", value,
			      key->least, key->most);
	*ret_value = (int)value;
	return 0;
}

/* Of a setting that is stored in an array. Refuses one that would not fit. */
static int store_count(const config_setting_t *setting, const struct key *key, char *owner,
		       struct error *err)
{
	size_t count = config_setting_length(setting);

	if (count > key->most_entries)
		return refuse(err, setting, "has more entries than the limit of %zu",
			      key->most_entries);
	memcpy(owner + key->count_offset, &count, sizeof(count));
	return 0;
}

static int read_integers(const config_setting_t *setting, const struct key *key, char *owner,
			 struct error *err)
{
	size_t count = config_setting_length(setting);
	int *values = (void *)(owner + key->offset);
	int r = 0;

	if (!config_setting_is_array(setting) && !config_setting_is_list(setting))
		return refuse(err, setting, "must be a list of numbers in brackets");
	if (store_count(setting, key, owner, err) < 0)
		return -EINVAL;
	for (size_t i = 0; r == 0 && i < count; i++)
		r = read_integer(config_setting_get_elem(setting, i), key, &values[i], err);
	return r;
}

/* A policy may not use the words before `first`. */
static int read_word(const config_setting_t *setting, const char *const *words, int first,
		     int *ret_value, struct error *err)
{
	const char *word = config_setting_get_string(setting);
	struct spelling spelling = { .typed = word };
	int index;

	words += first;
	if (!word)
		return refuse(err, setting, "must be a word in quotes: %s",
			      text_alternatives(words).s);
	index = text_index(words, word);
	for_each_row(synonym, synonyms)
		if (index < 0 && strcasecmp(word, synonym->short_form) == 0)
			index = text_index(words, synonym->word);
	if (index >= 0) {
		*ret_value = first + index;
		return 0;
	}
	for (const char *const *candidate = words; *candidate; candidate++)
		spelling_offer(&spelling, *candidate);
	return refuse(err, setting, "\"%.64s\" is not one of %s%s", word,
		      text_alternatives(words).s, spelling_hint(&spelling).s);
}

static int expect_list(const config_setting_t *setting, const char *example, struct error *err)
{
	if (config_setting_is_array(setting) || config_setting_is_list(setting))
		return 0;
	return refuse(err, setting, "must be a list in brackets, such as [ \"%s\" ]", example);
}

static int read_prefixes(const config_setting_t *setting, const struct key *key, char *owner,
			 struct error *err)
{
	size_t count = config_setting_length(setting);
	struct ip_word *words = (void *)(owner + key->offset);

	if (expect_list(setting, "10.0.0.0/16", err) < 0)
		return -EINVAL;
	if (store_count(setting, key, owner, err) < 0)
		return -EINVAL;
	for (size_t i = 0; i < count; i++) {
		const char *text = config_setting_get_string_elem(setting, (int)i) ?: "";
		struct ip prefix;

		if (!ip_parse(text, &prefix))
			return refuse(err, setting,
				      "\"%.64s\" is not an IP address, or a prefix such as "
				      "\"10.0.0.0/16\"",
				      text);
		prefix = ip_network(&prefix);
		text_copy(words[i].s, sizeof(words[i].s), ip_text(&prefix).s);
	}
	return 0;
}

static int read_check_set(const config_setting_t *setting, struct check_set *ret_set,
			  struct error *err)
{
	*ret_set = (struct check_set){ 0 };
	if (expect_list(setting, check_names[0], err) < 0)
		return -EINVAL;
	for (int i = 0; i < config_setting_length(setting); i++) {
		const config_setting_t *element = config_setting_get_elem(setting, i);
		const char *name = config_setting_get_string(element);
		struct error cause;
		int id;

		if (!name)
			return refuse(err, element, "must list check ids in quotes");
		id = check_find(name, &cause);
		if (id < 0)
			return refuse(err, element, "%s", cause.message);
		ret_set->has[id] = true;
	}
	return 0;
}

static int read_set(const config_setting_t *setting, const struct key *key, word_set *ret_set,
		    struct error *err)
{
	*ret_set = 0;
	if (expect_list(setting, key->words[0], err) < 0)
		return -EINVAL;
	for (int i = 0; i < config_setting_length(setting); i++) {
		int index = 0;
		int r = read_word(config_setting_get_elem(setting, i), key->words, 0, &index, err);

		if (r < 0)
			return r;
		*ret_set |= (word_set)1 << index;
	}
	return 0;
}

static int read_string(const config_setting_t *setting, const struct key *key, char *ret_text,
		       struct error *err)
{
	const char *text = config_setting_get_string(setting);

	/* Slots are named by numbers on most machines. */
	if (key->takes_number && config_setting_type(setting) == CONFIG_TYPE_INT) {
		text_copy(ret_text, key->most, str_format("%d", config_setting_get_int(setting)).s);
		return 0;
	}
	if (!text || !*text)
		return refuse(err, setting, "must be text in quotes, and not empty");
	if (strlen(text) >= (size_t)key->most)
		return refuse(err, setting, "is longer than the limit of %d characters",
			      key->most - 1);
	text_copy(ret_text, key->most, text);
	return 0;
}

static int read_boolean(const config_setting_t *setting, int *ret_value, struct error *err)
{
	if (config_setting_type(setting) != CONFIG_TYPE_BOOL)
		return refuse(err, setting, "must be true or false, without quotes");
	*ret_value = config_setting_get_bool(setting);
	return 0;
}

static int read_named_number(const config_setting_t *setting, const struct key *key,
			     struct named_number *ret_entry, struct error *err)
{
	const char *name = config_setting_name(setting);

	if (strlen(name) >= sizeof(ret_entry->name))
		return refuse(err, setting, "is longer than the limit of %zu characters",
			      sizeof(ret_entry->name) - 1);
	*ret_entry = (struct named_number){ 0 };
	for (size_t i = 0; name[i]; i++)
		ret_entry->name[i] = (char)toupper((unsigned char)name[i]);
	if (config_setting_type(setting) == CONFIG_TYPE_BOOL)
		return read_boolean(setting, &ret_entry->value, err);
	if (config_setting_type(setting) == CONFIG_TYPE_STRING)
		return refuse(err, setting,
			      "must be a number without quotes; where mstconfig shows ETH(2), "
			      "write 2");
	return read_integer(setting, key, &ret_entry->value, err);
}

static int read_named_numbers(const config_setting_t *setting, const struct key *key, char *owner,
			      struct error *err)
{
	size_t count = config_setting_length(setting);
	struct named_number *entries = (void *)(owner + key->offset);
	int r = 0;

	if (!config_setting_is_group(setting))
		return refuse(err, setting,
			      "must be a group in braces, such as { ATS_ENABLED = 0; }");
	if (store_count(setting, key, owner, err) < 0)
		return -EINVAL;
	for (size_t i = 0; r == 0 && i < count; i++)
		r = read_named_number(config_setting_get_elem(setting, i), key, &entries[i], err);
	return r;
}

static int read_address(const config_setting_t *setting, pci_address *ret_address,
			struct error *err)
{
	const char *text = config_setting_get_string(setting);

	if (text && address_parse(text, ret_address))
		return 0;
	return refuse(err, setting, "\"%.64s\" is not a PCI address such as \"0000:1b:00.0\"",
		      text ? text : "");
}

static int read_group(const config_setting_t *setting, const struct key *key, void *owner,
		      struct error *err)
{
	const char *fault;
	int r;

	if (!config_setting_is_group(setting))
		return refuse(err, setting, "must be a group in braces, such as { %s = ...; }",
			      key->members->name);
	r = keys_read(setting, key->members, owner, err);
	if (r == 0 && key->fault && (fault = key->fault(owner)))
		return refuse(err, setting, "%s", fault);
	return r;
}

static int read_list(const config_setting_t *setting, const struct key *key, char *owner,
		     struct error *err)
{
	size_t count = config_setting_length(setting);

	if (!config_setting_is_list(setting) && !(config_setting_is_array(setting) && !count))
		return refuse(err, setting,
			      "must be a list of groups in parentheses: ( { ... }, { ... } )");
	if (store_count(setting, key, owner, err) < 0)
		return -EINVAL;
	for (size_t i = 0; i < count; i++) {
		void *entry = owner + key->offset + i * key->entry_size;
		int r;

		memset(entry, 0, key->entry_size);
		keys_set_defaults(key->members, entry);
		r = read_group(config_setting_get_elem(setting, i), key, entry, err);
		if (r < 0)
			return r;
	}
	return 0;
}

static int read_value(const config_setting_t *setting, const struct key *key, void *owner,
		      struct error *err)
{
	void *value = (char *)owner + key->offset;

	switch (key->type) {
	case KEY_INTEGER:
		return read_integer(setting, key, value, err);
	case KEY_INTEGERS:
		return read_integers(setting, key, owner, err);
	case KEY_NAMED_NUMBERS:
		return read_named_numbers(setting, key, owner, err);
	case KEY_PREFIXES:
		return read_prefixes(setting, key, owner, err);
	case KEY_BOOLEAN:
		return read_boolean(setting, value, err);
	case KEY_WORD:
		return read_word(setting, key->words, key->least, value, err);
	case KEY_WORD_SET:
		return read_set(setting, key, value, err);
	case KEY_CHECK_SET:
		return read_check_set(setting, value, err);
	case KEY_TEXT:
		return read_string(setting, key, value, err);
	case KEY_ADDRESS:
		return read_address(setting, value, err);
	case KEY_GROUP:
		return read_group(setting, key, owner, err);
	case KEY_LIST:
		return read_list(setting, key, owner, err);
	case KEY_ELSEWHERE:
		break;
	}
	return 0;
}

static int refuse_unknown(const config_setting_t *setting, const struct key *keys,
			  struct error *err)
{
	struct spelling spelling = { .typed = config_setting_name(setting) };
	struct str names = { "" };

	for_each_key(key, keys) {
		spelling_offer(&spelling, key->name);
		str_join(&names, ", ", "%s", key->name);
	}
	if (spelling_hint(&spelling).s[0])
		return refuse(err, setting, "unknown key%s", spelling_hint(&spelling).s);
	return refuse(err, setting, "unknown key; the keys here are %s", names.s);
}

int keys_read(const config_setting_t *group, const struct key *keys, void *owner, struct error *err)
{
	for (int i = 0; i < config_setting_length(group); i++) {
		const config_setting_t *setting = config_setting_get_elem(group, i);
		const struct key *key = keys;
		int r;

		while (key->name && !text_equal(key->name, config_setting_name(setting)))
			key++;
		if (!key->name)
			return refuse_unknown(setting, keys, err);
		r = read_value(setting, key, owner, err);
		if (r < 0)
			return r;
	}
	return 0;
}
