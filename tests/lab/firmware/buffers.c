// SPDX-License-Identifier: GPL-2.0-or-later
/* The port's receive buffers. The firmware shares them out until the host first writes one. */
#include "card.h"

#define CELL_BYTES 128
#define BYTES_IN_FLIGHT_PER_GIGABIT 301 /* as the driver reckons, with no cable */

/* In cells. */
#define PORT_CELLS 8192
#define LOSSY_CELLS 156
#define LOSSLESS_CELLS 2048

static void *buffer_at(const struct qos *qos, int number)
{
	return MLX5_ADDR_OF(pbmc_reg, qos->buffers, buffer[number]);
}

void *buffer_of_priority(const struct qos *qos, int priority)
{
	return buffer_at(qos, qos->priority_buffers >> 4 * priority & 7);
}

/* Whether what arrives at the link's speed after a pause frame would be lost. */
bool buffer_lacks_headroom(const struct card *card, int priority)
{
	void *buffer = buffer_of_priority(&card->qos, priority);
	u32 cells =
		MLX5_GET(bufferx_reg, buffer, size) - MLX5_GET(bufferx_reg, buffer, xoff_threshold);

	return !MLX5_GET(bufferx_reg, buffer, lossy) &&
	       cells * CELL_BYTES < BYTES_IN_FLIGHT_PER_GIGABIT * card->knobs.speed;
}

/* Lossless priorities get buffer 1 and the others a small buffer 0, as real cards are seen to. */
void buffers_follow_flow_control(struct card *card)
{
	struct qos *qos = &card->qos;
	u8 lossless = qos->pause_tx || qos->pause_rx ? U8_MAX : qos->pfc_rx;
	int priority;

	if (qos->host_owns_buffers)
		return;
	qos->priority_buffers = 0;
	for (priority = 0; priority < PRIORITIES; priority++)
		if (lossless & BIT(priority))
			qos->priority_buffers |= 1 << 4 * priority;
	MLX5_SET(bufferx_reg, buffer_at(qos, 0), size, lossless == U8_MAX ? 0 : LOSSY_CELLS);
	MLX5_SET(bufferx_reg, buffer_at(qos, 1), size, lossless ? LOSSLESS_CELLS : 0);
	MLX5_SET(bufferx_reg, buffer_at(qos, 1), lossy, !lossless);
}

void buffers_reset(struct card *card)
{
	int number;

	for (number = 0; number < PRIORITIES; number++)
		MLX5_SET(bufferx_reg, buffer_at(&card->qos, number), lossy, 1);
	buffers_follow_flow_control(card);
}

int access_pbmc(struct card *card, void *in, void *out, bool write)
{
	if (write) {
		memcpy(card->qos.buffers, in, sizeof(card->qos.buffers));
		card->qos.host_owns_buffers = true;
	}
	memcpy(out, card->qos.buffers, sizeof(card->qos.buffers));
	MLX5_SET(pbmc_reg, out, port_buffer_size, PORT_CELLS);
	return MLX5_CMD_STAT_OK;
}

int access_pptb(struct card *card, void *in, void *out, bool write)
{
	if (write) {
		card->qos.priority_buffers = MLX5_GET(pptb_reg, in, prio_x_buff);
		card->qos.host_owns_buffers = true;
	}
	MLX5_SET(pptb_reg, out, prio_x_buff, card->qos.priority_buffers);
	return MLX5_CMD_STAT_OK;
}
