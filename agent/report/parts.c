// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/report/parts.h"

#include "probes/facts/block.h"

bool function_is_part(const struct function *function)
{
	enum kind kind = function->kind.value;

	return kind == KIND_GPU || kind == KIND_NIC || kind == KIND_NVSWITCH;
}

static json_t *add_recorded(json_t *part, const struct block *const *blocks, const void *owner)
{
	for_each_fact(row, blocks) {
		const struct text *fact = (const struct text *)fact_at(owner, row);

		if (row->recorded && row->type == TYPE_text && known(*fact) && fact->value[0])
			json_put(part, row->name, json_text(fact->value));
	}
	return part;
}

json_t *part_to_json(const struct rail_numbers *numbers, const struct function *function)
{
	json_t *part = must(json_pack("{ssss}", "address", address_text(function->address).s,
				      "kind", kind_names[function->kind.value]));
	int rail = rail_number(numbers, function);

	if (function->kind.value == KIND_GPU)
		json_put(part, "name", json_text(device_label(numbers->layout, function).s));
	if (rail != UNSET)
		json_put(part, "rail", json_integer(rail));
	if (function_slot(function))
		json_put(part, "slot", json_text(function_slot(function)));
	if (known(function->vendor) && known(function->device))
		json_put(part, "pci_id",
			 json_text(str_format("%04x:%04x", (int)function->vendor.value,
					      (int)function->device.value)
					   .s));
	add_recorded(part, function_blocks, function);
	return add_recorded(part, nic_blocks, &function->nic);
}

json_t *host_part_to_json(const struct host *host)
{
	return add_recorded(must(json_object()), host_blocks, host);
}

static const char *first_text(const json_t *part, const char *key, const char *otherwise)
{
	return json_get_text(part, *json_get_text(part, key) ? key : otherwise);
}

const char *part_serial(const json_t *part)
{
	return first_text(part, "gpu_serial", "serial");
}

const char *part_firmware(const json_t *part)
{
	return first_text(part, "vbios", "firmware");
}

pci_address part_address(const json_t *part)
{
	pci_address address;

	return address_parse(json_get_text(part, "address"), &address) ? address : UNSET;
}

struct str part_name(const json_t *part)
{
	const char *label = first_text(part, "name", "rdma"), *slot = json_get_text(part, "slot");
	const json_t *rail = json_object_get(part, "rail");
	struct str place = str_format("%s", rail ? label : "");

	str_join(&place, ", ", "%s", json_get_text(part, "address"));
	if (*slot)
		str_join(&place, ", ", "slot %s", slot);
	if (rail)
		return str_format("rail %d (%s)", (int)json_integer_value(rail), place.s);
	return str_format("%s (%s)", *label ? label : first_text(part, "model", "kind"), place.s);
}

struct str part_identity(const json_t *part)
{
	struct str text = str_format("%s", first_text(part, "model", "pci_id"));

	if (*json_get_text(part, "part_number"))
		str_join(&text, ", ", "part %s", json_get_text(part, "part_number"));
	if (*json_get_text(part, "revision"))
		str_join(&text, ", ", "revision %s", json_get_text(part, "revision"));
	if (*part_serial(part))
		str_join(&text, ", ", "serial %s", part_serial(part));
	return text;
}

bool part_is_called(const json_t *part, const char *name)
{
	static const char *const keys[] = { "name", "rdma", "netdev" };
	pci_address address;

	if (address_parse(name, &address))
		return address == part_address(part);
	for_each_row(key, keys)
		if (*name && strcasecmp(name, json_get_text(part, *key)) == 0)
			return true;
	return false;
}

int rail_name_parse(const char *name)
{
	int64_t number;

	if (strncasecmp(name, "rail", strlen("rail")) != 0)
		return UNSET;
	name += strlen("rail");
	name += strspn(name, " -_");
	if (text_to_integer(name, 10, &number) < 0 || number < 0 || number > MAX_NICS)
		return UNSET;
	return (int)number;
}
