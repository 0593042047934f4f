// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/import/lspci_lines.h"

#include <ctype.h>

#include "probes/facts/link.h"
#include "probes/facts/models.h"
#include "probes/pci/vpd.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

struct named_id {
	const char *name;
	uint16_t id;
};

/* The reader's pci.ids may differ from the writer's, so the few names that matter are here. */
static const struct named_id classes[] = {
	{ .name = "Ethernet controller", .id = 0x0200 },
	{ .name = "Infiniband controller", .id = 0x0207 },
	{ .name = "Fabric controller", .id = 0x0208 },
	{ .name = "Network controller", .id = 0x0280 },
	{ .name = "VGA compatible controller", .id = 0x0300 },
	{ .name = "3D controller", .id = 0x0302 },
	{ .name = "Display controller", .id = 0x0380 },
	{ .name = "Host bridge", .id = 0x0600 },
	{ .name = "PCI bridge", .id = 0x0604 },
	{ .name = "Bridge", .id = 0x0680 },
	{ .name = "DMA controller", .id = 0x0801 },
	{ .name = "Co-processor", .id = 0x0b40 },
	{ .name = "InfiniBand", .id = 0x0c06 },
	{ .name = "Processing accelerators", .id = 0x1200 },
};

static const struct named_id vendors[] = {
	{ .name = "NVIDIA", .id = VENDOR_NVIDIA },
	{ .name = "Mellanox", .id = VENDOR_MELLANOX },
	{ .name = "Advanced Micro Devices, Inc. [AMD/ATI]", .id = VENDOR_AMD },
	{ .name = "Advanced Micro Devices", .id = VENDOR_AMD_CPU },
	{ .name = "AMD Pensando", .id = VENDOR_PENSANDO },
	{ .name = "Pensando", .id = VENDOR_PENSANDO },
	{ .name = "Alibaba", .id = VENDOR_ALIBABA },
	{ .name = "Chengdu Haiguang", .id = VENDOR_HYGON },
	{ .name = "Habana", .id = VENDOR_HABANA },
	{ .name = "QLogic", .id = VENDOR_QLOGIC },
	{ .name = "Broadcom Inc", .id = VENDOR_BROADCOM_NIC },
	{ .name = "Broadcom / LSI", .id = 0x1000 },
	{ .name = "Amazon", .id = VENDOR_AMAZON },
	{ .name = "Cray", .id = VENDOR_CRAY },
	{ .name = "Intel", .id = VENDOR_INTEL },
	{ .name = "PLX", .id = 0x10b5 },
	{ .name = "Red Hat", .id = 0x1b36 },
	{ .name = "VMware", .id = 0x15ad },
	{ .name = "Microsoft", .id = 0x1414 },
	{ .name = "Google", .id = 0x1ae0 },
	{ .name = "Texas Instruments", .id = 0x104c },
};

static struct number hex4(const char *text)
{
	if (!text || strspn(text, HEX_DIGITS) != 4)
		return (struct number){ 0 };
	return number_of(strtol(text, NULL, 16));
}

/* Finds "10de:2330", bare or in brackets. */
static const char *find_id_pair(const char *text)
{
	for (const char *colon = text; (colon = strchr(colon, ':')); colon++)
		if (colon - text >= 4 && known(hex4(colon - 4)) && known(hex4(colon + 1)))
			return colon - 4;
	return NULL;
}

static struct number id_by_name(const char *text, const struct named_id *table, size_t count)
{
	for_each_entry(row, table, count)
		if (text_after(text, row->name))
			return number_of(row->id);
	return (struct number){ 0 };
}

static struct number parse_class(const char *text, const char *end)
{
	struct number class = end - text == 4 ? hex4(text) : hex4(text_after(text, "Class "));

	if (!known(class) && end - text > 6 && end[-1] == ']')
		class = hex4(end - 5);
	return known(class) ? class : id_by_name(text, classes, ARRAY_SIZE(classes));
}

static void parse_ids(const char *text, struct function *function)
{
	const char *pair = find_id_pair(text);
	const struct model *model;

	if (pair) {
		function->vendor = hex4(pair);
		function->device = hex4(pair + strlen("10de:"));
		return;
	}
	/* Vendor 0 is "some other maker"; unseen would mean that the source has no IDs. */
	function->vendor = number_of(id_by_name(text, vendors, ARRAY_SIZE(vendors)).value);
	function->device = hex4(text_behind(text, "Device "));
	model = model_by_lspci_name(function->vendor.value, text);
	if (model)
		function->device = number_of(model->device);
	else if (strstr(text, "XIO3130"))
		function->device = number_of(DEVICE_QEMU_SWITCH);
	else if (!known(function->device) && function->class.value != CLASS_PCI_BRIDGE)
		set_text(function->model, text);
}

void lspci_parse_heading(const char *text, struct function *function)
{
	const char *colon = strstr(text, ": ");

	if (!colon)
		return;
	function->class = parse_class(text, colon);
	parse_ids(colon + 2, function);
	if (strstr(text, "(rev ff)"))
		function->responds = number_of(false);
}

static struct number number_behind(const char *line, const char *marker, int base)
{
	const char *digits = text_behind(line, marker);
	long long value =
		digits && isxdigit((unsigned char)*digits) ? strtoll(digits, NULL, base) : -1;

	return value >= 0 && value <= NUMBER_MAX ? number_of(value) : (struct number){ 0 };
}

static struct number gen_behind(const char *line, const char *marker)
{
	const char *speed = text_behind(line, marker);
	int64_t gen = speed ? link_gen_from_speed(speed) : 0;

	return gen ? number_of(gen) : (struct number){ 0 };
}

