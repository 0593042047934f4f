/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A table for the terminal, whose last column marks the rows that have a fault. */
#pragma once

#include "policy/findings/findings.h"

#define MOST_COLUMNS 12

struct table_column {
	const char *title;
	int widest; /* a longer cell is cut */
};

struct str table_mark(enum status status);
/* Whether no column must be narrowed for the console's width. */
bool table_fits(const struct table_column *columns, size_t column_count, const struct str *cells,
		size_t row_count);
/* `cells` holds row after row. Without rows, nothing is printed. */
void table_print(const struct table_column *columns, size_t column_count, struct str *cells,
		 size_t row_count);
