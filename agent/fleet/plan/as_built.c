// SPDX-License-Identifier: GPL-2.0-or-later
/* Today's wiring, written as a plan. */
#include <csv.h>

#include "agent/fleet/plan.h"

static void write_cell(FILE *out, const char *text, char end)
{
	/* Behind an apostrophe, a spreadsheet takes no name for a formula. The reader drops it. */
	const char *start = text + strspn(text, " ");
	AUTO_FREE char *cell =
		text_format("%s%s", *start && strchr("=+-@'#", *start) ? "'" : "", text);

	if (strpbrk(cell, ",;|\""))
		csv_fwrite(out, cell, strlen(cell));
	else
		fputs(cell, out);
	fputc(end, out);
}

static void write_row(FILE *out, const struct member *member, const struct rail *rail)
{
	write_cell(out, member->host, ',');
	if (rail->number == UNSET)
		write_cell(out, address_text(rail->nic).s, ',');
	else
		write_cell(out, str_format("%d", rail->number).s, ',');
	write_cell(out, rail->leaf->label, ',');
	write_cell(out, rail->switch_port ? rail->switch_port : "", '\n');
}

char *plan_as_built(const struct fleet *fleet)
{
	char *text = NULL;
	size_t size;
	FILE *out;

	if (!fleet->leaf_count)
		return NULL;
	out = must(open_memstream(&text, &size));
	fputs("host,rail,switch,port\n", out);
	for_each_member(member, fleet)
		for_each_member_rail(rail, member)
			if (rail->leaf && !member->has_twin)
				write_row(out, member, rail);
	return must(fclose(out) == 0 ? text : NULL);
}
