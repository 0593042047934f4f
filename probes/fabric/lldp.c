// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/fabric/lldp.h"

#include "probes/base/file.h"
#include "probes/base/json.h"
#include "probes/base/program.h"
#include "probes/machine/reader.h"

#define LLDP_MS 2000 /* lldpd answers from memory */

/* IEEE 802.1Qaz: a byte of flags, and a byte with a bit for each priority. */
#define PFC_OUI "00,80,C2"
#define PFC_SUBTYPE "11"

/* In json0 every member is a list. */
static const json_t *first(const json_t *object, const char *key)
{
	return json_array_get(json_object_get(object, key), 0);
}

static const char *value_of(const json_t *object, const char *key)
{
	return json_get_text(first(object, key), "value");
}

/* A card's own LLDP agent, and a host at the cable's other end, are neighbours too. */
static bool is_switch(const json_t *chassis)
{
	const json_t *capabilities = json_object_get(chassis, "capability");

	for_each_element(capability, capabilities) {
		const char *type = json_get_text(capability, "type");

		if (json_is_true(json_object_get(capability, "enabled")) &&
		    (text_equal(type, "Bridge") || text_equal(type, "Router")))
			return true;
	}
	/* Capabilities are optional, and a card's agent has no name. */
	return !json_array_size(capabilities) && *value_of(chassis, "name");
}

static const char *port_name(const json_t *port)
{
	bool by_mac = text_equal(json_get_text(first(port, "id"), "type"), "mac");

	return value_of(port, by_mac && *value_of(port, "descr") ? "descr" : "id");
}

/* lldpd does not decode DCBX. It shows the bytes, as in "08,08". */
static struct number pfc_of(const json_t *neighbour)
{
	const json_t *tlvs = json_object_get(first(neighbour, "unknown-tlvs"), "unknown-tlv");

	for_each_element(tlv, tlvs) {
		const char *second_byte = text_behind(json_get_text(tlv, "value"), ",");
		int64_t mask;

		if (strcasecmp(json_get_text(tlv, "oui"), PFC_OUI) == 0 &&
		    text_equal(json_get_text(tlv, "subtype"), PFC_SUBTYPE) && second_byte &&
		    text_to_integer(second_byte, 16, &mask) == 0 && mask >= 0 && mask <= UINT8_MAX)
			return number_of(mask);
	}
	return (struct number){ 0 };
}

static struct number frame_size_of(const json_t *port)
{
	int64_t size;

	if (text_to_integer(value_of(port, "mfs"), 10, &size) < 0 || size <= 0 || size > UINT16_MAX)
		return (struct number){ 0 };
	return number_of(size);
}

void lldp_parse(const char *output, struct nic *nic)
{
	const char *start = strchr(output, '{');
	AUTO_JSON json_t *answer = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
	const json_t *neighbours = json_object_get(first(answer, "lldp"), "interface");

	for_each_element(neighbour, neighbours) {
		const json_t *chassis = first(neighbour, "chassis"),
			     *port = first(neighbour, "port");

		if (!is_switch(chassis) || !*value_of(chassis, "id"))
			continue;
		set_text(nic->switch_id, value_of(chassis, "id"));
		if (*value_of(chassis, "name"))
			set_text(nic->switch_name, value_of(chassis, "name"));
		if (*port_name(port))
			set_text(nic->switch_port, port_name(port));
		nic->switch_pfc = pfc_of(neighbour);
		nic->switch_frame_size = frame_size_of(port);
		return;
	}
}

static void read_lldp(const struct reading *reading)
{
	int64_t timeout_ms = MIN(reading->machine->tool_timeout_ms, LLDP_MS);
	struct nic *nic = &reading->function->nic;
	struct program_result result;
	struct error ignored;
	struct path path;

	/* What an earlier survey of this run heard may no longer be announced. */
	block_reset(nic, &neighbour_block, (struct fact){ 0 });
	if (!program_find("lldpctl", path.s, sizeof(path.s)))
		return;
	if (program_run((const char *[]){ path.s, "-f", "json0", "--", nic->netdev_key.s, NULL },
			timeout_ms, &result, &ignored) == 0 &&
	    result.exit_status == 0)
		lldp_parse(result.output, nic);
}

const struct reader lldp_reader = {
	.name = "lldp",
	.what = "the Ethernet rails' switches",
	.facts = &neighbour_block,
	.pass = PASS_NEIGHBOURS,
	.subject = EACH_RAIL,
	.needs = WANT_NEIGHBOURS,
	.flags = LIVE_ONLY | OPTIONAL,
	.applies = has_ethernet_netdev,
	.read = read_lldp,
};
