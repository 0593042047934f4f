// SPDX-License-Identifier: GPL-2.0-or-later
/* The steps of pairing, and where the policy's count and its named rails overrule the tree. */
#include "policy/roles/pairing.h"

static int rail_functions(const struct cards *cards)
{
	int count = 0;

	for_each_card(card, cards)
		count += card->rail ? (int)card->port_count : 0;
	return count;
}

/* How many rails hang on the same port of their switch as this card does. */
static int placed_alike(const struct cards *cards, const struct card *card)
{
	int count = 0;

	for_each_card(other, cards)
		count += other->rail &&
			 address_device(other->ports[0]->function->parent.value) ==
				 address_device(card->ports[0]->function->parent.value);
	return count;
}

/* Of a GPU's cards, the one that lies least as the rails do. */
static struct card *likeliest_spare(struct cards *cards, size_t gpu)
{
	struct card *spare = NULL;

	for_each_card(card, cards)
		if (card->serves[gpu] && !card->declared && card->gpu_count == 1 &&
		    (!spare || placed_alike(cards, card) <= placed_alike(cards, spare)))
			spare = card;
	return spare;
}

/* Where the policy counts fewer rails than were found, second cards and second ports are spares. */
static void trim_to_policy(struct layout *layout, struct cards *cards)
{
	int wanted = layout->policy->rail_count, rail_cards = 0;

	if (wanted <= 0 || rail_functions(cards) <= wanted)
		return;
	layout->guessed = true;
	for_each_gpu_index(gpu, layout) {
		struct card *spare;

		while (cards->of_gpu[gpu] > howmany(wanted, (int)layout->gpu_count) &&
		       (spare = likeliest_spare(cards, gpu))) {
			spare->rail = spare->serves[gpu] = false;
			spare->gpu_count--;
			cards->of_gpu[gpu]--;
		}
	}
	for_each_card(card, cards)
		rail_cards += card->rail;
	/* The count is nearer to one port a card than to two, even with a card missing. */
	for_each_card(card, cards)
		if (2 * wanted < 3 * rail_cards && card->rail && !card->declared)
			card->port_count = 1;
}

/* A card that the policy calls a rail goes to the nearest of the GPUs that have the fewest. */
static void place_declared(const struct layout *layout, struct cards *cards)
{
	for_each_card(card, cards) {
		size_t best = 0;

		if (!card->declared || card->rail)
			continue;
		card->rail = true;
		for_each_gpu_index(gpu, layout)
			if (cards->of_gpu[gpu] < cards->of_gpu[best] ||
			    (cards->of_gpu[gpu] == cards->of_gpu[best] &&
			     card->to_gpu[gpu] < card->to_gpu[best]))
				best = gpu;
		if (layout->gpu_count)
			cards_give(cards, card, best);
	}
}

static void choose_for_cpu_node(const struct layout *layout, struct cards *cards)
{
	int wanted = MAX(layout->policy->rail_count, 1);

	for_each_card(card, cards)
		if (card->declared)
			wanted -= (int)card->port_count;
	for_each_card(card, cards) {
		if (wanted <= 0 || !card->eligible || card->declared)
			continue;
		if (layout->policy->rail_count > 0)
			card->port_count = MIN(card->port_count, (size_t)wanted);
		card->rail = true;
		wanted -= (int)card->port_count;
	}
}

/* When the policy names as many rails as it counts, there is nothing to find. */
static void keep_only_declared(const struct layout *layout, struct cards *cards)
{
	int declared = 0;

	for_each_rail(port, layout)
		declared++;
	if (layout->policy->rail_count == UNSET || declared < layout->policy->rail_count)
		return;
	for_each_card(card, cards) {
		size_t kept = 0;

		card->eligible = card->declared;
		for (size_t i = 0; card->declared && i < card->port_count; i++)
			if (card->ports[i]->role == ROLE_RAIL)
				card->ports[kept++] = card->ports[i];
		if (card->declared)
			card->port_count = kept;
	}
}

static void add_pairs(struct layout *layout, const struct card *card, struct gpu *gpu)
{
	for (size_t i = 0; i < card->port_count; i++) {
		layout->pairs[layout->pair_count++] =
			(struct pair){ .gpu = gpu,
				       .rail = card->ports[i],
				       .distance = gpu ? card->to_gpu[gpu - layout->gpus]
						       : DISTANCE_SYS };
		card->ports[i]->role = ROLE_RAIL;
		card->ports[i]->stray = false;
		if (gpu)
			gpu->rails++;
	}
}

static void record(struct layout *layout, const struct cards *cards)
{
	int64_t rails[MAX_GPUS];
	size_t served = 0;

	for_each_gpu(gpu, layout) {
		for_each_card(card, cards)
			if (card->serves[gpu - layout->gpus])
				add_pairs(layout, card, gpu);
		if (gpu->rails)
			rails[served++] = gpu->rails;
	}
	for_each_card(card, cards)
		if (card->rail && !card->gpu_count)
			add_pairs(layout, card, NULL);
	for_each_rail(port, layout)
		layout->rail_count++;
	layout->usual_rails = (int)most_common(rails, served, NULL);
}

void pair_gpus_with_rails(struct layout *layout)
{
	AUTO_FREE struct cards *cards = alloc_zeroed(sizeof(*cards));

	cards_find(layout, cards);
	cards_keep_one_fabric(layout, cards);
	cards_drop_uncabled_port(layout, cards);
	keep_only_declared(layout, cards);
	if (!layout->gpu_count && layout->policy->gpu_count == 0) {
		choose_for_cpu_node(layout, cards);
	} else {
		cards_deal(layout, cards);
		trim_to_policy(layout, cards);
	}
	place_declared(layout, cards);
	record(layout, cards);
}
