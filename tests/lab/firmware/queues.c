// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Event, completion and work queues. Sends complete and go nowhere, because without completions the
 * netdev's watchdog fires and a MAD's sender never returns. Only MADs are ever received.
 */
#include <linux/mlx5/cq.h>
#include <linux/mlx5/qp.h>
#include <rdma/ib_mad.h>

#include "card.h"

#define ENTRY_SIZE 64
#define FIRST_QP 0x100 /* 0 and 1 have a meaning of their own in the RDMA core */

enum kind {
	EVENTS,
	COMPLETIONS,
	WORK
};

struct ring {
	u32 offset, log_entries, log_stride, count, completions;
};

struct queue {
	struct list_head list;
	enum kind kind;
	u32 number, log_page_size;
	struct ring ring, receives;
	u32 target; /* of events the MSI-X vector, of completions the event queue */
	u64 event_types;
	__be32 *record; /* how far the driver has posted */
	bool carries_mads, is_smi;
	__be64 pages[];
};

static struct queue *find(struct card *card, enum kind kind, u32 number)
{
	struct queue *queue;

	list_for_each_entry(queue, &card->queues, list)
		if (queue->kind == kind && queue->number == number)
			return queue;
	return NULL;
}

static struct queue *add(struct card *card, struct queue shape, const void *pages)
{
	u32 size = shape.ring.offset + (1 << (shape.ring.log_entries + shape.ring.log_stride));
	u32 count = DIV_ROUND_UP(size, SZ_4K << shape.log_page_size);
	struct queue *queue = kvzalloc(struct_size(queue, pages, count), GFP_KERNEL | __GFP_NOFAIL);

	*queue = shape;
	memcpy(queue->pages, pages, count * sizeof(__be64));
	list_add_tail(&queue->list, &card->queues);
	return queue;
}

static int drop(struct queue *queue)
{
	if (!queue)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	list_del(&queue->list);
	kvfree(queue);
	return MLX5_CMD_STAT_OK;
}

void queues_forget(struct card *card)
{
	while (!list_empty(&card->queues))
		drop(list_first_entry(&card->queues, struct queue, list));
	ida_destroy(&card->uars);
	ida_destroy(&card->event_queues);
	card->pending_vectors = 0;
}

static void *entry_at(const struct queue *queue, const struct ring *ring, u32 index)
{
	u32 offset = ring->offset + ((index & (BIT(ring->log_entries) - 1)) << ring->log_stride);
	u32 page_size = SZ_4K << queue->log_page_size;

	return phys_to_virt(be64_to_cpu(queue->pages[offset / page_size]) + offset % page_size);
}

/* The last bit of an entry flips with each lap, which is how the driver sees that it is new. */
static void produce(struct queue *queue, const void *content)
{
	struct ring *ring = &queue->ring;
	u8 *entry = entry_at(queue, ring, ring->count) + BIT(ring->log_stride) - ENTRY_SIZE;
	u8 lap = ring->count++ >> ring->log_entries & 1;

	memcpy(entry, content, ENTRY_SIZE - 1);
	smp_store_release(&entry[ENTRY_SIZE - 1], ((const u8 *)content)[ENTRY_SIZE - 1] | lap);
}

int event_queue_for(struct card *card, u8 type)
{
	struct queue *queue;

	list_for_each_entry(queue, &card->queues, list)
		if (queue->event_types & BIT_ULL(type))
			return queue->number;
	return -1;
}

void event_post(struct card *card, int number, struct mlx5_eqe *event)
{
	struct queue *queue = find(card, EVENTS, number);

	if (!queue)
		return;
	produce(queue, event);
	__set_bit(queue->target % MSIX_VECTORS, &card->pending_vectors);
}

static void post_completion(struct card *card, struct queue *work, struct ring *ring, u8 opcode,
			    struct mlx5_cqe64 *completion)
{
	struct queue *queue = find(card, COMPLETIONS, ring->completions);
	struct mlx5_eqe event = { .type = MLX5_EVENT_TYPE_COMP };

	if (!queue)
		return;
	completion->sop_drop_qpn |= cpu_to_be32(work->number);
	completion->wqe_counter = cpu_to_be16(ring->count);
	completion->op_own = opcode << 4;
	produce(queue, completion);
	event.data.comp.cqn = cpu_to_be32(queue->number);
	event_post(card, queue->target, &event);
}

