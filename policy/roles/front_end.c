// SPDX-License-Identifier: GPL-2.0-or-later
/* Storage and management cards, which would win the vote for the rails once those are gone. */
#include "policy/roles/pairing.h"
#include "policy/roles/shortage.h"
#include "probes/facts/models.h"

struct census {
	int cards, ports;
};

static struct census count_like(const struct cards *cards, const struct card *card)
{
	struct census like = { 0 };

	for_each_card(other, cards) {
		if (card_model_key(other) != card_model_key(card))
			continue;
		like.cards++;
		like.ports += (int)other->port_count;
	}
	return like;
}

/* Slow cards and dual-port DPUs, where there are too few of them to be meant for the GPUs. */
static bool looks_like_front_end(const struct layout *layout, const struct cards *cards,
				 const struct card *card)
{
	const struct function *function = card_first_function(card);

	if (2 * count_like(cards, card).cards > (int)layout->gpu_count)
		return false;
	return model_has(function, MODEL_SLOW) ||
	       (model_has(function, MODEL_DPU) && card->functions > 1);
}

static bool is_beside_a_gpu(const struct card *card)
{
	return card->nearest_gpu <= DISTANCE_PXB;
}

/* The board decides. A count in the policy does not: two storage cards have four ports too. */
static bool is_not_built_in(const struct layout *layout, const struct cards *cards,
			    const struct card *card)
{
	if (looks_like_front_end(layout, cards, card))
		return true;
	/* On Grace no card need share a switch with a GPU. */
	if (layout->grace)
		return false;
	for_each_card(other, cards)
		if (is_beside_a_gpu(other))
			return false;
	return true;
}

/* Every GPU has an empty slot; or most have, and a better card is left beside one of the rest. */
static bool slots_await_other_cards(const struct layout *layout, const struct cards *cards)
{
	size_t empty = gpus_with_an_empty_slot(layout);

	for_each_card(card, cards)
		if (is_beside_a_gpu(card) && !looks_like_front_end(layout, cards, card))
			return 2 * empty > layout->gpu_count;
	return empty == layout->gpu_count;
}

/* A cloud gives every guest one such VF for its ordinary traffic. */
static bool is_guests_front_end(const struct layout *layout, const struct cards *cards,
				const struct card *card)
{
	const struct function *function = card_first_function(card);

	return layout->guest && layout->platform->board && is_true(function->vf) &&
	       function->class.value == CLASS_ETHERNET && count_like(cards, card).cards == 1;
}

static bool is_front_end(struct layout *layout, const struct cards *cards, const struct card *card)
{
	struct census like = count_like(cards, card);
	int wanted = layout->policy->rail_count;

	if (card->declared)
		return false;
	if (rails_are_built_in(layout))
		return is_not_built_in(layout, cards, card);
	if (!looks_like_front_end(layout, cards, card))
		return false;
	if (!is_guests_front_end(layout, cards, card) && !slots_await_other_cards(layout, cards))
		return false;
	if (wanted != like.cards && wanted != like.ports)
		return true;
	/* The policy counts just these, so the node may be built with nothing better. */
	layout->guessed |= like.cards == (int)cards->count;
	return false;
}

static void drop_cards(struct cards *cards, const bool drop[MAX_NICS])
{
	size_t kept = 0;

	for_each_card(card, cards)
		if (!drop[card - cards->list])
			cards->list[kept++] = *card;
	cards->count = kept;
}

void cards_drop_front_end(struct layout *layout, struct cards *cards)
{
	bool drop[MAX_NICS] = { false };

	for_each_card(card, cards)
		drop[card - cards->list] = is_front_end(layout, cards, card);
	drop_cards(cards, drop);
}

static bool model_lies_beside(const struct cards *cards, const struct card *card, size_t gpu)
{
	for_each_card(like, cards)
		if (card_model_key(like) == card_model_key(card) &&
		    like->to_gpu[gpu] <= DISTANCE_PXB)
			return true;
	return false;
}

/* One of its model has an RDMA device, or they lie as rails do, or are too many for a front end. */
static bool is_meant_for_rdma(const struct layout *layout, const struct cards *cards,
			      const struct card *card)
{
	size_t like = count_like(cards, card).cards, beside = 0;

	for_each_card(other, cards)
		for (size_t i = 0; i < other->port_count; i++)
			if (card_model_key(other) == card_model_key(card) &&
			    (other->declared || known(other->ports[i]->function->nic.rdma)))
				return true;
	for_each_gpu_index(gpu, layout)
		beside += model_lies_beside(cards, card, gpu);
	return 2 * beside > layout->gpu_count ||
	       (layout->gpu_count && like > 1 && 2 * like > layout->gpu_count);
}

void cards_drop_plain_ethernet(const struct layout *layout, struct cards *cards)
{
	bool drop[MAX_NICS] = { false };

	for_each_card(card, cards)
		drop[card - cards->list] = nic_is_often_plain(card_first_function(card)) &&
					   !is_meant_for_rdma(layout, cards, card);
	drop_cards(cards, drop);
}
