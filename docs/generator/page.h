/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Prints a page as Markdown or as a man page. In every text, `code` is in backticks and a newline
 * ends a paragraph.
 */
#pragma once

#include "probes/base/text.h"

struct page {
	bool is_roff;
	bool in_entry;	 /* further paragraphs are indented under its term */
	bool after_head; /* the next paragraph needs no break */
	bool lacks_text;
};

void page_section(struct page *page, const char *title);
void page_subsection(struct page *page, const char *title);
void page_text(struct page *page, const char *text);
/* A term and its text. `argument` may be NULL. A row without text is complained of. */
void page_entry(struct page *page, const char *term, const char *argument, const char *text);
/* "Label: value.", unless the value is empty. */
void page_detail(struct page *page, const char *label, const char *value);
void page_example(struct page *page, const char *lines);

void print_commands_page(struct page *page);
void print_policy_page(struct page *page);
