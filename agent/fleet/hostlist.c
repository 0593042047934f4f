// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/fleet/hostlist.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "probes/base/text.h"

/* More would not fit in a number, and such a name is written whole. */
#define MOST_DIGITS 18
#define MOST_HOSTS 200000
#define LONGEST_NAME 253
#define SEPARATORS ", \t\n"
#define DIGITS "0123456789"

/* Slurm makes ranges only of a number that ends the name. */
struct host_name {
	const char *text;
	int prefix, digits; /* lengths */
	int64_t number;
};

static struct host_name split_name(const char *text)
{
	int length = (int)strlen(text), prefix = length;

	while (prefix && isdigit((unsigned char)text[prefix - 1]))
		prefix--;
	if (length - prefix > MOST_DIGITS)
		prefix = length;
	return (struct host_name){
		.text = text,
		.prefix = prefix,
		.digits = length - prefix,
		.number = strtoll(text + prefix, NULL, 10),
	};
}

static int compare_prefixes(struct host_name a, struct host_name b)
{
	struct str left, right;

	if (a.prefix == b.prefix && strncmp(a.text, b.text, a.prefix) == 0)
		return 0;
	left = str_format("%.*s", a.prefix, a.text);
	right = str_format("%.*s", b.prefix, b.text);
	return strverscmp(left.s, right.s);
}

int host_compare(const char *a, const char *b)
{
	struct host_name left = split_name(a), right = split_name(b);
	int order = compare_prefixes(left, right);

	if (!order)
		order = left.digits - right.digits;
	if (!order)
		order = strcmp(a, b);
	return order;
}

void hosts_add(struct hosts *hosts, const char *name)
{
	if (hosts->count && text_equal(hosts->names[hosts->count - 1], name))
		return;
	append(hosts->names, hosts->count, name);
}

void hosts_free(struct hosts *hosts)
{
	free(hosts->names);
	*hosts = (struct hosts){ 0 };
}

/* A range has the padding of its first number: 9-10 and 099-100, but not 9-010. */
static bool continues(struct host_name first, size_t offset, const char *name)
{
	return text_equal(name + first.prefix,
			  str_format("%0*" PRId64, first.digits, first.number + (int64_t)offset).s);
}

static void write_ranges(FILE *out, const char **names, size_t count)
{
	for (size_t start = 0, end; start < count; start = end) {
		struct host_name first = split_name(names[start]);

		for (end = start + 1; end < count && continues(first, end - start, names[end]);)
			end++;
		fprintf(out, "%s%s", start ? "," : "", first.text + first.prefix);
		if (end - start > 1)
			fprintf(out, "-%s", names[end - 1] + first.prefix);
	}
}

static bool share_brackets(struct host_name a, struct host_name b)
{
	return a.digits && b.digits && a.prefix == b.prefix && compare_prefixes(a, b) == 0;
}

char *hosts_text(const struct hosts *hosts)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (size_t start = 0, end; start < hosts->count; start = end) {
		struct host_name first = split_name(hosts->names[start]);

		for (end = start + 1;
		     end < hosts->count && share_brackets(first, split_name(hosts->names[end]));)
			end++;
		fprintf(out, "%s%.*s", start ? "," : "", first.prefix, first.text);
		fputs(end - start > 1 ? "[" : "", out);
		write_ranges(out, hosts->names + start, end - start);
		fputs(end - start > 1 ? "]" : "", out);
	}
	return must(fclose(out) == 0 ? text : NULL);
}

static int compare_names(const void *a, const void *b)
{
	return host_compare(*(const char *const *)a, *(const char *const *)b);
}

void hosts_sort(struct hosts *hosts)
{
	sort_array(hosts->names, hosts->count, compare_names);
}

/* "001-016" or "7", up to a comma or the closing bracket. Returns what follows, or NULL. */
static const char *parse_range(const char *text, int64_t *ret_first, int64_t *ret_last)
{
	size_t digits = strspn(text, DIGITS);

	*ret_first = *ret_last = strtoll(text, NULL, 10);
	if (digits && digits <= MOST_DIGITS && text[digits] == '-') {
		text += digits + 1;
		digits = strspn(text, DIGITS);
		*ret_last = strtoll(text, NULL, 10);
	}
	if (!digits || digits > MOST_DIGITS || *ret_last < *ret_first)
		return NULL;
	return text[digits] == ',' || text[digits] == ']' ? text + digits : NULL;
}

/* Adds every name that `start` and then the pattern make. */
static int expand(const char *start, const char *pattern, struct hosts *hosts, struct error *err)
{
	size_t plain = strcspn(pattern, "[]");
	const char *range = pattern + plain, *end = strchr(range, ']');
	struct str head = str_format("%s%.*s", start, (int)plain, pattern);

	if (strlen(head.s) > LONGEST_NAME)
		return error_set(err, -EINVAL, "a name is longer than %d characters", LONGEST_NAME);
	if (hosts->count == MOST_HOSTS)
		return error_set(err, -E2BIG, "it has more than %d hosts", MOST_HOSTS);
	if (!*range) {
		text_clean(head.s);
		append(hosts->names, hosts->count, must(strdup(head.s)));
		return 0;
	}
	do {
		int digits = (int)strspn(range + 1, DIGITS), r = 0;
		int64_t first, last;

		range = end && *range != ']' ? parse_range(range + 1, &first, &last) : NULL;
		if (!range)
			return error_set(err, -EINVAL,
					 "\"%.60s\" is not a list such as gpu[001-016,020]",
					 pattern);
		for (int64_t number = first; r == 0 && number <= last; number++)
			r = expand(str_format("%s%0*" PRId64, head.s, digits, number).s, end + 1,
				   hosts, err);
		if (r < 0)
			return r;
	} while (range != end);
	return 0;
}

static size_t pattern_length(const char *list)
{
	bool in_brackets = false;
	size_t length = 0;

	for (; list[length] && (in_brackets || !strchr(SEPARATORS, list[length])); length++)
		if (list[length] == '[' || list[length] == ']')
			in_brackets = list[length] == '[';
	return length;
}

int hosts_parse(const char *list, struct hosts *ret_hosts, struct error *err)
{
	for (list += strspn(list, SEPARATORS); *list; list += strspn(list, SEPARATORS)) {
		AUTO_FREE char *pattern = must(strndup(list, pattern_length(list)));
		int r = expand("", pattern, ret_hosts, err);

		if (r < 0)
			return r;
		list += strlen(pattern);
	}
	if (!ret_hosts->count)
		return error_set(err, -EINVAL, "it names no host");
	hosts_sort(ret_hosts);
	return 0;
}

void hosts_free_parsed(struct hosts *hosts)
{
	for_each_entry(name, hosts->names, hosts->count)
		free((char *)*name);
	hosts_free(hosts);
}
