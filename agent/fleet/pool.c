// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/fleet/pool.h"

#include "probes/base/text.h"

#define BLOCK_SIZE (1 << 20)
#define FIRST_SLOTS 1024 /* a power of two */
#define FNV_START UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

/* glibc's obstack would do, but its macros are undefined behaviour to clang's sanitizer. */
void *pool_copy(struct pool *pool, const void *data, size_t size)
{
	char *copy;

	if (!size)
		return NULL;
	if (pool->used + size > pool->room) {
		pool->room = MAX(size, (size_t)BLOCK_SIZE);
		pool->used = 0;
		append(pool->blocks, pool->block_count, must(malloc(pool->room)));
	}
	copy = pool->blocks[pool->block_count - 1] + pool->used;
	pool->used += roundup(size, sizeof(int64_t));
	return memcpy(copy, data, size);
}

/* The slot that holds the text, or the empty one in which it belongs. */
static const char **slot_of(const struct pool *pool, const char *text)
{
	uint64_t hash = FNV_START;

	for (const char *c = text; *c; c++)
		hash = (hash ^ (unsigned char)*c) * FNV_PRIME;
	for (hash ^= hash >> 32;; hash++) {
		const char **slot = &pool->texts[hash & (pool->slot_count - 1)];

		if (!*slot || text_equal(*slot, text))
			return slot;
	}
}

static void grow_table(struct pool *pool)
{
	AUTO_FREE const char **old = pool->texts;
	size_t old_count = pool->slot_count;

	pool->slot_count = old_count ? 2 * old_count : FIRST_SLOTS;
	pool->texts = alloc_zeroed(pool->slot_count * sizeof(*pool->texts));
	for_each_entry(text, old, old_count)
		if (*text)
			*slot_of(pool, *text) = *text;
}

const char *pool_text(struct pool *pool, const char *text)
{
	const char **slot;

	if (2 * pool->text_count >= pool->slot_count)
		grow_table(pool);
	slot = slot_of(pool, text);
	if (!*slot) {
		*slot = pool_copy(pool, text, strlen(text) + 1);
		pool->text_count++;
	}
	return *slot;
}

void pool_free(struct pool *pool)
{
	for_each_entry(block, pool->blocks, pool->block_count)
		free(*block);
	free(pool->blocks);
	free(pool->texts);
}
