// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of rails. */
#include "agent/cli/console.h"
#include "agent/terminal/table.h"
#include "agent/terminal/terminal.h"
#include "policy/findings/check.h"
#include "policy/roles/rail_numbers.h"
#include "policy/settings/qos.h"

enum column {
	GPU,
	RAIL,
	NIC,
	RDMA,
	NETDEV,
	SLOT,
	DISTANCE,
	LINK,
	PORT,
	QOS,
	MARK,
	COLUMNS
};

static const struct table_column columns[COLUMNS] = {
	[GPU] = { .title = "GPU", .widest = 19 },	[RAIL] = { .title = "RAIL", .widest = 4 },
	[NIC] = { .title = "NIC", .widest = 13 },	[RDMA] = { .title = "RDMA", .widest = 14 },
	[NETDEV] = { .title = "NETDEV", .widest = 15 }, [SLOT] = { .title = "SLOT", .widest = 6 },
	[DISTANCE] = { .title = "DIST", .widest = 4 },	[LINK] = { .title = "LINK", .widest = 9 },
	[PORT] = { .title = "PORT", .widest = 14 },	[QOS] = { .title = "QOS", .widest = 9 },
	[MARK] = { .title = "", .widest = 4 },
};

struct row {
	struct str cells[COLUMNS];
};

static struct str link_cell(const struct function *nic)
{
	struct str text = terminal_link_text(nic);

	if (!function_answers(nic))
		return str_format("%s", is_false(nic->responds) ? "dead" : "no answer");
	return text.s[0] ? text : str_format("-");
}

static struct str port_cell(const struct layout *layout, const struct fabric_port *port)
{
	static const char *const types[] = { "", "IB", "Eth" };
	const struct nic *nic = &port->function->nic;
	struct str text = str_format("%s", types[nic->link_type.value]);
	struct number rate = port_rate(layout->node, port);

	if (known(rate))
		str_join(&text, " ", "%dG", (int)(rate.value / 1000));
	if (function_is_lent(layout->node, port->function) && !port_is_down(port))
		str_join(&text, " ", "lent");
	else if (port_active_count(port))
		str_join(&text, " ", "up");
	else if (nic->port_count && known(nic->ports[0].state))
		str_join(&text, " ", "%s",
			 nic->ports[0].state.value == STATE_INIT ? "init" : "down");
	else if (is_false(nic->carrier))
		str_join(&text, " ", "down");
	return text.s[0] ? text : str_format("-");
}

static struct str qos_cell(const struct nic *nic)
{
	struct value pfc = { .number = nic->pfc.value };

	if (!known(nic->pfc))
		return str_format("-");
	return pfc.number ? str_format("PFC %s", qos_priorities_text(&pfc).s)
			  : str_format("no PFC");
}

static struct str mark_cell(const struct findings *findings, const struct function *gpu,
			    const struct function *nic)
{
	enum status worst = STATUS_PASS;

	for_each_finding(finding, findings)
		if (function_leads_to(finding->subject, gpu) ||
		    function_leads_to(finding->subject, nic))
			worst = MAX(worst, finding->status);
	return table_mark(worst);
}

static struct row row_of(const struct run_result *result, const struct rail_numbers *numbers,
			 const struct pair *pair)
{
	const struct layout *layout = result->layout;
	const struct function *gpu = pair->gpu ? pair->gpu->function : NULL;
	const struct function *nic = pair->rail ? pair->rail->function : NULL;
	struct row row;

	for_each_row(cell, row.cells)
		*cell = str_format("-");
	row.cells[MARK] = mark_cell(result->findings, gpu, nic);
	if (gpu)
		row.cells[GPU] = str_format("%s %s", device_label(layout, gpu).s,
					    address_text(gpu->address).s);
	if (!nic)
		return row;
	row.cells[RAIL] = str_format("%d", rail_number(numbers, nic));
	row.cells[NIC] = address_text(nic->address);
	if (known(nic->nic.rdma))
		row.cells[RDMA] = str_format("%s", nic->nic.rdma.value);
	if (known(nic->nic.netdev))
		row.cells[NETDEV] = str_format("%s", nic->nic.netdev.value);
	if (function_slot(nic))
		row.cells[SLOT] = str_format("%s", function_slot(nic));
	if (gpu)
		row.cells[DISTANCE] = str_format("%s", distance_names[pair->distance]);
	row.cells[LINK] = link_cell(card_of(layout->node, nic));
	row.cells[PORT] = port_cell(layout, pair->rail);
	row.cells[QOS] = qos_cell(&nic->nic);
	return row;
}

/* The pairs, with a row for each GPU that has none. Returns how many. */
static size_t list_rows(const struct layout *layout, struct pair *rows)
{
	size_t count = 0;

	for_each_gpu(gpu, layout) {
		if (!gpu->rails)
			rows[count++] = (struct pair){ .gpu = gpu };
		for_each_pair(pair, layout)
			if (pair->gpu == gpu)
				rows[count++] = *pair;
	}
	for_each_pair(pair, layout)
		if (!pair->gpu)
			rows[count++] = *pair;
	return count;
}

static void print_other_ports(const struct layout *layout)
{
	char list[2048] = "";

	for_each_nic(port, layout) {
		if (port->role == ROLE_RAIL)
			continue;
		text_append(list, sizeof(list), "%s%s %s", *list ? ", " : "",
			    device_label(layout, port->function).s,
			    address_text(port->function->address).s);
		if (port->role != ROLE_OTHER)
			text_append(list, sizeof(list), " as %s", role_names[port->role]);
	}
	if (*list)
		console_wrap(0, 2, "Not rails: %s", list);
}

void terminal_print_rails(const struct run_result *result)
{
	const struct layout *layout = result->layout;
	AUTO_FREE struct pair *pairs =
		alloc_zeroed((layout->pair_count + layout->gpu_count + 1) * sizeof(*pairs));
	size_t count = list_rows(layout, pairs);
	AUTO_FREE struct row *rows = alloc_zeroed((count + 1) * sizeof(*rows));
	struct rail_numbers numbers = rail_numbers_of(layout);

	for (size_t i = 0; i < count; i++)
		rows[i] = row_of(result, &numbers, &pairs[i]);
	/* A GPU's address is missed less than the end of a name, and its faults give it. */
	if (!table_fits(columns, COLUMNS, (struct str *)rows, count))
		for_each_entry(row, rows, count)
			row->cells[GPU].s[strcspn(row->cells[GPU].s, " ")] = '\0';
	if (count || layout->port_count)
		putchar('\n');
	table_print(columns, COLUMNS, (struct str *)rows, count);
	print_other_ports(layout);
}
