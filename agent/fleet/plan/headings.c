// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/fleet/plan/headings.h"

#include <ctype.h>

#define EITHER 2

struct heading {
	const char *words; /* each between spaces, in lower case, with letters and digits alone */
	bool is_port;
	int end;
	enum numbering numbering;
	bool is_host;
};

/* Our own, those of NVIDIA's Cable Validation Tool, and NetBox's. */
static const struct heading headings[] = {
	{ .words = " host hostname server ", .end = 0, .is_host = true },
	{ .words = " anode anodename devicea sideadevice ", .end = 0 },
	{ .words = " switch switchname leaf znode znodename bnode deviceb sidebdevice ", .end = 1 },
	{ .words = " node nodename name device ", .end = EITHER },
	{ .words = " rail railnumber ", .is_port = true, .end = 0, .numbering = NUMBERS_ARE_RAILS },
	{ .words = " hcaport ", .is_port = true, .end = 0, .numbering = NUMBERS_ARE_HCAS },
	{ .words = " hostport aport terminationa sideaname ", .is_port = true, .end = 0 },
	{ .words = " switchport leafport zport bport terminationb sidebname ",
	  .is_port = true,
	  .end = 1 },
	{ .words = " port interface ", .is_port = true, .end = EITHER },
};

static const struct heading *heading_of(const char *cell)
{
	char word[32] = " ";
	size_t length = 1;

	for (; *cell && length < sizeof(word) - 2; cell++)
		if (isalnum((unsigned char)*cell))
			word[length++] = (char)tolower((unsigned char)*cell);
	word[length] = ' ';
	for_each_row(heading, headings)
		if (strstr(heading->words, word))
			return heading;
	return NULL;
}

/* Headings that name no end take the ends that are left, from left to right. */
static bool fill_ends(int *ends, const int *spare, size_t spare_count)
{
	size_t taken = 0;

	for (int end = 0; end < 2; end++)
		if (ends[end] == UNSET && taken < spare_count)
			ends[end] = spare[taken++];
	return ends[0] != UNSET && ends[1] != UNSET;
}

/* With too many port columns, a node's is the next one, or else the last before it. */
static void fill_ports_by_place(struct columns *columns, const int *spare, size_t spare_count)
{
	for (int end = 0; end < 2; end++) {
		if (columns->ports[end] != UNSET)
			continue;
		for_each_entry(column, spare, spare_count) {
			if (*column == columns->ports[!end])
				continue;
			columns->ports[end] = *column;
			if (*column > columns->nodes[end])
				break;
		}
	}
}

bool headings_find(const struct str *cells, size_t count, struct columns *ret_columns)
{
	struct columns columns = { .nodes = { UNSET, UNSET }, .ports = { UNSET, UNSET } };
	int spare_nodes[MOST_PLAN_COLUMNS] = { 0 }, spare_ports[MOST_PLAN_COLUMNS] = { 0 };
	size_t spare_node_count = 0, spare_port_count = 0;
	size_t open_ports;

	for (int column = 0; column < (int)count; column++) {
		const struct heading *heading = heading_of(cells[column].s);
		int *ends = heading && heading->is_port ? columns.ports : columns.nodes;

		if (!heading)
			continue;
		if (heading->end == EITHER && heading->is_port) {
			spare_ports[spare_port_count++] = column;
		} else if (heading->end == EITHER) {
			spare_nodes[spare_node_count++] = column;
		} else if (ends[heading->end] == UNSET) {
			ends[heading->end] = column;
			columns.numbering = MAX(columns.numbering, heading->numbering);
			columns.host_is_first |= heading->is_host || heading->numbering;
		}
	}
	open_ports = (columns.ports[0] == UNSET) + (columns.ports[1] == UNSET);
	if (!fill_ends(columns.nodes, spare_nodes, spare_node_count))
		return false;
	if (spare_port_count > open_ports)
		fill_ports_by_place(&columns, spare_ports, spare_port_count);
	if (!fill_ends(columns.ports, spare_ports, spare_port_count))
		return false;
	/* As in "switch, port, host, port". */
	if (open_ports == 2 && spare_port_count == 2 && columns.nodes[0] > columns.nodes[1]) {
		columns.ports[0] = spare_ports[1];
		columns.ports[1] = spare_ports[0];
	}
	*ret_columns = columns;
	return true;
}
