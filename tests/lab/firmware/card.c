// SPDX-License-Identifier: GPL-2.0-or-later
/* A card's life, its initialization segment, and the thread that polls for work. */
#include <linux/delay.h>
#include <linux/kthread.h>

#include "card.h"

#define COMMAND_INTERFACE 5
#define QUEUE_SHAPE 0x56 /* 32 entries of 64 bytes */
#define NIC_DISABLED 1
#define NIC_RESET 7
#define SEVERITY_ERROR 3

/* Commands come in runs, so the thread stays awake for this long after each. */
#define ALERT_NS (2 * NSEC_PER_MSEC)
#define TICK_MS 20

DEFINE_MUTEX(firmware_lock);
static LIST_HEAD(cards);

/* All that a firmware reset loses. */
static void reset(struct card *card)
{
	struct mlx5_init_seg __iomem *bar = card->bar;

	memset_io(bar, 0, sizeof(*bar));
	iowrite32be(FIRMWARE_MINOR << 16 | FIRMWARE_MAJOR, &bar->fw_rev);
	iowrite32be(COMMAND_INTERFACE << 16 | FIRMWARE_PATCH, &bar->cmdif_rev_fw_sub);
	iowrite32be(NIC_DISABLED << MLX5_NIC_IFC_OFFSET | QUEUE_SHAPE, &bar->cmdq_addr_l_sz);
	iowrite32be(BIT(MLX5_FW_RESET_SUPPORTED_OFFSET), &bar->initializing);
	card->knobs.syndrome = card->knobs.fatal = 0;
	card->halted = false;
	card->waiting = card->rung = 0;
	queues_forget(card);
	port_reset(card);
	qos_reset(card);
	buffers_reset(card);
	congestion_reset(card);
}

static void tick(struct card *card)
{
	struct mlx5_init_seg __iomem *bar = card->bar;
	bool gone = function_is_off_the_bus(card->function);
	u64 now = ktime_get_ns();

	/* The driver frees a failed card's queues without saying so. */
	if (gone || card->knobs.fatal) {
		card->halted = true;
		queues_forget(card);
	}
	if (gone)
		return memset_io(bar, 0xff, sizeof(*bar));
	if ((ioread32be(&bar->cmdq_addr_l_sz) >> MLX5_NIC_IFC_OFFSET & 7) == NIC_RESET)
		reset(card);

	/* Read-only on a card, but here the driver overwrites it with the queue's address. */
	iowrite8(QUEUE_SHAPE, (u8 __iomem *)&bar->cmdq_addr_l_sz + 3);
	iowrite32be(now >> 32, &bar->internal_timer_h);
	iowrite32be(now, &bar->internal_timer_l);
	iowrite32be(jiffies & 0xffffff, &bar->health_counter);
	iowrite8(!!card->knobs.fatal << MLX5_RFR_BIT_OFFSET | SEVERITY_ERROR,
		 &bar->health.rfr_severity);
	iowrite8(card->knobs.fatal ?: card->knobs.syndrome, &bar->health.synd);
	port_poll(card);
}

static bool poll(struct card *card, bool ticks)
{
	bool busy;

	if (ticks)
		tick(card);
	if (card->halted)
		return false;
	busy = command_queue_poll(card);
	busy |= gateway_poll(card);
	if (ticks)
		busy |= queues_poll(card);
	if (card->pending_vectors)
		msi_deliver(card);
	return busy;
}

/*
 * Until it has an event queue the driver spins for each answer, and would keep the CPU for a whole
 * tick if this thread only yielded. A thread that wakes takes the CPU at once.
 */
static int firmware_thread(void *unused)
{
	unsigned long next_tick = jiffies;
	bool driver_spins = false;
	u64 last_work = 0;
	struct card *card;

	while (!kthread_should_stop()) {
		bool ticks = time_after_eq(jiffies, next_tick), busy = false;

		if (ticks)
			next_tick = jiffies + msecs_to_jiffies(TICK_MS);
		mutex_lock(&firmware_lock);
		list_for_each_entry(card, &cards, list) {
			if (!poll(card, ticks))
				continue;
			busy = true;
			driver_spins = event_queue_for(card, MLX5_EVENT_TYPE_CMD) < 0;
		}
		mutex_unlock(&firmware_lock);
		if (busy)
			last_work = ktime_get_ns();
		if (ktime_get_ns() - last_work >= ALERT_NS)
			usleep_range_state(1000, 1500, TASK_IDLE);
		else if (driver_spins)
			usleep_range_state(50, 100, TASK_IDLE);
		else
			yield();
	}
	return 0;
}

int cards_start(void)
{
	return PTR_ERR_OR_ZERO(kthread_run(firmware_thread, NULL, "lab_firmware"));
}

struct card *card_create(struct function *function, enum link_type type)
{
	struct card *card = kvzalloc(sizeof(*card), GFP_KERNEL);

	if (!card)
		return NULL;
	card->function = function;
	card->link_type = type;
	INIT_LIST_HEAD(&card->queues);
	ida_init(&card->uars);
	ida_init(&card->event_queues);
	/* Not the UARs: the driver maps those with another cache type. */
	if (knobs_create(card) == 0)
		card->bar = ioremap(function_bar(function), MSIX_TABLE + SZ_4K);
	if (!card->bar) {
		kobject_put(&card->folder);
		return NULL;
	}
	reset(card);
	mutex_lock(&firmware_lock);
	list_add_tail(&card->list, &cards);
	mutex_unlock(&firmware_lock);
	return card;
}

void card_destroy(struct card *card)
{
	mutex_lock(&firmware_lock);
	list_del(&card->list);
	mutex_unlock(&firmware_lock);
	queues_forget(card);
	iounmap(card->bar);
	kobject_put(&card->folder);
}

/* The function that has this port of the same adapter, or NULL. */
struct card *card_of_port(const struct card *sibling, u8 port)
{
	struct card *card;

	list_for_each_entry(card, &cards, list)
		if (card->function->bus == sibling->function->bus && port_number(card) == port)
			return card;
	return NULL;
}
