// SPDX-License-Identifier: GPL-2.0-or-later
/* Today's wiring, written as a plan. */
#include "agent/fleet/plan.h"
#include "agent/report/spreadsheet.h"

static void write_row(FILE *out, const struct member *member, const struct rail *rail)
{
	struct str place =
		rail->number == UNSET ? address_text(rail->nic) : str_format("%d", rail->number);
	const char *cells[] = { member->host, place.s, rail->leaf->label,
				rail->switch_port ? rail->switch_port : "" };

	spreadsheet_write_row(out, cells, ARRAY_SIZE(cells));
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
