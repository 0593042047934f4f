// SPDX-License-Identifier: GPL-2.0-or-later
#include "docs/generator/page.h"

#include <ctype.h>
#include <stdio.h>

#include "agent/cli/console.h"

/* The caller frees it. */
static char *roff_of(const char *text)
{
	bool is_code = false;
	char *roff = NULL;
	size_t size;
	FILE *out = must(open_memstream(&roff, &size));

	for (const char *c = text; *c; c++) {
		/* Any word may come to start a line, where these would make it a request. */
		if (strchr(".'", *c) && (c == text || isspace((unsigned char)c[-1])))
			fputs("\\&", out);
		if (*c == '`') {
			is_code = !is_code;
			fputs(is_code ? "\\fB" : "\\fR", out);
		} else if (*c == '-') {
			fputs("\\-", out);
		} else if (*c == '\\') {
			fputs("\\e", out);
		} else {
			fputc(*c, out);
		}
	}
	return must(fclose(out) == 0 ? roff : NULL);
}

void page_section(struct page *page, const char *title)
{
	page->in_entry = false;
	page->after_head = true;
	if (!page->is_roff) {
		printf("\n## %s\n", title);
		return;
	}
	fputs(".SH ", stdout);
	for (const char *c = title; *c; c++)
		putchar(toupper((unsigned char)*c));
	putchar('\n');
}

void page_subsection(struct page *page, const char *title)
{
	page->in_entry = false;
	page->after_head = true;
	/* A man page keeps its sections for the customary ones. */
	printf(page->is_roff ? ".SS %s\n" : "\n## %s\n", title);
}

static void start_paragraph(struct page *page)
{
	if (!page->is_roff)
		putchar('\n');
	else if (!page->after_head)
		puts(page->in_entry ? ".IP" : ".PP");
	page->after_head = false;
}

void page_text(struct page *page, const char *text)
{
	AUTO_FREE char *copy = page->is_roff ? roff_of(text) : must(strdup(text));

	for_each_line(paragraph, copy) {
		start_paragraph(page);
		console_wrap(0, 0, "%s", paragraph);
	}
}

void page_entry(struct page *page, const char *term, const char *argument, const char *text)
{
	AUTO_FREE char *roff = roff_of(term);

	if (page->is_roff && argument)
		printf(".TP\n.BI %s \" %s\"\n", roff, argument);
	else if (page->is_roff)
		printf(".TP\n.B %s\n", roff);
	else if (argument)
		printf("\n### `%s %s`\n", term, argument);
	else
		printf("\n### `%s`\n", term);
	page->in_entry = page->after_head = true;
	if (text) {
		page_text(page, text);
		return;
	}
	console_complain("the row of %s has no .about", term);
	page->lacks_text = true;
}

void page_detail(struct page *page, const char *label, const char *value)
{
	AUTO_FREE char *text = text_format("%s: %s.", label, value);

	if (*value)
		page_text(page, text);
}

void page_example(struct page *page, const char *lines)
{
	AUTO_FREE char *roff = roff_of(lines);

	start_paragraph(page);
	if (page->is_roff)
		printf(".nf\n%s.fi\n", roff);
	else
		printf("```\n%s```\n", lines);
}
