// SPDX-License-Identifier: GPL-2.0-or-later
/* Which model and build of card the rails are. */
#include "policy/roles/pairing.h"
#include "probes/facts/models.h"

/* All VFs have one ID, and only their class keeps a guest's fabric from its front end. */
int64_t card_model_key(const struct card *card)
{
	const struct function *function = card_first_function(card);

	return function->vendor.value << 32 | function->device.value << 16 |
	       (is_true(function->vf) ? function->class.value : 0);
}

static int64_t model_rank(const struct card *card)
{
	const struct model *model = model_of(card_first_function(card));

	return (int64_t)card->declared << 60 | (int64_t)(model ? model->rank : 0) << 48 |
	       card_model_key(card);
}

/* Sources that show no `physfn` link leave such VFs in. */
static bool is_vf_of_visible_card(const struct layout *layout, const struct function *function)
{
	for_each_nic(port, layout)
		if (is_true(function->vf) && !is_true(port->function->vf) &&
		    function_parent(function) &&
		    function_parent(port->function) == function_parent(function) &&
		    port->function->vendor.value == function->vendor.value)
			return true;
	return false;
}

static void start_card(const struct layout *layout, const struct fabric_port *first,
		       struct card *ret_card)
{
	*ret_card = (struct card){ .nearest_gpu = DISTANCE_SYS };
	for_each_gpu(gpu, layout) {
		enum distance distance = distance_between(gpu->function, first->dma);

		if (first->gpu_of_lost_dma == gpu->function)
			distance = DISTANCE_PXB;
		ret_card->to_gpu[gpu - layout->gpus] = distance;
		ret_card->bridges_to_gpu[gpu - layout->gpus] =
			bridges_between(gpu->function, first->dma);
		ret_card->nearest_gpu = MIN(ret_card->nearest_gpu, distance_tier(distance));
	}
	for_each_nic(port, layout)
		ret_card->functions += address_card(port->function->address) ==
					       address_card(first->function->address) &&
				       !is_vf_of_visible_card(layout, port->function);
}

static void gather(struct layout *layout, struct cards *cards)
{
	struct card *card = NULL;

	cards->count = 0;
	for_each_nic(port, layout) {
		if (port->role != ROLE_RAIL &&
		    (port->role != ROLE_OTHER || is_vf_of_visible_card(layout, port->function)))
			continue;
		if (!card || address_card(card_first_function(card)->address) !=
				     address_card(port->function->address)) {
			card = &cards->list[cards->count++];
			start_card(layout, port, card);
		}
		card->ports[card->port_count++] = port;
		card->declared |= port->role == ROLE_RAIL;
	}
}

static int gpus_served(const struct layout *layout, const struct cards *cards, int64_t key)
{
	int served = 0;

	for_each_gpu_index(gpu, layout) {
		int nearest = INT_MAX, nearest_of_model = INT_MAX;

		for_each_card(card, cards) {
			int tier = distance_tier(card->to_gpu[gpu]);

			/* All shared switches count alike, or a nearer storage card would win. */
			tier = MAX(tier, DISTANCE_PXB);
			nearest = MIN(nearest, tier);
			if (card_model_key(card) == key)
				nearest_of_model = MIN(nearest_of_model, tier);
		}
		served += nearest_of_model == nearest;
	}
	return served;
}

/*
 * The better model wins a near tie too, or the loss of one card would hand the role to another
 * model that lies beside every GPU as well.
 */
static void choose_model(struct layout *layout, struct cards *cards)
{
	const struct card *best = NULL;
	int served[MAX_NICS] = { 0 }, most = 0;

	for_each_card(card, cards) {
		const struct card *like = cards->list;

		while (card_model_key(like) != card_model_key(card))
			like++;
		served[card - cards->list] =
			like < card ? served[like - cards->list]
				    : gpus_served(layout, cards, card_model_key(card));
		most = MAX(most, served[card - cards->list]);
	}
	for_each_card(card, cards) {
		if (most && 2 * served[card - cards->list] <= most)
			continue;
		layout->model_tie |= best && card_model_key(card) != card_model_key(best);
		if (!best || model_rank(card) > model_rank(best))
			best = card;
	}
	for_each_card(card, cards)
		card->eligible =
			card->declared || (best && card_model_key(card) == card_model_key(best));
}

