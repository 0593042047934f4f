/* SPDX-License-Identifier: GPL-2.0-or-later */
/* CSV in which no cell can become a formula. */
#pragma once

#include <stdio.h>

/* A failure shows in ferror(). */
void spreadsheet_write_row(FILE *out, const char *const *cells, size_t count);
/* Drops the apostrophes that keep a spreadsheet from taking text for a formula or a date. */
void spreadsheet_unmark(char *cell);
