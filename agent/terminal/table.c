// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/terminal/table.h"

#include <stdio.h>

#include "agent/cli/console.h"

struct shape {
	size_t mark; /* the last column */
	int widths[MOST_COLUMNS];
	int total, gap;
};

struct str table_mark(enum status status)
{
	static const char *const marks[] = {
		[STATUS_PASS] = "",	[STATUS_SKIP] = "",	[STATUS_WARN] = "WARN",
		[STATUS_UNKNOWN] = "?", [STATUS_FAIL] = "FAIL",
	};

	return str_format("%s", marks[status]);
}

static void print_row(const struct shape *shape, struct str *cells, enum colour colour)
{
	size_t last = cells[shape->mark].s[0] ? shape->mark : shape->mark - 1;

	for (size_t column = 0; column <= last; column++) {
		char *text = cells[column].s;
		int width = shape->widths[column];

		if ((int)strlen(text) > width)
			text_copy(text + width - 1, 2, "~");
		if (column == shape->mark)
			colour = text_equal(text, table_mark(STATUS_WARN).s) ? COLOUR_YELLOW
									     : COLOUR_RED;
		console_print(colour, column == last ? 0 : width + shape->gap, text);
	}
	putchar('\n');
}

static struct shape measure(const struct table_column *columns, size_t column_count,
			    const struct str *cells, size_t row_count)
{
	struct shape shape = { .mark = column_count - 1 };

	for (size_t column = 0; column < column_count; column++) {
		int width = (int)strlen(columns[column].title);

		for (size_t row = 0; row < row_count; row++)
			width = MAX(width, (int)strlen(cells[row * column_count + column].s));
		shape.total += shape.widths[column] = MIN(width, columns[column].widest);
	}
	return shape;
}

static bool fits_with_gap(const struct shape *shape, int gap)
{
	return shape->total + gap * (int)shape->mark <= CONSOLE_WIDTH;
}

static void narrow_the_widest(struct shape *shape)
{
	int *widest = shape->widths;

	for_each_row(width, shape->widths)
		if (*width >= *widest)
			widest = width;
	(*widest)--;
	shape->total--;
}

bool table_fits(const struct table_column *columns, size_t column_count, const struct str *cells,
		size_t row_count)
{
	struct shape shape = measure(columns, column_count, cells, row_count);

	return fits_with_gap(&shape, 1);
}

void table_print(const struct table_column *columns, size_t column_count, struct str *cells,
		 size_t row_count)
{
	struct shape shape = measure(columns, column_count, cells, row_count);
	struct str titles[MOST_COLUMNS] = { 0 };

	if (!row_count)
		return;
	for (size_t column = 0; column < column_count; column++)
		titles[column] = str_format("%s", columns[column].title);
	while (!fits_with_gap(&shape, 1))
		narrow_the_widest(&shape);
	shape.gap = fits_with_gap(&shape, 2) ? 2 : 1;
	print_row(&shape, titles, COLOUR_BOLD);
	for (size_t row = 0; row < row_count; row++)
		print_row(&shape, &cells[row * column_count], COLOUR_NONE);
}