static void receive_mad(struct card *card, struct queue *queue, void *mad, u16 from_lid)
{
	struct ring *ring = &queue->receives;
	struct mlx5_wqe_data_seg *buffer = entry_at(queue, ring, ring->count);
	struct mlx5_cqe64 completion = {
		.byte_cnt = cpu_to_be32(sizeof(struct ib_grh) + IB_MGMT_MAD_SIZE),
		.slid = cpu_to_be16(from_lid),
		.flags_rqpn = cpu_to_be32(!queue->is_smi),
		.pkey = cpu_to_be32(IB_DEFAULT_PKEY_FULL),
	};

	if ((u16)ring->count == (u16)be32_to_cpu(queue->record[MLX5_RCV_DBR]))
		return;
	memcpy(phys_to_virt(be64_to_cpu(buffer->addr)) + sizeof(struct ib_grh), mad,
	       IB_MGMT_MAD_SIZE);
	post_completion(card, queue, ring, MLX5_CQE_RESP_SEND, &completion);
	ring->count++;
}

/* The request's first block holds the address, and the second one points to the MAD in pieces. */
static void send_mad(struct card *card, struct queue *queue, struct mlx5_wqe_ctrl_seg *control)
{
	struct mlx5_wqe_datagram_seg *address = (void *)(control + 1);
	struct mlx5_wqe_data_seg *piece = entry_at(queue, &queue->ring, queue->ring.count + 1);
	int pieces = min((be32_to_cpu(control->qpn_ds) & 0x3f) - 4, 4u);
	u8 mad[IB_MGMT_MAD_SIZE] __aligned(8) = {};
	u32 done, size;

	for (done = 0; pieces-- > 0; piece++, done += size) {
		size = min_t(u32, be32_to_cpu(piece->byte_count), sizeof(mad) - done);
		memcpy(mad + done, phys_to_virt(be64_to_cpu(piece->addr)), size);
	}
	if (fabric_answer(card, mad))
		receive_mad(card, queue, mad, be16_to_cpu(address->av.rlid));
}

static void send_next(struct card *card, struct queue *queue)
{
	struct mlx5_wqe_ctrl_seg *control = entry_at(queue, &queue->ring, queue->ring.count);
	u32 opcode = be32_to_cpu(control->opmod_idx_opcode) & 0xff;
	struct mlx5_cqe64 completion = { .sop_drop_qpn = cpu_to_be32(opcode << 24) };

	if (control->fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE)
		post_completion(card, queue, &queue->ring, MLX5_CQE_REQ, &completion);
	if (queue->carries_mads && opcode == MLX5_OPCODE_SEND)
		send_mad(card, queue, control);
	queue->ring.count += max(DIV_ROUND_UP(be32_to_cpu(control->qpn_ds) & 0x3f, 4), 1u);
}

bool queues_poll(struct card *card)
{
	struct queue *queue;
	bool busy = false;

	list_for_each_entry(queue, &card->queues, list) {
		while (queue->record &&
		       (s16)(be32_to_cpu(smp_load_acquire(&queue->record[MLX5_SND_DBR])) -
			     queue->ring.count) > 0) {
			send_next(card, queue);
			busy = true;
		}
	}
	return busy;
}

int create_eq(struct card *card, void *in, void *out)
{
	void *context = MLX5_ADDR_OF(create_eq_in, in, eq_context_entry);
	int number = ida_alloc_range(&card->event_queues, 1, U8_MAX, GFP_KERNEL);
	struct queue shape = {
		.kind = EVENTS,
		.number = number,
		.log_page_size = MLX5_GET(eqc, context, log_page_size),
		.ring = { .log_entries = MLX5_GET(eqc, context, log_eq_size), .log_stride = 6 },
		.target = MLX5_GET(eqc, context, intr),
		.event_types = MLX5_GET64(create_eq_in, in, event_bitmask[0]),
	};

	if (number < 0)
		return MLX5_CMD_STAT_LIM_ERR;
	add(card, shape, MLX5_ADDR_OF(create_eq_in, in, pas));
	MLX5_SET(create_eq_out, out, eq_number, number);
	return MLX5_CMD_STAT_OK;
}

int destroy_eq(struct card *card, void *in, void *out)
{
	struct queue *queue = find(card, EVENTS, MLX5_GET(destroy_eq_in, in, eq_number));

	if (queue)
		ida_free(&card->event_queues, queue->number);
	return drop(queue);
}

