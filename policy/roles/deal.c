// SPDX-License-Identifier: GPL-2.0-or-later
/* Dealing the eligible cards to the GPUs, by their places in the tree. */
#include "policy/roles/pairing.h"

#define MOST_BRIDGES (2 * MAX_DEPTH) /* between two devices */

/* GPUs and cards that are each other's nearest, directly or through one another. */
struct group {
	int gpus, cards;
};

struct deal {
	struct layout *layout;
	struct cards *cards;
	enum distance nearest_card[MAX_GPUS];
	enum distance nearest_gpu[MAX_NICS];
	size_t group_of_gpu[MAX_GPUS]; /* named by its first GPU */
	struct group groups[MAX_GPUS];
	struct group usual;
	bool indifferent[MAX_GPUS];
};

static void measure(struct deal *deal)
{
	for_each_gpu_index(gpu, deal->layout)
		deal->nearest_card[gpu] = DISTANCE_SYS;
	for_each_card(card, deal->cards) {
		enum distance *nearest = &deal->nearest_gpu[card - deal->cards->list];

		*nearest = DISTANCE_SYS;
		if (!card->eligible)
			continue;
		for_each_gpu_index(gpu, deal->layout) {
			*nearest = MIN(*nearest, distance_tier(card->to_gpu[gpu]));
			deal->nearest_card[gpu] =
				MIN(deal->nearest_card[gpu], distance_tier(card->to_gpu[gpu]));
		}
		deal->layout->switched |= *nearest <= DISTANCE_PXB;
	}
}

/* Where rails lie under switches, a card on a root port serves no GPU, however near. */
static bool are_mutual(const struct deal *deal, const struct card *card, size_t gpu)
{
	enum distance tier = distance_tier(card->to_gpu[gpu]);

	return card->eligible && tier == deal->nearest_card[gpu] &&
	       tier == deal->nearest_gpu[card - deal->cards->list] &&
	       (tier <= DISTANCE_PXB || !deal->layout->switched);
}

static size_t first_mutual_gpu(const struct deal *deal, const struct card *card)
{
	for_each_gpu_index(gpu, deal->layout)
		if (are_mutual(deal, card, gpu))
			return gpu;
	return SIZE_MAX;
}

static void form_groups(struct deal *deal)
{
	for_each_gpu_index(gpu, deal->layout)
		deal->group_of_gpu[gpu] = gpu;
	for_each_card(card, deal->cards) {
		size_t first = first_mutual_gpu(deal, card);

		for_each_gpu_index(gpu, deal->layout)
			if (are_mutual(deal, card, gpu))
				deal->group_of_gpu[gpu] = deal->group_of_gpu[first];
	}
	for_each_card(card, deal->cards)
		if (first_mutual_gpu(deal, card) != SIZE_MAX)
			deal->groups[deal->group_of_gpu[first_mutual_gpu(deal, card)]].cards++;
	for_each_gpu_index(gpu, deal->layout)
		deal->groups[deal->group_of_gpu[gpu]].gpus++;
}

static int compare_ratios(struct group a, struct group b)
{
	return a.cards * b.gpus - b.cards * a.gpus;
}

/* The ratio of cards to GPUs that most GPUs have; the higher on a tie. */
static void find_usual_group(struct deal *deal)
{
	int best_share = 0;

	deal->usual = (struct group){ .gpus = 1, .cards = 1 };
	for_each_entry(group, deal->groups, deal->layout->gpu_count) {
		int share = 0;

		for_each_entry(other, deal->groups, deal->layout->gpu_count)
			if (group->cards && other->cards && compare_ratios(*group, *other) == 0)
				share += other->gpus;
		if (share > best_share ||
		    (share && share == best_share && compare_ratios(*group, deal->usual) > 0)) {
			deal->usual = *group;
			best_share = share;
		}
	}
}

/* Where there are cards for all, a GPU that is equally far from each can take whichever is left. */
static void find_indifferent_gpus(struct deal *deal)
{
	for_each_gpu_index(gpu, deal->layout) {
		int fewest = INT_MAX, most = 0;

		for_each_card(card, deal->cards) {
			if (!are_mutual(deal, card, gpu))
				continue;
			fewest = MIN(fewest, card->bridges_to_gpu[gpu]);
			most = MAX(most, card->bridges_to_gpu[gpu]);
		}
		deal->indifferent[gpu] =
			fewest == most &&
			compare_ratios(deal->groups[deal->group_of_gpu[gpu]], deal->usual) >= 0;
	}
}

/* Orders pairs by their class, and within it by the bridges between. */
static int span_of(const struct deal *deal, const struct card *card, size_t gpu)
{
	return (int)card->to_gpu[gpu] * MOST_BRIDGES +
	       (deal->indifferent[gpu] ? MOST_BRIDGES - 1 : card->bridges_to_gpu[gpu]);
}

/* The least above `span` among the pairs that may be dealt, or INT_MAX. */
static int next_span(const struct deal *deal, int span)
{
	int next = INT_MAX;

	for_each_card(card, deal->cards)
		for_each_gpu_index(gpu, deal->layout)
			if (span_of(deal, card, gpu) > span && are_mutual(deal, card, gpu))
				next = MIN(next, span_of(deal, card, gpu));
	return next;
}

static struct card *least_shared(struct deal *deal, size_t gpu, int reach, int most_gpus)
{
	struct group group = deal->groups[deal->group_of_gpu[gpu]];
	struct card *best = NULL;