static void parse_link(const char *line, struct function *function)
{
	if (text_after(line, "LnkCap:")) {
		function->max_gen = gen_behind(line, "Speed ");
		function->max_width = number_behind(line, "Width x", 10);
		/* At this verbosity the ACS lines follow, if there is such a capability. */
		if (unseen(function->acs))
			set_absent(function->acs);
	} else if (text_after(line, "LnkSta:")) {
		function->gen = gen_behind(line, "Speed ");
		function->width = number_behind(line, "Width x", 10);
		if (function->width.value == DEAD_LINK_WIDTH)
			function->responds = number_of(false);
	} else if (text_after(line, "LnkCtl2:")) {
		function->target_gen = gen_behind(line, "Link Speed: ");
		function->speed_pinned = number_of(strstr(line, "SpeedDis+") != NULL);
	}
}

static enum port_type port_type_of(const char *line)
{
	if (strstr(line, "Root Port"))
		return PORT_ROOT;
	if (strstr(line, "Upstream Port"))
		return PORT_UPSTREAM;
	return strstr(line, "Downstream Port") ? PORT_DOWNSTREAM : PORT_OTHER_TYPE;
}

static void parse_capability(const char *line, struct function *function)
{
	if (strstr(line, "<access denied>")) {
		set_unreadable(function->acs, EACCES);
		set_unreadable(function->width, EACCES);
	} else if (strstr(line, "] Express")) {
		function->port_type = number_of(port_type_of(line));
	}
}

static struct number acs_word(const char *line)
{
	static const char *const bits[] = { "SrcValid+",   "TransBlk+",	   "ReqRedir+",
					    "CmpltRedir+", "UpstreamFwd+", "EgressCtrl+",
					    "DirectTrans+" };
	int64_t word = 0;

	for_each_row(bit, bits)
		if (strstr(line, *bit))
			word |= 1 << (bit - bits);
	return number_of(word);
}

static void parse_bar(const char *line, struct function *function)
{
	const char *size = text_behind(line, "[size=");
	int64_t count = number_behind(line, "[size=", 10).value;

	if (!size)
		return;
	size += strspn(size, "0123456789");
	if (*size == 'T')
		count <<= 20;
	else if (*size == 'G')
		count <<= 10;
	else if (*size != 'M')
		count = 0;
	function->largest_bar = number_of(MIN(MAX(function->largest_bar.value, count), NUMBER_MAX));
}

static void parse_product_data(const char *line, struct function *function)
{
	const char *value;

	if (text_after(line, "Read-only fields:") && !known(function->nic.nvswitch_management))
		function->nic.nvswitch_management = number_of(false);
	if (strstr(line, VPD_NVSWITCH_MARK))
		function->nic.nvswitch_management = number_of(true);
	if ((value = text_after(line, "[SN] Serial number: ")))
		set_text(function->serial, value);
	if ((value = text_after(line, "[PN] Part number: ")))
		set_text(function->part_number, value);
	if ((value = text_after(line, "[EC] Engineering changes: ")))
		set_text(function->revision, value);
	if ((value = text_after(line, "[V3] Vendor specific: ")))
		set_text(function->uuid, value);
}

/* The port's own number for its slot, where "Physical Slot" has given no name. */
static void parse_slot_number(const char *line, struct function *function)
{
	int number = (int)number_behind(line, "#", 10).value;

	if (number && !known(function->slot))
		set_text(function->slot, str_format("%d", number).s);
}

static struct number parse_subsystem(const char *text)
{
	const char *pair = find_id_pair(text);

	return hex4(pair ? pair + strlen("10de:") : text_behind(text, "Device "));
}

void lspci_parse_detail(const char *line, struct function *function)
{
	const char *value;

	if (text_after(line, "Lnk")) {
		parse_link(line, function);
	} else if (text_after(line, "Capabilities:")) {
		parse_capability(line, function);
	} else if (text_after(line, "ACSCtl:")) {
		function->acs = acs_word(line);
	} else if (text_after(line, "ACSCap:")) {
		function->acs_offered = acs_word(line);
	} else if (text_after(line, "ATSCtl:")) {
		function->ats = number_of(strstr(line, "Enable+") != NULL);
	} else if (text_after(line, "Bus: primary=")) {
		function->secondary_bus = number_behind(line, "secondary=", 16);
	} else if (text_after(line, "NUMA node:")) {
		function->numa = number_behind(line, "NUMA node: ", 10);
	} else if (text_after(line, "IOMMU group:")) {
		function->iommu_group = number_behind(line, "IOMMU group: ", 10);
	} else if (text_after(line, "Flags:") && strstr(line, "NUMA node ")) {
		function->numa = number_behind(line, "NUMA node ", 10);
	} else if ((value = text_after(line, "Physical Slot: "))) {
		set_text(function->slot, value);
	} else if (text_after(line, "Slot #")) {
		parse_slot_number(line, function);
	} else if ((value = text_after(line, "Kernel driver in use: "))) {
		set_text(function->driver, value);
	} else if ((value = text_after(line, "Subsystem: "))) {
		function->subsystem = parse_subsystem(value);
	} else if (text_after(line, "RlxdOrd")) {
		function->relaxed_ordering = number_of(text_after(line, "RlxdOrd+") != NULL);
	} else if (text_after(line, "MaxPayload ")) {
		function->payload = number_behind(line, "MaxPayload ", 10);
		function->read_request = number_behind(line, "MaxReadReq ", 10);
	} else if (strstr(line, "Memory at ")) {
		parse_bar(line, function);
	} else if (text_after(line, "!!! Unknown header type 7f")) {
		function->responds = number_of(false);
	} else {
		parse_product_data(line, function);
	}
}