/*
 * Of two cards of one product, the one with fewer functions has lost one. Of two products, the one
 * with fewer functions is the rail.
 */
static bool wins_tie(const struct card *card, const struct card *other)
{
	if (card_first_function(card)->subsystem.value ==
	    card_first_function(other)->subsystem.value)
		return card->functions > other->functions;
	return card->functions < other->functions;
}

/* A card of the most common build among those that lie as rails do. */
static const struct card *usual_card(const struct cards *cards)
{
	enum distance reach = DISTANCE_SYS;
	const struct card *best = NULL;
	size_t best_share = 0;

	for_each_card(card, cards)
		if (card->eligible && card->nearest_gpu <= DISTANCE_PXB)
			reach = DISTANCE_PXB;
	for_each_card(card, cards) {
		size_t share = 0;

		if (!card->eligible || card->nearest_gpu > reach)
			continue;
		for_each_card(other, cards)
			share += other->eligible && other->nearest_gpu <= reach &&
				 card_first_function(other)->subsystem.value ==
					 card_first_function(card)->subsystem.value &&
				 other->functions == card->functions;
		if (share > best_share || (share == best_share && best && wins_tie(card, best))) {
			best = card;
			best_share = share;
		}
	}
	return best;
}

/* Whether each GPU that this card is nearest to has a card of the usual product of its own. */
static bool is_surplus(const struct layout *layout, const struct cards *cards,
		       const struct card *card, int64_t product)
{
	enum distance near = card->nearest_gpu;
	size_t gpus = 0, usual = 0;

	for_each_gpu_index(gpu, layout)
		gpus += distance_tier(card->to_gpu[gpu]) == near;
	for_each_card(other, cards) {
		bool beside = false;

		for_each_gpu_index(gpu, layout)
			beside |= distance_tier(card->to_gpu[gpu]) == near &&
				  distance_tier(other->to_gpu[gpu]) <= MAX(near, DISTANCE_PXB);
		usual += beside && other->eligible &&
			 card_first_function(other)->subsystem.value == product;
	}
	return usual >= gpus;
}

/* Whether the port on which the usual card hangs in its switch is empty in this card's switch. */
static bool usual_place_is_vacant(const struct node *node, const struct function *card,
				  const struct function *usual)
{
	const struct function *port = function_parent(card), *place;

	if (!port || !function_parent(port) || !function_parent(usual))
		return false;
	place = node_find(node,
			  address_make(address_domain(port->address), address_bus(port->address),
				       address_device(usual->parent.value),
				       address_function(usual->parent.value)));
	return place && is_vacant(place);
}

/*
 * Another product is a rail only as a replacement. Beside the empty slot of a rail, or where its
 * like is surplus at another GPU, it is a storage card whose neighbour has vanished.
 */
static bool is_other_kind(const struct layout *layout, const struct cards *cards,
			  const struct card *card, const struct function *usual)
{
	int64_t product = usual->subsystem.value;

	if (card_first_function(card)->subsystem.value == product)
		return false;
	for_each_card(like, cards)
		if (card_model_key(like) == card_model_key(card) &&
		    card_first_function(like)->subsystem.value ==
			    card_first_function(card)->subsystem.value &&
		    is_surplus(layout, cards, like, product))
			return true;
	return usual_place_is_vacant(layout->node, card_first_function(card), usual);
}

void cards_find(struct layout *layout, struct cards *cards)
{
	const struct card *usual;

	gather(layout, cards);
	cards_drop_plain_ethernet(layout, cards);
	cards_drop_front_end(layout, cards);
	choose_model(layout, cards);
	for_each_card(card, cards)
		for (size_t i = 0; i < card->port_count; i++)
			card->ports[i]->stray = card->eligible;
	usual = layout->gpu_count ? usual_card(cards) : NULL;
	if (!usual)
		return;
	/* Storage cards are often the rails' chip on another board, with two ports. */
	for_each_card(card, cards)
		if (card->eligible && !card->declared &&
		    (card->functions > usual->functions ||
		     is_other_kind(layout, cards, card, card_first_function(usual))))
			card->eligible = false;
}
