// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/nic/module_memory.h"

#define NAME_SIZE 16
#define LIMITS_SIZE (MODULE_LIMITS * sizeof(uint16_t))
#define MOST_LANES 8	 /* mlx5 cannot choose the bank in which further ones lie */
#define POWER_LIMITS 176 /* two sets, with those of the bias between them */
#define HEAT_LIMITS 128

/* In byte 2. */
#define CMIS_FLAT 0x80
#define SFF8636_FLAT 0x04
#define SFF8636_NOT_READY 0x01

struct memory {
	const struct module_bus *bus;
	int error;
	struct nic *nic;
};

/* Where a standard keeps what all of them have. */
struct layout_of_memory {
	int vendor, part, serial; /* in page 0, and in this order */
	int temperature;
	int limits_page, rx_limits, tx_limits;
	int lanes_page, lanes, rx_power, tx_power;
};

static const struct layout_of_memory cmis = {
	.vendor = 129,
	.part = 148,
	.serial = 166,
	.temperature = 14,
	.limits_page = 2,
	.rx_limits = 192,
	.tx_limits = 176,
	.lanes_page = 0x11,
	.lanes = MOST_LANES,
	.rx_power = 186,
	.tx_power = 154,
};

static const struct layout_of_memory sff8636 = {
	.vendor = 148,
	.part = 168,
	.serial = 196,
	.temperature = 22,
	.limits_page = 3,
	.rx_limits = 176,
	.tx_limits = 192,
	.lanes = 4,
	.rx_power = 34,
	.tx_power = 50,
};

static const struct layout_of_memory sff8472 = { .vendor = 20, .part = 40, .serial = 68 };

/* After a failure the bus is left alone, and all reads as zeros. */
static void fetch(struct memory *memory, int page, int offset, size_t size, uint8_t *ret_bytes)
{
	if (!memory->error)
		memory->error =
			memory->bus->read(memory->bus->context, page, offset, size, ret_bytes);
	if (memory->error)
		memset(ret_bytes, 0, size);
}

static uint8_t fetch_byte(struct memory *memory, int page, int offset)
{
	uint8_t byte;

	fetch(memory, page, offset, 1, &byte);
	return byte;
}

static uint16_t word_at(const uint8_t *bytes, size_t index)
{
	return (uint16_t)(bytes[2 * index] << 8 | bytes[2 * index + 1]);
}

static struct number_list words_at(const uint8_t *bytes, int count)
{
	struct number_list list = { .is.state = FACT_KNOWN };

	for (; list.count < count; list.count++)
		list.value[list.count] = word_at(bytes, list.count);
	return list;
}

/* From 1/256 of a degree. */
static struct number heat_at(const uint8_t *bytes, size_t index)
{
	return number_of((int16_t)word_at(bytes, index) * 1000 / 256);
}

static struct text name_at(const uint8_t *bytes)
{
	char name[NAME_SIZE + 1] = "";
	struct text text = { 0 };

	memcpy(name, bytes, NAME_SIZE);
	if (*text_trim(name))
		set_text(text, text_trim(name));
	return text;
}

static void read_names(struct memory *memory, const struct layout_of_memory *layout)
{
	uint8_t bytes[128];

	fetch(memory, 0, layout->vendor, layout->serial + NAME_SIZE - layout->vendor, bytes);
	memory->nic->module_vendor = name_at(bytes);
	memory->nic->module_part = name_at(bytes + (layout->part - layout->vendor));
	memory->nic->module_serial = name_at(bytes + (layout->serial - layout->vendor));
}

static void read_heat(struct memory *memory, const struct layout_of_memory *layout)
{
	uint8_t bytes[LIMITS_SIZE];

	fetch(memory, 0, layout->temperature, 2, bytes);
	memory->nic->module_temperature = heat_at(bytes, 0);
	fetch(memory, layout->limits_page, HEAT_LIMITS, LIMITS_SIZE, bytes);
	memory->nic->module_heat_warning = heat_at(bytes, HIGH_WARNING);
	memory->nic->module_heat_alarm = heat_at(bytes, HIGH_ALARM);
}

