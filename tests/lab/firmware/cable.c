// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory of the cable's module: a copper cable, or optics with four lanes. */
#include "card.h"

#define MODULE_ABSENT 3 /* MCIA's status */
#define NO_CABLE 1024	/* PDDR's reason */
#define PAGE_BYTES 256
#define LANES 4
#define ODD_LANE 2	  /* from 0; the knob `light` is what it receives */
#define USUAL_LIGHT 15000 /* in 0.1 microwatts */

enum {
	COPPER,
	CMIS_OPTICS,
	SFF8636_OPTICS
};

static void put_word(u8 *memory, int offset, u16 value)
{
	memory[offset] = value >> 8;
	memory[offset + 1] = value;
}

/* High alarm, low alarm, high warning, low warning. */
static void put_limits(u8 *memory, int offset, u16 a, u16 b, u16 c, u16 d)
{
	put_word(memory, offset, a);
	put_word(memory, offset + 2, b);
	put_word(memory, offset + 4, c);
	put_word(memory, offset + 6, d);
}

static void put_all_limits(u8 *memory, int rx, int tx)
{
	put_limits(memory, 128, 80 * 256, -10 * 256, 70 * 256, -5 * 256);
	put_limits(memory, rx, 39811, 912, 31623, 1820);
	put_limits(memory, tx, 35481, 1000, 28184, 2512);
}

static void put_lanes(const struct card *card, u8 *memory, int rx, int tx)
{
	for (int lane = 0; lane < LANES; lane++) {
		put_word(memory, rx + 2 * lane, lane == ODD_LANE ? card->knobs.light : USUAL_LIGHT);
		put_word(memory, tx + 2 * lane, 12000 + lane);
	}
}

static void put_name(u8 *memory, int offset, const char *name)
{
	memset(memory + offset, ' ', 16);
	memcpy(memory + offset, name, strlen(name));
}

static void put_names(const struct card *card, u8 *memory, int vendor, int part, int serial)
{
	char number[16];

	snprintf(number, sizeof(number), "CABLE%02X%u", card->function->bus, port_number(card));
	put_name(memory, vendor, "Lab Optics");
	put_name(memory, part, "LAB-400G-SR4");
	put_name(memory, serial, number);
}

static void fill_cmis(const struct card *card, int page, u8 *memory)
{
	memory[0] = 0x19; /* OSFP */
	memory[1] = 0x50;
	memory[3] = 3 << 1; /* ready */
	put_word(memory, 14, card->knobs.module_heat * 256);
	memory[85] = 1; /* multimode fibre */
	if (page == 0)
		put_names(card, memory, 129, 148, 166);
	if (page == 1)
		memory[160] = 7; /* it measures bias and both powers */
	if (page == 2)
		put_all_limits(memory, 192, 176);
	if (page == 0x11)
		put_lanes(card, memory, 186, 154);
}

static void fill_sff8636(const struct card *card, int page, u8 *memory)
{
	bool copper = card->knobs.module_kind == COPPER;

	memory[0] = MLX5_MODULE_ID_QSFP28;
	memory[1] = 8;
	memory[2] = copper ? 4 : 0; /* no further pages */
	if (page == 0) {
		memory[147] = copper ? 0xa0 : 0;
		memory[220] = copper ? 0 : 0x3c;
		put_names(card, memory, 148, 168, 196);
	}
	if (copper)
		return;
	put_word(memory, 22, card->knobs.module_heat * 256);
	put_lanes(card, memory, 34, 50);
	if (page == 3)
		put_all_limits(memory, 176, 192);
}

static bool is_latched(const struct card *card, int page, int offset)
{
	if (card->knobs.module_kind != CMIS_OPTICS)
		return offset >= 3 && offset <= 14;
	return (offset >= 8 && offset <= 11) || (page == 0x11 && offset >= 135 && offset <= 152);
}

int access_mcia(struct card *card, void *in, void *out, bool write)
{
	int page = MLX5_GET(mcia_reg, in, page_number), size = MLX5_GET(mcia_reg, in, size);
	int offset = MLX5_GET(mcia_reg, in, device_address);
	u8 *answer = (u8 *)MLX5_ADDR_OF(mcia_reg, out, dwords);
	u8 memory[PAGE_BYTES] = { 0 };

	if (card->knobs.down_reason == NO_CABLE) {
		MLX5_SET(mcia_reg, out, status, MODULE_ABSENT);
		return MLX5_CMD_STAT_OK;
	}
	if (offset + size > PAGE_BYTES)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	if (card->knobs.module_kind == CMIS_OPTICS)
		fill_cmis(card, page, memory);
	else
		fill_sff8636(card, page, memory);
	for (int i = 0; i < size; i++) {
		answer[i] = memory[offset + i];
		card->knobs.latched_reads += is_latched(card, page, offset + i);
	}
	return MLX5_CMD_STAT_OK;
}
