// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts that can be replaced, for a spreadsheet: a row for each GPU, card and cable module. */
#include "agent/export/export.h"
#include "agent/report/parts.h"
#include "agent/report/spreadsheet.h"
#include "policy/roles/halves.h"

static const char *const columns[] = {
	"host", "kind",	  "name",     "slot",	  "address", "model",
	"part", "serial", "firmware", "revision", "mac",     "guid"
};

/* The first value that a column is offered stays. */
static void fill(json_t *row, const char *column, const char *text)
{
	if (*text && json_is_null(json_object_get(row, column)))
		json_put(row, column, json_text(text));
}

static json_t *add_row(json_t *document, const char *kind, const json_t *part)
{
	json_t *row = must(json_object());

	for_each_row(column, columns)
		json_put(row, *column, json_null());
	fill(row, "host", json_get_text(document, "host"));
	fill(row, "kind", kind);
	fill(row, "name", json_get_text(part, "name"));
	fill(row, "name", json_get_text(part, "rdma"));
	fill(row, "name", json_get_text(part, "netdev"));
	fill(row, "slot", json_get_text(part, "slot"));
	fill(row, "address", json_get_text(part, "address"));
	json_push(json_object_get(document, "parts"), row);
	return row;
}

static void describe_card(json_t *row, const json_t *part)
{
	fill(row, "model", json_get_text(part, "model"));
	fill(row, "model", json_get_text(part, "pci_id"));
	fill(row, "part", json_get_text(part, "part_number"));
	fill(row, "serial", part_serial(part));
	fill(row, "firmware", part_firmware(part));
	fill(row, "revision", json_get_text(part, "revision"));
	fill(row, "mac", json_get_text(part, "mac"));
	fill(row, "guid", json_get_text(part, "guid"));
}

/* Several functions may share one port. */
static void add_module(json_t *document, json_t *modules_of_card, const json_t *part)
{
	const char *serial = json_get_text(part, "module_serial");
	json_t *row;

	if ((!*serial && !*json_get_text(part, "module_part")) ||
	    (*serial && json_object_get(modules_of_card, serial)))
		return;
	json_put(modules_of_card, serial, json_true());
	row = add_row(document, "cable", part);
	fill(row, "model", json_get_text(part, "module_vendor"));
	fill(row, "part", json_get_text(part, "module_part"));
	fill(row, "serial", serial);
}

/* Without a serial number, nothing says that two devices are the halves of one card. */
static pci_address card_address(const struct node *node, const struct function *function)
{
	pci_address whole = whole_card(node, function->address);
	const struct function *first = node_find(node, whole);

	if (first && known(first->serial) &&
	    text_equal(first->serial.value, function->serial.value))
		return whole;
	return address_card(function->address);
}

static void add_card(json_t *document, const struct rail_numbers *numbers, const pci_address *cards,
		     size_t first)
{
	const struct node *node = numbers->layout->node;
	AUTO_JSON json_t *modules = must(json_object());
	json_t *row = NULL;

	for (size_t i = first; i < node->count; i++) {
		AUTO_JSON json_t *part = NULL;

		if (cards[i] != cards[first])
			continue;
		part = part_to_json(numbers, &node->functions[i]);
		if (!row)
			row = add_row(document, json_get_text(part, "kind"), part);
		describe_card(row, part);
		add_module(document, modules, part);
	}
}

static bool is_first(const pci_address *cards, size_t place)
{
	for (size_t i = 0; i < place; i++)
		if (cards[i] == cards[place])
			return false;
	return true;
}

int inventory_build(const struct run_result *result, json_t *document, struct error *err)
{
	const struct node *node = result->layout->node;
	struct rail_numbers numbers = rail_numbers_of(result->layout);
	AUTO_FREE pci_address *cards = alloc_zeroed((node->count + 1) * sizeof(*cards));

	json_put(document, "parts", json_array());
	for_each_function(function, node)
		cards[function - node->functions] =
			function_is_part(function) ? card_address(node, function) : UNSET;
	for (size_t i = 0; i < node->count; i++)
		if (cards[i] != UNSET && is_first(cards, i))
			add_card(document, &numbers, cards, i);
	if (is_false(node->host.privileged))
		export_note(document, "only root can read the part and serial numbers");
	return 0;
}

void inventory_write(const json_t *document, FILE *out)
{
	const json_t *rows = json_object_get(document, "parts");
	const char *cells[ARRAY_SIZE(columns)];

	spreadsheet_write_row(out, columns, ARRAY_SIZE(columns));
	for_each_element(row, rows) {
		for_each_row(column, columns)
			cells[column - columns] = json_get_text(row, *column);
		spreadsheet_write_row(out, cells, ARRAY_SIZE(cells));
	}
}