	/* The nearest card takes no more than its share of its group. */
	if (group.cards)
		most_gpus = MIN(most_gpus, howmany(group.gpus, group.cards));
	for_each_card(card, deal->cards)
		if (span_of(deal, card, gpu) <= reach && are_mutual(deal, card, gpu) &&
		    !card->serves[gpu] && card->gpu_count < (best ? best->gpu_count : most_gpus))
			best = card;
	return best;
}

/* GPUs with fewer than `most_cards` get one more, the nearest pairs first. */
static void deal_round(struct deal *deal, int most_cards, int most_gpus)
{
	for (int reach = next_span(deal, -1); reach < INT_MAX; reach = next_span(deal, reach)) {
		for_each_gpu_index(gpu, deal->layout) {
			struct card *card;

			if (deal->cards->of_gpu[gpu] >= most_cards)
				continue;
			card = least_shared(deal, gpu, reach, most_gpus);
			if (card)
				cards_give(deal->cards, card, gpu);
		}
	}
}

static bool has_undealt_card(const struct deal *deal)
{
	for_each_card(card, deal->cards)
		if (!card->rail && first_mutual_gpu(deal, card) != SIZE_MAX)
			return true;
	return false;
}

static void deal_evenly(struct deal *deal)
{
	struct layout *layout = deal->layout;
	struct group usual = deal->usual;
	int quota = howmany(usual.cards, usual.gpus);
	bool gpus_missing = layout_missing_gpus(layout) > 0;
	/* Rounded down, three cards for four GPUs are a card short; rounded up, they are shared. */
	int sharers =
		gpus_missing ? howmany(usual.gpus, usual.cards) : MAX(usual.gpus / usual.cards, 1);

	layout->shared_by_design =
		!layout->switched && !layout->grace && !layout->guest && usual.cards < usual.gpus;
	if (gpus_missing)
		quota = MAX(usual.cards / usual.gpus, 1);
	for (int round = 1; round <= quota; round++)
		deal_round(deal, round, round == 1 ? sharers : 1);
	/* A card that is left over is a vanished GPU's rail, or a GPU's second one. */
	for (int round = quota + 1; !gpus_missing && has_undealt_card(deal); round++)
		deal_round(deal, round, 1);
	for_each_card(card, deal->cards)
		card->rail |= first_mutual_gpu(deal, card) != SIZE_MAX;
}

/* A card that lies as the rails do, with no GPU beside it, is the rail of one that vanished. */
static void keep_orphans(struct deal *deal)
{
	int wanted =
		howmany(layout_missing_gpus(deal->layout) * deal->usual.cards, deal->usual.gpus);
	int rail_depth = UNSET;

	for_each_card(card, deal->cards) {
		wanted -= card->rail && !card->gpu_count;
		if (card->rail)
			rail_depth = function_depth(card->ports[0]->dma);
	}
	for_each_card(card, deal->cards) {
		if (wanted > 0 && card->eligible && !card->rail &&
		    (rail_depth == UNSET || function_depth(card->ports[0]->dma) == rail_depth)) {
			card->rail = true;
			wanted--;
		}
	}
}

static struct card *nearest_within(struct deal *deal, size_t gpu, enum distance reach,
				   bool may_promote)
{
	struct card *best = NULL;
	int best_cost = INT_MAX;

	for_each_card(card, deal->cards) {
		int span = (int)distance_tier(card->to_gpu[gpu]) * MOST_BRIDGES +
			   card->bridges_to_gpu[gpu];
		int cost = span * (MAX_GPUS + 1) + card->gpu_count;

		if (card->to_gpu[gpu] <= reach && cost < best_cost &&
		    (card->rail || card->declared || (card->eligible && may_promote))) {
			best = card;
			best_cost = cost;
		}
	}
	return best;
}

/*
 * A GPU without a card of its own uses another's where that is the rule on this node. A far card
 * that serves no GPU becomes its rail only if the policy allows the distance and no empty slot says
 * that its own has vanished.
 */
static void share_with_the_rest(struct deal *deal)
{
	struct layout *layout = deal->layout;
	enum distance reach = layout->shared_by_design
				      ? DISTANCE_SYS
				      : MAX(layout->policy->affinity, DISTANCE_PXB);
	size_t without = 0;
	bool sharing_is_usual;

	for_each_gpu_index(gpu, deal->layout)
		without += !deal->cards->of_gpu[gpu];
	sharing_is_usual =
		layout->shared_by_design || (layout->switched && 2 * without >= layout->gpu_count);
	for_each_gpu_index(gpu, deal->layout) {
		struct card *card;
		bool may_adopt;

		if (deal->cards->of_gpu[gpu])
			continue;
		may_adopt = layout->switched && reach > DISTANCE_PXB &&
			    !has_vacancy_beside(layout->node, layout->gpus[gpu].function);
		card = nearest_within(deal, gpu, reach, may_adopt);
		if (!card || (card->rail && !sharing_is_usual))
			continue;
		layout->guessed |= !card->rail && !card->declared;
		cards_give(deal->cards, card, gpu);
	}
}

void cards_deal(struct layout *layout, struct cards *cards)
{
	struct deal deal = { .layout = layout, .cards = cards };

	measure(&deal);
	form_groups(&deal);
	find_usual_group(&deal);
	find_indifferent_gpus(&deal);
	deal_evenly(&deal);
	keep_orphans(&deal);
	share_with_the_rest(&deal);
}
