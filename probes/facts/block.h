/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The blocks as tables, for code that treats all facts alike. */
#pragma once

#include "probes/facts/node.h"

/* Named as in the lists of facts. */
enum fact_type {
	TYPE_number,
	TYPE_signed,
	TYPE_flag,
	TYPE_hex,
	TYPE_address,
	TYPE_word,
	TYPE_real,
	TYPE_text,
	TYPE_sentence,
	TYPE_paragraph,
	TYPE_bytes,
	TYPE_numbers,
	TYPE_counter,
	TYPE_events,
	TYPE_lines,
};

struct fact_row {
	const char *name;
	size_t offset, size; /* in its owner */
	enum fact_type type;
	/* The traits, which a list of facts may give. */
	bool keeps_a_day; /* of a NIC's counter: it also gets its rises by the hour and the day */
	bool runs_on;	  /* it changes with time or with the run, so `diff` leaves it out */
	bool is_label;	  /* it differs between like nodes, as names and serial numbers do */
	const char *const *words; /* of a word; of a compared flag, for false and for true */
	const char *compared; /* `fleet` compares this text, word, flag or number, by this name */
	const char *recorded; /* `history` keeps this text and tells its changes, by this name */
};

enum owner {
	OWNER_HOST,
	OWNER_MODULES,
	OWNER_FUNCTION,
	OWNER_NIC,
	OWNER_PORT
};

struct block {
	enum owner owner;
	const struct fact_row *rows;
	size_t count;
};

#define BLOCK_DECLARATION(name, facts) extern const struct block name##_block;
HOST_BLOCKS(BLOCK_DECLARATION)
MODULE_BLOCKS(BLOCK_DECLARATION)
FUNCTION_BLOCKS(BLOCK_DECLARATION)
NIC_BLOCKS(BLOCK_DECLARATION)
PORT_BLOCKS(BLOCK_DECLARATION)

/* Each ends with NULL. */
extern const struct block *const host_blocks[],
	*const module_blocks[], *const function_blocks[], *const nic_blocks[], *const port_blocks[];

/* A row for a member of `owner`, which is a struct type. */
#define FACT_ROW_OF(owner, kind, member, ...)      \
	{ .name = #member,                         \
	  .type = TYPE_##kind,                     \
	  .offset = offsetof(owner, member),       \
	  .size = sizeof(((owner *)NULL)->member), \
	  __VA_ARGS__ },

#define for_each_fact(row, blocks)                                            \
	for (const struct block *const *block_ = (blocks); *block_; block_++) \
		for_each_entry(row, (*block_)->rows, (*block_)->count)

/* As with strchr(), the result is as writable as the argument. */
static inline struct fact *fact_at(const void *owner, const struct fact_row *row)
{
	return (struct fact *)((const char *)owner + row->offset);
}

/* Empties a fact, and gives it a state other than known. */
void fact_reset(void *owner, const struct fact_row *row, struct fact is);
/* The same for all facts of a block. */
void block_reset(void *owner, const struct block *block, struct fact is);
