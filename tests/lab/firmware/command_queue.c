// SPDX-License-Identifier: GPL-2.0-or-later
/* Fetches commands from the driver's queue and hands their answers back. There is no IOMMU. */
#include "card.h"

#define OWNED_BY_CARD 1
#define LENGTH_ERROR (7 << 1)
#define SLACK SZ_8K /* so that no handler needs to check a length */

/*
 * The doorbell is plain memory, so one ring can overwrite another. An entry that was not rung for
 * may also be half written, and is taken only once it has waited this long.
 */
#define UNRUNG_MS 8

static u8 input[SZ_128K + SLACK] __aligned(8), output[SZ_128K + SLACK] __aligned(8);

static void copy(void *flat, void *guest, size_t size, bool to_guest)
{
	memcpy(to_guest ? guest : flat, to_guest ? flat : guest, size);
}

/* A message's first 16 bytes are in the entry, and the rest in a chain of blocks. */
static void copy_message(u8 *flat, size_t size, __be32 first[4], __be64 next, bool to_guest)
{
	size_t done = 16;

	copy(flat, first, done, to_guest);
	while (done < size && next) {
		struct mlx5_cmd_prot_block *block = phys_to_virt(be64_to_cpu(next));
		size_t part = min(size - done, sizeof(block->data));

		copy(flat + done, block->data, part, to_guest);
		done += part;
		next = block->next;
	}
}

/* False while a slow command has yet to end. */
static bool execute(struct card *card, struct mlx5_cmd_layout *entry, unsigned long seen_at)
{
	size_t in_size = be32_to_cpu(entry->inlen), out_size = be32_to_cpu(entry->outlen);
	int status = MLX5_CMD_STAT_OK;
	char name[NAME_SIZE];
	enum fate fate;

	if (max(in_size, out_size) > sizeof(input) - SLACK) {
		entry->status_own = LENGTH_ERROR;
		return true;
	}
	command_name(entry->in, name);
	if (time_before(jiffies, seen_at + command_delay(card, name)))
		return false;

	copy_message(input, in_size, entry->in, entry->in_ptr, false);
	memset(input + in_size, 0, 256);
	memset(output, 0, max_t(size_t, out_size, 16));
	fate = command_admit(card, name);
	if (fate != FATE_IGNORE)
		status = fate == FATE_RUN ? command_run(card, input, output)
					  : MLX5_CMD_STAT_BAD_PARAM_ERR;
	MLX5_SET(nop_out, output, status, status);
	MLX5_SET(nop_out, output, syndrome, status ? 0x1ab : 0);
	copy_message(output, out_size, entry->out, entry->out_ptr, true);
	smp_store_release(&entry->status_own, 0);
	return true;
}

static struct mlx5_cmd_layout *find_queue(struct card *card)
{
	return phys_to_virt((u64)ioread32be(&card->bar->cmdq_addr_h) << 32 |
			    (ioread32be(&card->bar->cmdq_addr_l_sz) & PAGE_MASK));
}

bool command_queue_poll(struct card *card)
{
	u32 *doorbell = (u32 __force *)&card->bar->cmd_dbell;
	u32 ring = READ_ONCE(*doorbell) ? be32_to_cpu(xchg(doorbell, 0)) : 0;
	struct mlx5_cmd_layout *queue;
	unsigned int slot;
	bool busy = false;

	if (!ring && !card->waiting)
		return false;
	queue = find_queue(card);
	for (slot = 0; ring && slot < COMMAND_SLOTS; slot++)
		if (smp_load_acquire(&queue[slot].status_own) & OWNED_BY_CARD &&
		    !__test_and_set_bit(slot, &card->waiting))
			card->seen_at[slot] = jiffies;
	card->rung |= ring & card->waiting;

	for_each_set_bit(slot, &card->waiting, COMMAND_SLOTS)
	{
		/* Looked up first: the driver polls for the command that creates this queue. */
		int events = event_queue_for(card, MLX5_EVENT_TYPE_CMD);
		struct mlx5_eqe event = { .type = MLX5_EVENT_TYPE_CMD };

		if (!test_bit(slot, &card->rung) &&
		    time_before(jiffies, card->seen_at[slot] + msecs_to_jiffies(UNRUNG_MS)))
			continue;
		if (!execute(card, &queue[slot], card->seen_at[slot]))
			continue;
		__clear_bit(slot, &card->waiting);
		__clear_bit(slot, &card->rung);
		event.data.cmd.vector = cpu_to_be32(BIT(slot));
		event_post(card, events, &event);
		busy = true;
	}
	return busy;
}
