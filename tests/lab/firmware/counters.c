// SPDX-License-Identifier: GPL-2.0-or-later
/* PPCNT. A counter without a line in counters.h reads as zero; a narrow one saturates. */
#include "card.h"

#define FILL(name, group, layout, field)                          \
	if (MLX5_GET(ppcnt_reg, in, grp) == MLX5_##group##_GROUP) \
		MLX5_SET(layout, set, field,                      \
			 min_t(u32, card->knobs.name, __mlx5_mask(layout, field)));

int access_ppcnt(struct card *card, void *in, void *out, bool write)
{
	void *set = MLX5_ADDR_OF(ppcnt_reg, out, counter_set);

	if (write || MLX5_GET(ppcnt_reg, in, clr))
		no_model("clearing counters");
	PORT_COUNTERS(FILL)
	return MLX5_CMD_STAT_OK;
}
