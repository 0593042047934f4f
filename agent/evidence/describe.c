// SPDX-License-Identifier: GPL-2.0-or-later
/* What the node or a part is, and how it is connected. */
#include <stdarg.h>

#include "agent/evidence/section.h"
#include "agent/report/parts.h"
#include "agent/terminal/terminal.h"
#include "policy/findings/counters.h"
#include "policy/findings/optics.h"
#include "policy/roles/ports.h"
#include "probes/facts/link.h"

struct mention {
	const char *lead, *key;
};

void section_add(const struct section *section, const char *title, const char *format, ...)
{
	char text[2048];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (!*text)
		return;
	if (!json_object_get(section->lines, title))
		json_put(section->lines, title, json_array());
	json_push(json_object_get(section->lines, title), json_text(text));
}

/* "serial 7XK2Q04, BIOS 2.4.4", of those that are known. The list ends with an empty entry. */
static struct str mention(const json_t *part, const struct mention *mentions)
{
	struct str text = { "" };

	for (; mentions->key; mentions++)
		if (*json_get_text(part, mentions->key))
			str_join(&text, ", ", "%s%s", mentions->lead,
				 json_get_text(part, mentions->key));
	return text;
}

void section_describe_node(const struct section *section, const json_t *host)
{
	static const struct mention hardware[] = { { "serial ", "serial" },
						   { "chassis ", "chassis_serial" },
						   { "BIOS ", "bios_version" },
						   { 0 } };
	static const struct mention software[] = { { "kernel ", "kernel" },
						   { "NVIDIA driver ", "nvidia_version" },
						   { 0 } };
	const struct findings *findings = section->result->findings;
	const struct host *facts = &section->result->layout->node->host;
	struct str model = str_format("%s", facts->vendor.value);

	str_join(&model, " ", "%s", facts->product.value);
	section_add(section, "node", "%s%s%s", facts->name.value,
		    known(facts->name) && model.s[0] ? ", " : "", text_trim(model.s));
	section_add(section, "node", "%s", mention(host, hardware).s);
	section_add(section, "software", "%s", mention(host, software).s);
	section_add(section, "verdict", "%s: %s", verdict_names[findings->verdict],
		    findings->reason);
}

static void add_pcie_link(const struct section *section)
{
	const struct function *function = section->function, *port = function_parent(function);
	struct str text = terminal_link_text(function);

	if (!function_answers(function))
		text = str_format("It does not answer");
	else if (text.s[0] && function->max_width.value)
		str_join(&text, " ", "(the device can do %s)",
			 link_text(function->max_gen.value, function->max_width.value).s);
	if (port)
		str_join(&text, ", ", "below %s", device_name(section->result->layout, port).s);
	section_add(section, "pcie", "%s", text.s);
}

static void add_port(const struct section *section, const struct fabric_port *port)
{
	const struct nic *nic = &port->function->nic;
	struct number rate = port_rate(section->result->layout->node, port);
	struct str text = str_format(
		"%s", known(nic->link_type) ? link_type_names[nic->link_type.value] : "");

	if (port_active_count(port))
		str_join(&text, ", ", "up");
	else if (port_is_down(port))
		str_join(&text, ", ", "down");
	if (known(rate))
		str_join(&text, " ", "at %s", rate_text(rate.value).s);
	if (known(nic->down_reason))
		str_join(&text, ": ", "%s", nic->down_reason.value);
	section_add(section, "port", "%s", text.s);
}

/* A link that is down shows no switch, and a card that is dead no module. */
static void add_last_known(const struct section *section, const char *title, const json_t *now,
			   const struct mention *mentions)
{
	struct str text = mention(section->part, mentions);
	bool is_old = section->function && !text_equal(text.s, mention(now, mentions).s);

	section_add(section, title, "%s%s", text.s, is_old ? " (the last that was known)" : "");
}

static void add_light(const struct section *section, const char *verb,
		      const struct number_list *powers)
{
	struct str lanes = { "" };

	for_each_entry(power, powers->value, powers->count)
		str_join(&lanes, ", ", "%.1f", power_in_dbm(*power));
	if (lanes.s[0])
		section_add(section, "cable", "%s %s dBm", verb, lanes.s);
}

static void add_age(const struct section *section, const char *title, struct number age)
{
	if (known(age) && json_object_get(section->lines, title))
		section_add(section, title, "as read %s ago", span_text(age.value).s);
}

static void add_module_readings(const struct section *section, const struct nic *nic)
{
	if (absent(nic->module_kind))
		section_add(section, "cable", "The card sees no module now.");
	add_light(section, "its lanes receive", &nic->module_rx_power);
	add_light(section, "its lanes send", &nic->module_tx_power);
	if (known(nic->module_temperature))
		section_add(section, "cable", "it runs at %.1f C",
			    (double)nic->module_temperature.value / 1000);
	add_age(section, "cable", nic->module_age);
}

void section_describe_part(const struct section *section)
{
	static const struct mention software[] = { { "firmware ", "firmware" },
						   { "PSID ", "board" },
						   { "VBIOS ", "vbios" },
						   { "driver ", "driver" },
						   { 0 } };
	static const struct mention names[] = {
		{ "", "netdev" }, { "MAC ", "mac" }, { "GUID ", "guid" }, { "", "gpu_uuid" }, { 0 }
	};
	static const struct mention cable[] = { { "", "module_vendor" },
						{ "part ", "module_part" },
						{ "serial ", "module_serial" },
						{ 0 } };
	static const struct mention peer[] = {
		{ "", "switch_name" }, { "port ", "switch_port" }, { "ID ", "switch_id" }, { 0 }
	};
	const struct function *function = section->function;
	const struct fabric_port *port = layout_port(section->result->layout, function);
	AUTO_JSON json_t *now = function ? part_to_json(section->numbers, function) : NULL;

	section_add(section, "device", "%s", part_name(section->part).s);
	if (function && known(function->gpu_module))
		section_add(section, "device", "module %d on the baseboard",
			    (int)function->gpu_module.value);
	section_add(section, "part", "%s", part_identity(section->part).s);
	add_last_known(section, "part", now, software);
	add_last_known(section, "part", now, names);
	section_add_faults(section);
	if (function)
		add_pcie_link(section);
	if (port)
		add_port(section, port);
	add_last_known(section, "cable", now, cable);
	if (port)
		add_module_readings(section, &port->function->nic);
	add_last_known(section, "switch", now, peer);
	if (port)
		add_age(section, "switch", port->function->nic.neighbour_age);
}
