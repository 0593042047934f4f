// SPDX-License-Identifier: GPL-2.0-or-later
#include "fixups/writers/batch.h"

#include "policy/roles/halves.h"
#include "probes/base/program.h"
#include "probes/facts/wants.h"
#include "probes/state/baseline.h"
#include "probes/state/kept.h"

/* The planned changes, in memory shared with the workers, and where each card's begin. */
struct cards {
	const struct batch *batch;
	struct change *changes;
	size_t *starts;
};

static void write_card(void *context, size_t card)
{
	const struct cards *cards = context;
	size_t start = cards->starts[card], end = cards->starts[card + 1];

	cards->batch->write_card(cards->batch, &cards->changes[start], end - start);
}

static void lose_card(void *context, size_t card, int error, pid_t worker)
{
	const struct cards *cards = context;
	size_t start = cards->starts[card], end = cards->starts[card + 1];
	const char *cause = "the process that made the writes died";

	if (error == ETIMEDOUT)
		cause = "a write did not return";
	for_each_entry(change, cards->changes + start, end - start) {
		if (change->result != RESULT_PLANNED || change->written)
			continue;
		change->abandoned = true;
		change_end(change, RESULT_FAILED, "%s; look for the cause in the kernel log",
			   cause);
	}
}

/* Where a planned change stands among all, and the card that it is for. */
struct place {
	pci_address card;
	size_t index;
};

static int compare_places(const void *a, const void *b)
{
	const struct place *left = a, *right = b;

	if (left->card != right->card)
		return ORDER(left->card, right->card);
	return ORDER(left->index, right->index);
}

/* A setting of the whole node is written after those of the cards, and put back before them. */
static pci_address card_for(const struct node *node, const struct change *change)
{
	if (change->address != UNSET)
		return whole_card(node, change->address);
	return change->puts_back ? UNSET : INT64_MAX;
}

/* The halves of a card may lie far apart. */
static void find_places(const struct node *node, const struct changes *changes,
			struct place *ret_places)
{
	size_t count = 0;

	for_each_change(change, changes)
		if (change->result == RESULT_PLANNED)
			ret_places[count++] = (struct place){ .card = card_for(node, change),
							      .index = change - changes->list };
	sort_array(ret_places, count, compare_places);
}

/* Returns the number of cards. */
static size_t copy_planned(const struct changes *changes, const struct place *places, size_t total,
			   const struct cards *cards)
{
	size_t count = 0;

	for (size_t i = 0; i < total; i++) {
		if (i == 0 || places[i].card != places[i - 1].card)
			cards->starts[count++] = i;
		cards->changes[i] = changes->list[places[i].index];
	}
	cards->starts[count] = total;
	return count;
}

void batch_write(const struct batch *batch, struct changes *changes)
{
	size_t total = changes_count_planned(changes);
	AUTO_FREE struct place *places = alloc_zeroed(total * sizeof(*places));
	AUTO_FREE size_t *starts = alloc_zeroed((total + 1) * sizeof(*starts));
	struct cards cards = {
		.batch = batch,
		.changes = alloc_shared(total * sizeof(struct change)),
		.starts = starts,
	};
	struct job job = {
		.context = &cards,
		.run = write_card,
		.lost = lose_card,
		.keep_fd = batch->machine->root.root_fd,
		.stall_ms = batch->machine->tool_timeout_ms + PROGRAM_STOP_MS,
		.deadline_ms = INT64_MAX,
	};

	find_places(batch->node, changes, places);
	job.steps = copy_planned(changes, places, total, &cards);
	kept_forget(batch->machine, WANT_HEALTH);
	batch->run_job(&job);
	for (size_t i = 0; i < total; i++) {
		struct change *change = &changes->list[places[i].index];

		*change = cards.changes[i];
		if (change_may_have_dropped_link(change))
			baseline_forget_flaps(batch->machine, change->address);
	}
	free_shared(cards.changes, total * sizeof(struct change));
}
