// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/facts/block.h"

/* clang-format off */
#define FACT_ROW(...) FACT_ROW_OF(OWNING_STRUCT, __VA_ARGS__)
#define BLOCK_DEFINITION(name, facts) \
	static const struct fact_row name##_rows[] = { facts(FACT_ROW) }; \
	const struct block name##_block = { \
		.owner = OWNER, .rows = name##_rows, .count = ARRAY_SIZE(name##_rows) };
#define BLOCK_POINTER(name, facts) &name##_block,

#define OWNING_STRUCT struct host
#define OWNER OWNER_HOST
HOST_BLOCKS(BLOCK_DEFINITION)
const struct block *const host_blocks[] = { HOST_BLOCKS(BLOCK_POINTER) NULL };
#undef OWNING_STRUCT
#undef OWNER

#define OWNING_STRUCT struct modules
#define OWNER OWNER_MODULES
MODULE_BLOCKS(BLOCK_DEFINITION)
const struct block *const module_blocks[] = { MODULE_BLOCKS(BLOCK_POINTER) NULL };
#undef OWNING_STRUCT
#undef OWNER

#define OWNING_STRUCT struct function
#define OWNER OWNER_FUNCTION
FUNCTION_BLOCKS(BLOCK_DEFINITION)
const struct block *const function_blocks[] = { FUNCTION_BLOCKS(BLOCK_POINTER) NULL };
#undef OWNING_STRUCT
#undef OWNER

#define OWNING_STRUCT struct nic
#define OWNER OWNER_NIC
NIC_BLOCKS(BLOCK_DEFINITION)
const struct block *const nic_blocks[] = { NIC_BLOCKS(BLOCK_POINTER) NULL };
#undef OWNING_STRUCT
#undef OWNER

#define OWNING_STRUCT struct port
#define OWNER OWNER_PORT
PORT_BLOCKS(BLOCK_DEFINITION)
const struct block *const port_blocks[] = { PORT_BLOCKS(BLOCK_POINTER) NULL };
#undef OWNING_STRUCT
#undef OWNER
/* clang-format on */

void fact_reset(void *owner, const struct fact_row *row, struct fact is)
{
	struct fact *fact = fact_at(owner, row);

	memset(fact, 0, row->size);
	*fact = is;
}

void block_reset(void *owner, const struct block *block, struct fact is)
{
	for_each_entry(row, block->rows, block->count)
		fact_reset(owner, row, is);
}
