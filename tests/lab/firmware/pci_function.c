// SPDX-License-Identifier: GPL-2.0-or-later
/* Every function is Gen5 x16. Only a card has a BAR, MSI-X and the vendor's gateway. */
#include "card.h"

/* Where the capabilities lie. */
#define EXPRESS 0x40
#define VPD 0x80
#define MSIX 0x9c
#define GATEWAY 0xc0
#define EXTENDED 0x100

#define GEN5_X16 (5 | 16 << 4)

static void put16(u8 *space, int where, u16 value)
{
	put_unaligned_le16(value, space + where);
}

static void put32(u8 *space, int where, u32 value)
{
	put_unaligned_le32(value, space + where);
}

static void add_express(struct function *f)
{
	u8 *express = f->config + EXPRESS;

	put16(f->config, PCI_STATUS, PCI_STATUS_CAP_LIST);
	f->config[PCI_CAPABILITY_LIST] = EXPRESS;
	express[PCI_CAP_LIST_ID] = PCI_CAP_ID_EXP;
	put16(express, PCI_EXP_FLAGS, 2 | f->type << 4 | (f->slot_number ? PCI_EXP_FLAGS_SLOT : 0));
	put32(express, PCI_EXP_DEVCAP, PCI_EXP_DEVCAP_RBER | PCI_EXP_DEVCAP_EXT_TAG | 2);
	put16(express, PCI_EXP_DEVCTL,
	      PCI_EXP_DEVCTL_READRQ_512B | PCI_EXP_DEVCTL_EXT_TAG | PCI_EXP_DEVCTL_PAYLOAD_256B |
		      PCI_EXP_DEVCTL_RELAX_EN);
	put32(express, PCI_EXP_LNKCAP, GEN5_X16);
	put16(express, PCI_EXP_LNKSTA, GEN5_X16);
	put32(express, PCI_EXP_SLTCAP, f->slot_number << 19);
	put32(express, PCI_EXP_LNKCAP2, 0x3e);
	put16(express, PCI_EXP_LNKCTL2, PCI_EXP_LNKCTL2_TLS_32_0GT);
	put16(f->writable, EXPRESS + PCI_EXP_DEVCTL, 0x7fff);
}

static void make_bridge(struct function *f, u8 secondary, u8 subordinate)
{
	put16(f->config, PCI_CLASS_DEVICE, PCI_CLASS_BRIDGE_PCI);
	f->config[PCI_HEADER_TYPE] = PCI_HEADER_TYPE_BRIDGE;
	f->config[PCI_PRIMARY_BUS] = f->bus;
	f->config[PCI_SECONDARY_BUS] = secondary;
	f->config[PCI_SUBORDINATE_BUS] = subordinate;
	/* A zeroed window counts as open, and pcieport then cannot enable the bridge. */
	f->config[PCI_IO_BASE] = 0xf0;
	put16(f->config, PCI_PREF_MEMORY_BASE, 0xfff0);
	put16(f->config, PCI_MEMORY_BASE, bus_window(secondary) >> 16);
	put16(f->config, PCI_MEMORY_LIMIT, (bus_window(subordinate + 1) - SZ_1M) >> 16);
	if (f->type == PCI_EXP_TYPE_UPSTREAM)
		return;
	put32(f->config, EXTENDED, PCI_EXT_CAP_ID_ACS | 1 << 16);
	put16(f->config, EXTENDED + PCI_ACS_CAP, 0x5f);
	put16(f->writable, EXTENDED + PCI_ACS_CTRL, 0x5f);
}

static u8 *add_keyword(u8 *at, const char *keyword, const char *text)
{
	return at + sprintf(at, "%s%c%s", keyword, (int)strlen(text), text);
}

static void add_vpd(struct function *f, const char *serial, const char *vendor_text)
{
	static const char name[] = "Lab adapter";
	u8 *fields = f->vpd + 3 + strlen(name) + 3, *at = fields, sum = 0;
	int i;

	f->config[EXPRESS + PCI_CAP_LIST_NEXT] = VPD;
	f->config[VPD] = PCI_CAP_ID_VPD;
	put16(f->writable, VPD + PCI_VPD_ADDR, 0xffff);

	f->vpd[0] = PCI_VPD_LRDT_ID_STRING;
	put16(f->vpd, 1, strlen(name));
	memcpy(f->vpd + 3, name, strlen(name));
	at = add_keyword(at, "SN", serial);
	at = add_keyword(at, "VA", vendor_text);
	at = add_keyword(at, "RV", "?") - 1;
	fields[-3] = PCI_VPD_LRDT_RO_DATA;
	put16(fields - 2, 0, at + 1 - fields);
	for (i = 0; f->vpd + i < at; i++)
		sum += f->vpd[i];
	at[0] = -sum;
	at[1] = 0x78; /* the end tag */
}

