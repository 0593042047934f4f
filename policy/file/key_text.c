// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/file/key_text.h"

#include <stdio.h>

static const void *value_of(const struct key *key, const void *owner)
{
	return (const char *)owner + key->offset;
}

size_t key_entry_count(const struct key *key, const void *owner)
{
	return *(const size_t *)((const char *)owner + key->count_offset);
}

const void *key_entry(const struct key *key, const void *owner, size_t index)
{
	return (const char *)value_of(key, owner) + index * key->entry_size;
}

static bool is_default(const struct key *key, const void *owner)
{
	const void *value = value_of(key, owner);

	switch (key->type) {
	case KEY_INTEGER:
	case KEY_BOOLEAN:
	case KEY_WORD:
		return *(const int *)value == key->preset;
	case KEY_WORD_SET:
		return *(const word_set *)value == (word_set)key->preset;
	case KEY_CHECK_SET:
		return !memchr(value, true, sizeof(struct check_set));
	case KEY_TEXT:
		return !*(const char *)value;
	case KEY_ADDRESS:
		return *(const pci_address *)value == key->preset;
	case KEY_INTEGERS:
	case KEY_NAMED_NUMBERS:
	case KEY_PREFIXES:
	case KEY_LIST:
		return !key_entry_count(key, owner);
	case KEY_GROUP:
		for_each_key(member, key->members)
			if (!is_default(member, owner))
				return false;
		break;
	case KEY_ELSEWHERE:
		break;
	}
	return true;
}

bool key_is_written(const struct key *key, const void *owner)
{
	return key->always_written || !is_default(key, owner);
}

static void write_quoted(FILE *out, const char *text)
{
	fputc('"', out);
	for (const unsigned char *c = (const unsigned char *)text; *c; c++)
		if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
			fprintf(out, "\\x%02x", *c);
		else
			fputc(*c, out);
	fputc('"', out);
}

/* libconfig 1.5 refuses a comma after the last item. */
static void start_item(FILE *out, size_t index)
{
	fputs(index ? ", " : " ", out);
}

static void write_words(FILE *out, const char *const *words, word_set set)
{
	size_t written = 0;

	fputc('[', out);
	for (int word = 0; words[word]; word++) {
		if (!set_holds(set, word))
			continue;
		start_item(out, written++);
		write_quoted(out, words[word]);
	}
	fputs(" ]", out);
}

static void write_checks(FILE *out, const struct check_set *set)
{
	size_t written = 0;

	fputc('[', out);
	for (enum check_id id = 0; id < CHECK_COUNT; id++) {
		if (!set->has[id])
			continue;
		start_item(out, written++);
		write_quoted(out, check_names[id]);
	}
	fputs(" ]", out);
}

static void write_integers(FILE *out, const struct key *key, const void *owner)
{
	fputc('[', out);
	for (size_t i = 0; i < key_entry_count(key, owner); i++) {
		start_item(out, i);
		fprintf(out, key->in_hex ? "0x%04x" : "%d", *(const int *)key_entry(key, owner, i));
	}
	fputs(" ]", out);
}

static void write_named_numbers(FILE *out, const struct key *key, const void *owner)
{
	fputc('{', out);
	for (size_t i = 0; i < key_entry_count(key, owner); i++) {
		const struct named_number *entry = key_entry(key, owner, i);

		fprintf(out, " %s = %d;", entry->name, entry->value);
	}
	fputs(" }", out);
}

static void write_prefixes(FILE *out, const struct key *key, const void *owner)
{
	fputc('[', out);
	for (size_t i = 0; i < key_entry_count(key, owner); i++) {
		start_item(out, i);
		write_quoted(out, key_entry(key, owner, i));
	}
	fputs(" ]", out);
}

static void write_group(FILE *out, const struct key *keys, const void *owner)
{
	AUTO_FREE char *text = keys_text(keys, owner);

	fputs(text, out);
}

static void write_list(FILE *out, const struct key *key, const void *owner)
{
	fputc('(', out);
	for (size_t i = 0; i < key_entry_count(key, owner); i++) {
		start_item(out, i);
		write_group(out, key->members, key_entry(key, owner, i));
	}
	fputs(" )", out);
}

static void write_key(FILE *out, const struct key *key, const void *owner)
{
	const void *value = value_of(key, owner);

	fprintf(out, "%s = ", key->name);
	switch (key->type) {
	case KEY_INTEGER:
		fprintf(out, "%d", *(const int *)value);
		break;
	case KEY_BOOLEAN:
		fputs(*(const int *)value ? "true" : "false", out);
		break;
	case KEY_WORD:
		write_quoted(out, key->words[*(const int *)value]);
		break;
	case KEY_WORD_SET:
		write_words(out, key->words, *(const word_set *)value);
		break;
	case KEY_CHECK_SET:
		write_checks(out, value);
		break;
	case KEY_TEXT:
		write_quoted(out, value);
		break;
	case KEY_ADDRESS:
		write_quoted(out, address_text(*(const pci_address *)value).s);
		break;
	case KEY_INTEGERS:
		write_integers(out, key, owner);
		break;
	case KEY_NAMED_NUMBERS:
		write_named_numbers(out, key, owner);
		break;
	case KEY_PREFIXES:
		write_prefixes(out, key, owner);
		break;
	case KEY_GROUP:
		write_group(out, key->members, owner);
		break;
	case KEY_LIST:
		write_list(out, key, owner);
		break;
	case KEY_ELSEWHERE:
		break;
	}
	fputc(';', out);
}

char *key_text(const struct key *key, const void *owner)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	write_key(out, key, owner);
	return must(fclose(out) == 0 ? text : NULL);
}

char *keys_text(const struct key *keys, const void *owner)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	fputs("{ ", out);
	for_each_key(key, keys) {
		if (!key_is_written(key, owner))
			continue;
		write_key(out, key, owner);
		fputc(' ', out);
	}
	fputc('}', out);
	return must(fclose(out) == 0 ? text : NULL);
}
