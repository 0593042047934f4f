// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/evidence/ticket.h"

#include <ctype.h>

#include "agent/cli/console.h"
#include "agent/evidence/section.h"
#include "agent/history/event.h"
#include "agent/history/inventory.h"
#include "agent/report/parts.h"

#define TITLE_WIDTH 10

static bool names_rail(const json_t *part, const char *name)
{
	const json_t *rail = json_object_get(part, "rail");

	return rail && json_integer_value(rail) == rail_name_parse(name);
}

/* Names shift when a device goes, so one may stand both for that and for a device that is here. */
static bool is_called(const json_t *part, const char *name)
{
	if (strcasecmp(name, part_serial(part)) == 0)
		return true;
	if (part_is_replaced(part))
		return false;
	return part_is_called(part, name) || names_rail(part, name) ||
	       strcasecmp(name, json_get_text(part, "module_serial")) == 0;
}

static const struct function *function_of(const struct section *node, const json_t *part)
{
	return part_is_gone(part) ? NULL
				  : node_find(node->result->layout->node, part_address(part));
}

/* A fault of a bridge is no reason to list each device below it: it is told with the node's. */
static bool is_blamed(const struct finding *finding, const struct function *function)
{
	return finding->subject == function && function && function_is_part(function) &&
	       fault_is_on(finding, function);
}

static bool needs_a_ticket(const struct section *node, const json_t *part)
{
	const struct function *function = function_of(node, part);

	for_each_finding(finding, node->result->findings)
		if (result_is_fault(node->result, finding) && is_blamed(finding, function))
			return true;
	return part_is_gone(part) && !part_is_replaced(part);
}

static json_t *device_section(const struct section *node, json_t *part)
{
	struct section section = *node;

	section.part = part;
	section.function = function_of(node, part);
	section.lines = must(json_object());
	section_describe_part(&section);
	section_add_errors(&section);
	section_add_history(&section);
	return json_pack("{sOso}", "facts", part, "lines", section.lines);
}

static void add_other_faults(const struct section *node)
{
	for (enum status status = STATUS_FAIL; status >= STATUS_WARN; status--)
		for_each_finding(finding, node->result->findings)
			if (finding->status == status && result_is_fault(node->result, finding) &&
			    !is_blamed(finding, finding->subject))
				section_add_fault(node, finding);
}

static void list_parts(const struct section *node, const json_t *parts)
{
	section_add(node, "parts", "No GPU or card has a fault of its own. These are in the node:");
	for_each_element(part, parts)
		if (!part_is_gone(part))
			section_add(node, "parts", "%s: %s", part_name(part).s,
				    part_identity(part).s);
}

int ticket_build(const struct run_result *result, const struct history *history, const char *device,
		 json_t **ret_ticket, struct error *err)
{
	struct rail_numbers numbers = rail_numbers_of(result->layout);
	AUTO_JSON json_t *lines = must(json_object()), *devices = must(json_array());
	struct section node = {
		.result = result, .numbers = &numbers, .events = history->events, .lines = lines
	};
	json_t *host = json_object_get(history->state, "host");
	json_t *parts = json_object_get(history->state, "parts");

	for_each_element(part, parts)
		if (device ? *device && is_called(part, device) : needs_a_ticket(&node, part))
			json_push(devices, device_section(&node, part));
	if (device && !json_array_size(devices))
		return error_set(
			err, -ENODEV,
			"no GPU or card \"%.64s\" is here or on record; give a PCI address, "
			"a serial number, or a name from `railhead check`",
			device);
	section_describe_node(&node, host);
	if (!device)
		add_other_faults(&node);
	if (!json_array_size(devices))
		list_parts(&node, parts);
	section_add(&node, "written", "%s by railhead " VERSION "; all times are UTC",
		    time_text_short(timestamp_now().s).s);
	if (result->layout->node->reported_at)
		section_add(&node, "written", "from a report of %s",
			    time_text_short(timestamp_text(result->layout->node->reported_at).s).s);
	*ret_ticket =
		must(json_pack("{ss s{sO?sO} sO}", "host", result->layout->node->host.name.value,
			       "node", "facts", host, "lines", lines, "devices", devices));
	return 0;
}

static void print_section(const json_t *section)
{
	const json_t *sentences;
	const char *key;

	json_object_foreach(json_object_get(section, "lines"), key, sentences) {
		struct str title = str_format("%s", text_equal(key, "pcie") ? "PCIe" : key);

		title.s[0] = (char)toupper(title.s[0]);
		for_each_element(sentence, sentences) {
			console_print(COLOUR_BOLD, TITLE_WIDTH, title.s);
			console_wrap(TITLE_WIDTH, TITLE_WIDTH + 2, "%s",
				     json_string_value(sentence));
			title.s[0] = '\0';
		}
	}
}

void ticket_print(const json_t *ticket)
{
	print_section(json_object_get(ticket, "node"));
	for_each_element(device, json_object_get(ticket, "devices")) {
		putchar('\n');
		print_section(device);
	}
}
