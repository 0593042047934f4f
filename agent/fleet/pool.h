/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Memory for what outlives the report that it came from. Strewn over the heap, it would leave holes
 * that make each further report slower to parse. Start with a zeroed pool.
 */
#pragma once

#include "probes/base/memory.h"

struct pool {
	char **blocks;
	size_t block_count, used, room; /* bytes of the last block */
	const char **texts;		/* a hash table, at most half full */
	size_t text_count, slot_count;
};

void *pool_copy(struct pool *pool, const void *data, size_t size);
/* Equal texts give one pointer. */
const char *pool_text(struct pool *pool, const char *text);
void pool_free(struct pool *pool);
