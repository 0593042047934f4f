// SPDX-License-Identifier: GPL-2.0-or-later
/* The vendor-specific capability: a window in config space, through which tools send commands. */
#include "card.h"

/* The capability's words. */
enum {
	CONTROL = 0x4,
	TICKET = 0x8,
	OWNER = 0xc,
	ADDRESS = 0x10,
	DATA = 0x14
};
#define SPACE_EXISTS BIT(29)
#define WRITE_FLAG BIT(31) /* the card inverts it when it is done */

enum {
	SPACE_COMMAND_EXTENDED = 1,
	SPACE_CHIP = 2,
	SPACE_COMMAND = 3,
	SPACE_SEMAPHORE = 10
};
#define CHIP_ID_ADDRESS 0xf0014
#define CONNECTX7 0x218
#define MAILBOX_SIZE_ADDRESS 0x1000
#define MAILBOX_ADDRESS 0x100000

/* The command's control word holds its opcode, its status and this. */
#define BUSY 1
#define ACCESS_REGISTER 0x9001
#define BAD_OPCODE 1

/* A register access in the mailbox: five words of header, then the register. */
#define HEADER_WORDS 5
#define METHOD_WRITE 2
enum {
	STATUS_NO_REGISTER = 4,
	STATUS_BAD_PARAMETER = 7,
	STATUS_NO_ITEM = 8
};

static bool space_exists(u32 space)
{
	return space == SPACE_COMMAND_EXTENDED || space == SPACE_CHIP || space == SPACE_COMMAND ||
	       space == SPACE_SEMAPHORE;
}

static u32 *find_word(struct card *card, u32 address)
{
	struct gateway *gateway = &card->gateway;

	if (gateway->space == SPACE_SEMAPHORE)
		return address ? &gateway->other_semaphore : &card->knobs.tool_lock;
	if (gateway->space != SPACE_COMMAND)
		return NULL;
	if (address - MAILBOX_ADDRESS < sizeof(gateway->mailbox))
		return &gateway->mailbox[(address - MAILBOX_ADDRESS) / 4];
	return address ? NULL : &gateway->control;
}

static u32 load(struct card *card, u32 address)
{
	struct gateway *gateway = &card->gateway;
	u32 *word = find_word(card, address);

	if (gateway->space == SPACE_CHIP && address == CHIP_ID_ADDRESS)
		return CONNECTX7;
	if (gateway->space == SPACE_COMMAND && address == MAILBOX_SIZE_ADDRESS)
		return sizeof(gateway->mailbox);
	return word ? smp_load_acquire(word) : 0;
}

static void store(struct card *card, u32 address, u32 value)
{
	struct gateway *gateway = &card->gateway;
	u32 *word = find_word(card, address);

	/* A semaphore that is held can only be released. */
	if (!word || (gateway->space == SPACE_SEMAPHORE && *word && value))
		return;
	if (word == &gateway->control)
		gateway->started = jiffies;
	smp_store_release(word, value);
}

u32 gateway_read(struct card *card, int offset)
{
	struct gateway *gateway = &card->gateway;

	switch (offset) {
	case CONTROL:
		return gateway->space | (space_exists(gateway->space) ? SPACE_EXISTS : 0);
	case TICKET:
		return ++gateway->ticket;
	case OWNER:
		return card->knobs.gateway_lock;
	case ADDRESS:
		return gateway->address;
	default:
		return gateway->data;
	}
}

void gateway_write(struct card *card, int offset, u32 value)
{
	struct gateway *gateway = &card->gateway;

	card->knobs.tool_accesses++;
	switch (offset) {
	case CONTROL:
		gateway->space = value & 0xffff;
		break;
	case OWNER:
		if (!card->knobs.gateway_lock || !value)
			card->knobs.gateway_lock = value;
		break;
	case ADDRESS:
		if (value & WRITE_FLAG)
			store(card, value & ~WRITE_FLAG, gateway->data);
		else
			gateway->data = load(card, value);
		gateway->address = value ^ WRITE_FLAG;
		break;
	case DATA:
		gateway->data = value;
		break;
	}
}

static u32 register_status(int command_status)
{
	switch (command_status) {
	case MLX5_CMD_STAT_OK:
		return 0;
	case MLX5_CMD_STAT_BAD_OP_ERR:
		return STATUS_NO_REGISTER;
	case MLX5_CMD_STAT_NO_RES_ERR:
		return STATUS_NO_ITEM;
	default:
		return STATUS_BAD_PARAMETER;
	}
}

static void run_register_access(struct card *card, u16 id, bool write, enum fate fate)
{
	static __be32 in[MAILBOX_WORDS], out[MAILBOX_WORDS];
	u32 *mailbox = card->gateway.mailbox;
	int status = fate == FATE_REFUSE ? MLX5_CMD_STAT_BAD_PARAM_ERR : MLX5_CMD_STAT_OK;

	cpu_to_be32_array(in, mailbox + HEADER_WORDS, MAILBOX_WORDS - HEADER_WORDS);
	memset(out, 0, sizeof(out));
	if (fate == FATE_RUN)
		status = register_access(card, id, in, out, write);
	be32_to_cpu_array(mailbox + HEADER_WORDS, out, MAILBOX_WORDS - HEADER_WORDS);
	mailbox[0] |= register_status(status) << 8;
}

/* Config space is accessed with interrupts off, so the command itself runs in the thread. */
bool gateway_poll(struct card *card)
{
	struct gateway *gateway = &card->gateway;
	u32 control = smp_load_acquire(&gateway->control), status = 0;
	bool write = (gateway->mailbox[1] >> 8 & 0x7f) == METHOD_WRITE;
	u16 id = gateway->mailbox[1] >> 16;
	char name[NAME_SIZE];

	if (!(control & BUSY))
		return false;
	if (control >> 16 == ACCESS_REGISTER) {
		register_name(id, write, name);
		if (time_before(jiffies, gateway->started + command_delay(card, name)))
			return false;
		run_register_access(card, id, write, command_admit(card, name));
	} else {
		no_model("tool command %#x", control >> 16);
		status = BAD_OPCODE;
	}
	smp_store_release(&gateway->control, (control & 0xffff0000) | status << 8);
	return true;
}