static bool add_card(struct function *f, u16 class)
{
	put32(f->config, PCI_BASE_ADDRESS_0, function_bar(f));
	put32(f->writable, PCI_BASE_ADDRESS_0, -BAR_SIZE);

	f->config[VPD + PCI_CAP_LIST_NEXT] = MSIX;
	f->config[MSIX] = PCI_CAP_ID_MSIX;
	put16(f->config, MSIX + PCI_MSIX_FLAGS, MSIX_VECTORS - 1);
	put16(f->writable, MSIX + PCI_MSIX_FLAGS, PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL);
	put32(f->config, MSIX + PCI_MSIX_TABLE, MSIX_TABLE);
	put32(f->config, MSIX + PCI_MSIX_PBA, MSIX_TABLE + SZ_4K);

	f->config[MSIX + PCI_CAP_LIST_NEXT] = GATEWAY;
	f->config[GATEWAY] = PCI_CAP_ID_VNDR;
	f->config[GATEWAY + PCI_CAP_FLAGS] = GATEWAY_SIZE;

	f->card = card_create(f, class == PCI_CLASS_NETWORK_ETHERNET ? LINK_ETHERNET
								     : LINK_INFINIBAND);
	return f->card;
}

static bool parse_endpoint(struct function *f, const char *words)
{
	char serial[32], vendor_text[64];
	u16 class;

	if (sscanf(words, "%hx %31s %63s", &class, serial, vendor_text) != 3)
		return false;
	put16(f->config, PCI_CLASS_DEVICE, class);
	f->config[PCI_HEADER_TYPE] = 0x80; /* there may be more functions */
	memcpy(f->config + PCI_SUBSYSTEM_VENDOR_ID, f->config + PCI_VENDOR_ID, 2);
	put16(f->config, PCI_SUBSYSTEM_ID, 1);
	put32(f->config, EXTENDED, PCI_EXT_CAP_ID_ATS | 1 << 16);
	add_vpd(f, serial, vendor_text);
	return get_unaligned_le16(f->config) != PCI_VENDOR_ID_MELLANOX || add_card(f, class);
}

static bool parse_bridge(struct function *f, const char *words)
{
	u8 secondary, subordinate;

	if (sscanf(words, "%hhx %hhx %u", &secondary, &subordinate, &f->slot_number) != 3)
		return false;
	make_bridge(f, secondary, subordinate);
	return true;
}

static bool parse(struct function *f, const char *line)
{
	static const char *const types[] = {
		[PCI_EXP_TYPE_ENDPOINT] = "end",
		[PCI_EXP_TYPE_ROOT_PORT] = "root",
		[PCI_EXP_TYPE_UPSTREAM] = "up",
		[PCI_EXP_TYPE_DOWNSTREAM] = "down",
	};
	unsigned int device, number;
	u16 vendor_id, device_id;
	char type[8];
	int used;

	if (sscanf(line, "%hhx:%x.%x %hx:%hx %7s%n", &f->bus, &device, &number, &vendor_id,
		   &device_id, type, &used) != 6)
		return false;
	if (number >= CARD_FUNCTIONS)
		return false;
	while (!types[f->type] || strcmp(types[f->type], type))
		if (++f->type == ARRAY_SIZE(types))
			return false;
	f->devfn = PCI_DEVFN(device, number);
	put16(f->config, PCI_VENDOR_ID, vendor_id);
	put16(f->config, PCI_DEVICE_ID, device_id);
	put16(f->writable, PCI_COMMAND, 0x0547);
	if (!(f->type == PCI_EXP_TYPE_ENDPOINT ? parse_endpoint : parse_bridge)(f, line + used))
		return false;
	add_express(f);
	return true;
}

struct function *function_parse(const char *line)
{
	struct function *f = kvzalloc(sizeof(*f), GFP_KERNEL);

	if (!f)
		return ERR_PTR(-ENOMEM);
	if (parse(f, line))
		return f;
	kvfree(f);
	return ERR_PTR(-EINVAL);
}

void function_free(struct function *f)
{
	if (f->card)
		card_destroy(f->card);
	kvfree(f);
}

static bool in_gateway(const struct function *f, int where, int size)
{
	return f->card && size == 4 && where > GATEWAY && where < GATEWAY + GATEWAY_SIZE;
}

/* A function whose vendor ID was overwritten with ones has fallen off the bus. */
bool function_is_off_the_bus(const struct function *f)
{
	return get_unaligned_le16(f->config + PCI_VENDOR_ID) == 0xffff;
}

u32 function_read(const struct function *f, int where, int size)
{
	u32 value = ~0u >> (32 - 8 * size);

	if (!f || function_is_off_the_bus(f))
		return value;
	if (in_gateway(f, where, size))
		return gateway_read(f->card, where - GATEWAY);
	memcpy(&value, f->config + where, size);
	return value;
}

/* Writing an address asks for four bytes of VPD; the flag says that they have come. */
static void answer_vpd(struct function *f)
{
	u16 address = get_unaligned_le16(f->config + VPD + PCI_VPD_ADDR) & PCI_VPD_ADDR_MASK;

	put32(f->config, VPD + PCI_VPD_DATA,
	      address <= sizeof(f->vpd) - 4 ? get_unaligned_le32(f->vpd + address) : 0);
	put16(f->config, VPD + PCI_VPD_ADDR, address | PCI_VPD_ADDR_F);
}

void function_write(struct function *f, int where, int size, u32 value, bool force)
{
	int i;

	if (in_gateway(f, where, size))
		return gateway_write(f->card, where - GATEWAY, value);
	for (i = where; i < where + size; i++, value >>= 8) {
		u8 mask = force ? 0xff : f->writable[i];

		f->config[i] = (f->config[i] & ~mask) | (value & mask);
	}
	if (f->type == PCI_EXP_TYPE_ENDPOINT && where == VPD + PCI_VPD_ADDR)
		answer_vpd(f);
}