int create_cq(struct card *card, void *in, void *out)
{
	void *context = MLX5_ADDR_OF(create_cq_in, in, cq_context);
	struct queue shape = {
		.kind = COMPLETIONS,
		.number = ++card->last_object,
		.log_page_size = MLX5_GET(cqc, context, log_page_size),
		.ring = { .log_entries = MLX5_GET(cqc, context, log_cq_size),
			  .log_stride = MLX5_GET(cqc, context, cqe_sz) ? 7 : 6 },
		.target = MLX5_GET(cqc, context, c_eqn_or_apu_element),
	};

	add(card, shape, MLX5_ADDR_OF(create_cq_in, in, pas));
	MLX5_SET(create_cq_out, out, cqn, shape.number);
	return MLX5_CMD_STAT_OK;
}

int destroy_cq(struct card *card, void *in, void *out)
{
	return drop(find(card, COMPLETIONS, MLX5_GET(destroy_cq_in, in, cqn)));
}

int create_sq(struct card *card, void *in, void *out)
{
	void *context = MLX5_ADDR_OF(create_sq_in, in, ctx), *wq = MLX5_ADDR_OF(sqc, context, wq);
	struct queue shape = {
		.kind = WORK,
		.number = FIRST_QP + ++card->last_object,
		.log_page_size = MLX5_GET(wq, wq, log_wq_pg_sz),
		.ring = { .log_entries = MLX5_GET(wq, wq, log_wq_sz),
			  .log_stride = 6,
			  .completions = MLX5_GET(sqc, context, cqn) },
		.record = phys_to_virt(MLX5_GET64(wq, wq, dbr_addr)),
	};

	add(card, shape, MLX5_ADDR_OF(wq, wq, pas));
	MLX5_SET(create_sq_out, out, sqn, shape.number);
	return MLX5_CMD_STAT_OK;
}

int destroy_sq(struct card *card, void *in, void *out)
{
	return drop(find(card, WORK, MLX5_GET(destroy_sq_in, in, sqn)));
}

/* The receive ring comes first in the buffer. A user's queue pair exists, but never sends. */
int create_qp(struct card *card, void *in, void *out)
{
	void *context = MLX5_ADDR_OF(create_qp_in, in, qpc);
	u32 service = MLX5_GET(qpc, context, st);
	struct queue shape = {
		.kind = WORK,
		.number = FIRST_QP + ++card->last_object,
		.log_page_size = MLX5_GET(qpc, context, log_page_size),
		.ring = { .log_entries = MLX5_GET(qpc, context, log_sq_size),
			  .log_stride = 6,
			  .completions = MLX5_GET(qpc, context, cqn_snd) },
		.receives = { .log_entries = MLX5_GET(qpc, context, log_rq_size),
			      .log_stride = MLX5_GET(qpc, context, log_rq_stride) + 4,
			      .completions = MLX5_GET(qpc, context, cqn_rcv) },
		.carries_mads = service == MLX5_QP_ST_QP0 || service == MLX5_QP_ST_QP1,
		.is_smi = service == MLX5_QP_ST_QP0,
	};

	if (MLX5_GET(qpc, context, rq_type) == MLX5_NON_ZERO_RQ)
		shape.ring.offset = 1 << (shape.receives.log_entries + shape.receives.log_stride);
	if (!MLX5_GET(qpc, context, no_sq) && !MLX5_GET(create_qp_in, in, uid))
		shape.record = phys_to_virt(MLX5_GET64(qpc, context, dbr_addr));
	add(card, shape, MLX5_ADDR_OF(create_qp_in, in, pas));
	MLX5_SET(create_qp_out, out, qpn, shape.number);
	return MLX5_CMD_STAT_OK;
}

/* The driver zeroes the record only after this command, which would look like new sends. */
int reset_qp(struct card *card, void *in, void *out)
{
	struct queue *queue = find(card, WORK, MLX5_GET(qp_2rst_in, in, qpn));

	if (!queue)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	queue->ring.count = queue->receives.count = 0;
	if (queue->record)
		queue->record[MLX5_SND_DBR] = queue->record[MLX5_RCV_DBR] = 0;
	return MLX5_CMD_STAT_OK;
}

int destroy_qp(struct card *card, void *in, void *out)
{
	return drop(find(card, WORK, MLX5_GET(destroy_qp_in, in, qpn)));
}
