// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a plan as a spreadsheet saved it. */
#include <csv.h>

#include "agent/fleet/plan/headings.h"
#include "agent/report/spreadsheet.h"

#define MOST_TITLE_LINES 100
#define SEPARATORS ",;\t|"
#define NO_BREAK_SPACE "\xc2\xa0"

struct sheet {
	struct fleet *fleet;
	struct plan *plan;
	struct columns columns;
	bool has_header;
	struct str cells[MOST_PLAN_COLUMNS];
	size_t cell_count;
	size_t line; /* on which the row began */
	bool row_ended;
	int result;
	struct error *err;
};

/* A tab may be the separator, which libcsv would take for padding. */
static int is_padding(unsigned char c)
{
	return c == ' ';
}

static void take_cell(void *data, size_t length, void *context)
{
	struct sheet *sheet = context;
	struct str cell =
		str_format("%.*s", (int)MIN(length, sizeof(cell)), length ? (char *)data : "");
	char *text;

	for (char *space; (space = strstr(cell.s, NO_BREAK_SPACE));)
		memset(space, ' ', strlen(NO_BREAK_SPACE));
	text = text_trim(cell.s);
	spreadsheet_unmark(text);
	if (sheet->cell_count < MOST_PLAN_COLUMNS)
		sheet->cells[sheet->cell_count++] = str_format("%s", text);
}

static const char *cell_at(struct sheet *sheet, int column)
{
	return fleet_keep(sheet->fleet, "%s",
			  (size_t)column < sheet->cell_count ? sheet->cells[column].s : "");
}

/* A sum, or the dashes below a header in Markdown. The table may start in any column. */
static bool is_decoration(const struct sheet *sheet)
{
	const char *first = NULL;
	bool only_dashes = true;

	for_each_entry(cell, sheet->cells, sheet->cell_count) {
		only_dashes &= !cell->s[strspn(cell->s, "-:")];
		if (!first && cell->s[0])
			first = cell->s;
	}
	return !first || only_dashes || strcasecmp(first, "total") == 0;
}

static int take_cable(struct sheet *sheet)
{
	struct planned_cable cable = { .line = sheet->line };
	const struct columns *columns = &sheet->columns;
	bool is_empty = true;

	for (int end = 0; end < 2; end++) {
		cable.ends[end].node = cell_at(sheet, columns->nodes[end]);
		cable.ends[end].port = cell_at(sheet, columns->ports[end]);
		is_empty &= !*cable.ends[end].node && !*cable.ends[end].port;
	}
	/* A row that another separator divides has all its text in the first cell. */
	if (is_empty && (sheet->cell_count > 1 || !sheet->cells[0].s[0]))
		return 0;
	if (is_decoration(sheet))
		return 0;
	for (int end = 0; end < 2; end++)
		if (!*cable.ends[end].node)
			return error_set(
				sheet->err, -EBADMSG,
				"line %zu: column %d is empty, and should name a host or a "
				"switch; start a row that is no cable with #",
				sheet->line, columns->nodes[end] + 1);
	if (sheet->cell_count <= (size_t)MAX(columns->ports[0], columns->ports[1]))
		return error_set(sheet->err, -EBADMSG,
				 "line %zu has only %zu cells, and lacks a port", sheet->line,
				 sheet->cell_count);
	append(sheet->plan->cables, sheet->plan->cable_count, cable);
	return 0;
}

static void take_row(int terminator, void *context)
{
	struct sheet *sheet = context;
	bool counts = sheet->result == 0 && sheet->cell_count && sheet->cells[0].s[0] != '#';

	/* Sheets that were joined repeat the header. */
	if (sheet->result == 0 && headings_find(sheet->cells, sheet->cell_count, &sheet->columns))
		sheet->has_header = true;
	else if (counts && sheet->has_header)
		sheet->result = take_cable(sheet);
	sheet->cell_count = 0;
	sheet->row_ended = true;
}

static void read_rows(struct sheet *sheet, const char *text, char separator)
{
	struct csv_parser parser;

	csv_init(&parser, CSV_REPALL_NL);
	csv_set_delim(&parser, separator);
	csv_set_space_func(&parser, is_padding);
	sheet->row_ended = true;
	/* A line at a time, since libcsv does not count them. */
	for (size_t line = 1; *text && sheet->result == 0; line++) {
		size_t length = strcspn(text, "\n");

		if (!sheet->has_header && line > MOST_TITLE_LINES)
			break;
		if (sheet->row_ended)
			sheet->line = line;
		sheet->row_ended = false;
		if (csv_parse(&parser, text, length, take_cell, take_row, sheet) != length ||
		    csv_parse(&parser, "\n", 1, take_cell, take_row, sheet) != 1)
			must(NULL);
		text += length + (text[length] == '\n');
	}
	if (sheet->has_header && sheet->result == 0 && !sheet->row_ended)
		sheet->result =
			error_set(sheet->err, -EBADMSG,
				  "line %zu: a quotation mark is never closed", sheet->line);
	csv_free(&parser);
}

int plan_parse(struct fleet *fleet, const char *text, const char *name, struct plan *ret_plan,
	       struct error *err)
{
	struct sheet sheet = { 0 };

	*ret_plan = (struct plan){ .name = name };
	for (const char *separator = SEPARATORS; *separator && !sheet.has_header; separator++) {
		sheet = (struct sheet){ .fleet = fleet, .plan = ret_plan, .err = err };
		read_rows(&sheet, text, *separator);
	}
	if (sheet.result < 0)
		return error_wrap(err, sheet.result, "%s", name);
	if (!sheet.has_header)
		return error_set(
			err, -EBADMSG,
			"%s has no header; a plan is CSV with the columns host, rail, switch "
			"and port, or A-Node, A-Port, Z-Node and Z-Port",
			name);
	if (!ret_plan->cable_count)
		return error_set(err, -EBADMSG, "%s has no cable below its header", name);
	ret_plan->numbering = sheet.columns.numbering;
	ret_plan->host_is_first = sheet.columns.host_is_first;
	return 0;
}

void plan_free(struct plan *plan)
{
	for_each_entry(leaf, plan->unseen_leaves, plan->unseen_leaf_count)
		free(*leaf);
	free(plan->unseen_leaves);
	free(plan->cables);
	hosts_free(&plan->unreported);
}
