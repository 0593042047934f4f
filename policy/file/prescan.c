// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/file/prescan.h"

#include <ctype.h>

#include "probes/base/text.h"

#define MAX_NESTING 16
#define WORD_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.*"

struct scanner {
	char *at;
	int line;
	char *comma; /* the last token, if it was one */
	char last;   /* the first character of the last token */
	int depth;
	int opened_on[MAX_NESTING];
	char opened_by[MAX_NESTING];
	struct error *err;
};

#define refuse(scanner, on_line, ...)               \
	(error_format((scanner)->err, __VA_ARGS__), \
	 error_wrap((scanner)->err, -EINVAL, "%d", on_line))

static void blank_out(struct scanner *scanner, const char *end)
{
	for (; scanner->at < end; scanner->at++) {
		if (*scanner->at == '\n')
			scanner->line++;
		else
			*scanner->at = ' ';
	}
}

static int scan_block_comment(struct scanner *scanner)
{
	const char *end = strstr(scanner->at + 2, "*/");
	const char *another = strstr(scanner->at + 2, "/*");

	/* A second opening means that the first has no end of its own. */
	if (!end || (another && another + 1 < end && isspace((unsigned char)another[-1])))
		return refuse(scanner, scanner->line, "this comment is never closed with */");
	blank_out(scanner, end + 2);
	return 0;
}

static int scan_string(struct scanner *scanner)
{
	bool in_list = scanner->depth && scanner->opened_by[scanner->depth - 1] != '{';
	char *end = scanner->at + 1;

	while (*end && *end != '"' && *end != '\n')
		end += end[0] == '\\' && end[1] && end[1] != '\n' ? 2 : 1;
	if (*end != '"')
		return refuse(scanner, scanner->line, "this quote is not closed on its line");
	/* Besides, libconfig leaks memory when a string is where none can be. */
	if (!scanner->last || !strchr(in_list ? "[(,\"" : "=:\"", scanner->last))
		return refuse(
			scanner, scanner->line,
			"syntax error: text in quotes must follow a key and =, or stand in a list");
	scanner->at = end + 1;
	return 0;
}

static int scan_word(struct scanner *scanner)
{
	size_t length = strspn(scanner->at, WORD_CHARACTERS);
	struct str word = str_format("%.*s", (int)MIN(length, 64), scanner->at);
	const char *digits = word.s + strspn(word.s, "+-");
	bool is_value = scanner->last == '=' || scanner->last == ':' || scanner->last == '[';
	bool is_key = scanner->at[length + strspn(scanner->at + length, " \t")] == '=';
	bool hex = text_after(digits, "0x") || text_after(digits, "0X");

	if (isdigit((unsigned char)*digits)) {
		if (strtoull(digits, NULL, hex ? 16 : 10) > INT32_MAX)
			return refuse(scanner, scanner->line, "the number %s is out of range",
				      word.s);
		if (digits[0] == '0' && isdigit((unsigned char)digits[1]))
			return refuse(scanner, scanner->line,
				      "%s starts with a zero, which some versions of libconfig "
				      "read as octal; drop the zero, or put an address in quotes",
				      word.s);
	} else if (is_value && is_key) {
		return refuse(scanner, scanner->line,
			      "syntax error: a value is missing before the key %s", word.s);
	} else if (is_value && strcasecmp(word.s, "true") != 0 &&
		   strcasecmp(word.s, "false") != 0) {
		return refuse(scanner, scanner->line,
			      "syntax error: put the value %s in double quotes", word.s);
	}
	scanner->at += length;
	return 0;
}

static int scan_punctuation(struct scanner *scanner)
{
	char mark = *scanner->at++;

	if (strchr("{[(", mark)) {
		if (scanner->depth == MAX_NESTING)
			return refuse(scanner, scanner->line,
				      "brackets nest deeper than the limit of %d", MAX_NESTING);
		scanner->opened_by[scanner->depth] = mark;
		scanner->opened_on[scanner->depth++] = scanner->line;
	} else if (strchr("}])", mark)) {
		if (scanner->comma && mark != '}')
			*scanner->comma = ' ';
		scanner->depth = MAX(scanner->depth - 1, 0);
	} else if (mark == '@') {
		return refuse(scanner, scanner->line,
			      "@include is not supported: a report must hold its whole policy");
	} else if (mark == '\'' || mark & 0x80) {
		return refuse(scanner, scanner->line,
			      "syntax error: only plain ASCII and straight double quotes may stand "
			      "outside comments");
	}
	return 0;
}

static int scan_token(struct scanner *scanner)
{
	char *start = scanner->at;
	int r;

	if (*start == '"')
		r = scan_string(scanner);
	else if (strchr(WORD_CHARACTERS, *start))
		r = scan_word(scanner);
	else
		r = scan_punctuation(scanner);
	scanner->last = *start;
	scanner->comma = *start == ',' ? start : NULL;
	return r;
}

int policy_prescan(const char *text, char **ret_clean, struct error *err)
{
	char *clean = must(strdup(text));
	struct scanner scanner = { .at = clean, .line = 1, .err = err };
	int r = 0;

	while (r == 0 && *scanner.at) {
		if (isspace((unsigned char)*scanner.at))
			blank_out(&scanner, scanner.at + 1);
		else if (text_after(scanner.at, "\xc2\xa0")) /* a no-break space, from a web page */
			blank_out(&scanner, scanner.at + 2);
		else if (*scanner.at == '#' || text_after(scanner.at, "//"))
			blank_out(&scanner, strchrnul(scanner.at, '\n'));
		else if (text_after(scanner.at, "/*"))
			r = scan_block_comment(&scanner);
		else
			r = scan_token(&scanner);
	}
	if (r == 0 && scanner.depth)
		r = refuse(&scanner, scanner.opened_on[scanner.depth - 1],
			   "syntax error: this bracket is never closed");
	if (r < 0)
		free(clean);
	else
		*ret_clean = clean;
	return r;
}
