// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/pci/vpd.h"

#include "probes/facts/models.h"
#include "probes/machine/reader.h"

#define VPD_LIMIT 4096
#define TAG_LARGE 0x80
#define TAG_READ_ONLY 0x90
#define HEADER_SIZE 3 /* of a large tag and of a keyword alike */

static void parse_keywords(const uint8_t *data, size_t size, struct function *function)
{
	for (size_t at = 0; at + HEADER_SIZE <= size; at += HEADER_SIZE + data[at + 2]) {
		int length = (int)MIN(data[at + 2], size - at - HEADER_SIZE);
		struct str value = str_format("%.*s", length, data + at + HEADER_SIZE);

		if (memcmp(data + at, "SN", 2) == 0)
			set_text(function->serial, text_trim(value.s));
		else if (memcmp(data + at, "PN", 2) == 0)
			set_text(function->part_number, text_trim(value.s));
		else if (memcmp(data + at, "EC", 2) == 0)
			set_text(function->revision, text_trim(value.s));
		else if (memcmp(data + at, "V3", 2) == 0)
			set_text(function->uuid, text_trim(value.s));
	}
}

void vpd_parse(const uint8_t *data, size_t size, struct function *function)
{
	size_t length;

	/* Sought anywhere: a damaged structure must not unprotect the chip. */
	function->nic.nvswitch_management =
		number_of(memmem(data, size, VPD_NVSWITCH_MARK, strlen(VPD_NVSWITCH_MARK)) != NULL);
	for (size_t at = 0; at + HEADER_SIZE <= size && data[at] & TAG_LARGE;
	     at += HEADER_SIZE + length) {
		length = MIN((size_t)(data[at + 1] | data[at + 2] << 8), size - at - HEADER_SIZE);
		if (data[at] == TAG_READ_ONLY)
			parse_keywords(data + at + HEADER_SIZE, length, function);
	}
}

static void read_vpd(const struct reading *reading)
{
	struct function *function = reading->function;
	uint8_t data[VPD_LIMIT];
	ssize_t size = dir_read_bytes(reading->device, "vpd", data, sizeof(data));

	if (size > 0)
		vpd_parse(data, size, function);
	else
		set_failed(function->nic.nvswitch_management, size ? (int)size : -ENODATA,
			   absent_if_live(reading->device));
}

static bool has_vpd(const struct reading *reading)
{
	const struct function *function = reading->function;

	return function->vendor.value == VENDOR_MELLANOX && function->kind.value != KIND_BRIDGE &&
	       function_answers(function);
}

const struct reader vpd_reader = {
	.name = "vpd",
	.what = "its vital product data",
	.facts = &vpd_block,
	.more_facts = &vpd_mark_block,
	.pass = PASS_INVENTORY,
	.subject = EACH_FUNCTION,
	.flags = ASKS_FIRMWARE,
	.applies = has_vpd,
	.read = read_vpd,
};