/* The lanes' bias lies between the two powers, and one read of all three is quicker than two. */
static void read_light(struct memory *memory, const struct layout_of_memory *layout, bool has_rx,
		       bool has_tx)
{
	uint8_t limits[3 * LIMITS_SIZE], lanes[3 * 2 * MOST_LANES];
	int first = MIN(layout->rx_power, layout->tx_power);
	struct nic *nic = memory->nic;

	if (!has_rx && !has_tx)
		return;
	fetch(memory, layout->limits_page, POWER_LIMITS, sizeof(limits), limits);
	fetch(memory, layout->lanes_page, first, (size_t)layout->lanes * 3 * 2, lanes);
	if (has_rx) {
		nic->module_rx_power = words_at(lanes + (layout->rx_power - first), layout->lanes);
		nic->module_rx_limits =
			words_at(limits + (layout->rx_limits - POWER_LIMITS), MODULE_LIMITS);
	}
	if (has_tx) {
		nic->module_tx_power = words_at(lanes + (layout->tx_power - first), layout->lanes);
		nic->module_tx_limits =
			words_at(limits + (layout->tx_limits - POWER_LIMITS), MODULE_LIMITS);
	}
}

static void read_cmis(struct memory *memory, uint8_t status)
{
	enum {
		PASSIVE_COPPER = 3,
		ACTIVE_CABLE = 4,
		FIRST_COPPER_TECHNOLOGY = 10,
		LAST = 15
	};
	enum {
		HAS_TX = 1 << 1,
		HAS_RX = 1 << 2
	};
	uint8_t media = fetch_byte(memory, 0, 85), monitors;
	bool copper = media == PASSIVE_COPPER;

	if (media == ACTIVE_CABLE) {
		uint8_t technology = fetch_byte(memory, 0, 212);

		copper = technology >= FIRST_COPPER_TECHNOLOGY && technology <= LAST;
	}
	memory->nic->module_kind = number_of(copper ? MODULE_COPPER : MODULE_OPTICAL);
	read_names(memory, &cmis);
	if (status & CMIS_FLAT || media == PASSIVE_COPPER)
		return;
	read_heat(memory, &cmis);
	if (copper)
		return;
	monitors = fetch_byte(memory, 1, 160);
	read_light(memory, &cmis, monitors & HAS_RX, monitors & HAS_TX);
}

static void read_sff8636(struct memory *memory, uint8_t status)
{
	enum {
		FIRST_COPPER_TECHNOLOGY = 10,
		HAS_TX = 1 << 2
	};
	bool copper = fetch_byte(memory, 0, 147) >> 4 >= FIRST_COPPER_TECHNOLOGY;

	memory->nic->module_kind = number_of(copper ? MODULE_COPPER : MODULE_OPTICAL);
	read_names(memory, &sff8636);
	if (status & (SFF8636_FLAT | SFF8636_NOT_READY) || copper)
		return;
	read_heat(memory, &sff8636);
	read_light(memory, &sff8636, true, fetch_byte(memory, 0, 220) & HAS_TX);
}

/* Too slow for a rail, so it is only named. */
static void read_sff8472(struct memory *memory)
{
	enum {
		PASSIVE_CABLE = 1 << 2
	};
	bool copper = fetch_byte(memory, 0, 8) & PASSIVE_CABLE;

	memory->nic->module_kind = number_of(copper ? MODULE_COPPER : MODULE_OPTICAL);
	read_names(memory, &sff8472);
}

int module_memory_read(const struct module_bus *bus, struct nic *nic)
{
	struct memory memory = { .bus = bus, .nic = nic };
	uint8_t head[3];

	fetch(&memory, 0, 0, sizeof(head), head);
	switch (head[0]) {
	case 0x18: /* QSFP-DD */
	case 0x19: /* OSFP */
	case 0x1e: /* QSFP112 */
		read_cmis(&memory, head[2]);
		break;
	case 0x0c: /* QSFP */
	case 0x0d: /* QSFP+ */
	case 0x11: /* QSFP28 and QSFP56 */
		read_sff8636(&memory, head[2]);
		break;
	case 0x03: /* SFP */
		read_sff8472(&memory);
		break;
	default:
		break;
	}
	return memory.error;
}
