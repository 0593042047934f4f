// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory of the cable's module, which holds only its identifier. */
#include "card.h"

#define MODULE_ABSENT 3 /* MCIA's status */
#define NO_CABLE 1024	/* PDDR's reason */

int access_mcia(struct card *card, void *in, void *out, bool write)
{
	if (card->knobs.down_reason == NO_CABLE)
		MLX5_SET(mcia_reg, out, status, MODULE_ABSENT);
	else if (!MLX5_GET(mcia_reg, in, device_address))
		*(u8 *)MLX5_ADDR_OF(mcia_reg, out, dwords) = MLX5_MODULE_ID_QSFP28;
	return MLX5_CMD_STAT_OK;
}
