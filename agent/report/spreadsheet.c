// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/report/spreadsheet.h"

#include <csv.h>

#include "probes/base/text.h"

#define MARK '\''

/* The mark itself needs one too, and a row that starts with # would be taken for a comment. */
static bool needs_mark(const char *text)
{
	text += strspn(text, " \t\r\n\"");
	return *text && strchr("=+-@'#", *text);
}

/* Where the separator is a semicolon, a spreadsheet starts a new cell at each, quoted or not. */
static void write_cell(FILE *out, const char *text)
{
	AUTO_FREE char *safe = alloc_zeroed(2 * strlen(text) + 1);
	size_t length = 0;

	for (const char *at = text; *at; at++) {
		if ((at == text || at[-1] == ';') && needs_mark(at))
			safe[length++] = MARK;
		safe[length++] = *at;
	}
	if (strpbrk(safe, ",;|\"\t\r\n"))
		csv_fwrite(out, safe, length);
	else
		fputs(safe, out);
}

void spreadsheet_write_row(FILE *out, const char *const *cells, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		write_cell(out, cells[i]);
		fputc(i + 1 < count ? ',' : '\n', out);
	}
}

void spreadsheet_unmark(char *cell)
{
	bool at_start = true;
	char *end = cell;

	for (const char *at = cell; *at; at++) {
		if (!at_start || *at != MARK)
			*end++ = *at;
		at_start = *at == ';';
	}
	*end = '\0';
}
