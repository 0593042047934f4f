/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which cards are the rails, and whose. It goes by IDs and by place in the tree alone, never by
 * a port's state, so that no fault moves a role. docs/platforms.md has the steps.
 */
#pragma once

#include "policy/roles/layout.h"

/* The functions of one NIC that could be rails, which lie side by side in layout->ports. */
struct card {
	struct fabric_port *ports[CARD_FUNCTIONS];
	size_t port_count;
	int functions; /* those that the policy took out too: they are part of the card's build */
	enum distance nearest_gpu; /* as a tier */
	bool declared;		   /* the policy calls it a rail */
	bool eligible;		   /* of the rails' model and build */
	bool rail;
	enum distance to_gpu[MAX_GPUS];
	uint8_t bridges_to_gpu[MAX_GPUS];
	bool serves[MAX_GPUS];
	int gpu_count; /* how many it serves */
};

struct cards {
	size_t count;
	struct card list[MAX_NICS];
	int of_gpu[MAX_GPUS]; /* how many serve it */
};

#define for_each_card(it, cards) for_each_entry(it, (cards)->list, (cards)->count)
#define for_each_gpu_index(it, layout) for (size_t it = 0; (it) < (layout)->gpu_count; (it)++)

/* PHB and NODE differ by little, and by chance of which root port a slot hangs on. */
static inline enum distance distance_tier(enum distance distance)
{
	return distance == DISTANCE_PHB ? DISTANCE_NODE : distance;
}

static inline const struct function *card_first_function(const struct card *card)
{
	return card->ports[0]->function;
}

static inline void cards_give(struct cards *cards, struct card *card, size_t gpu)
{
	card->rail = card->serves[gpu] = true;
	card->gpu_count++;
	cards->of_gpu[gpu]++;
}

/* Equal for cards of one model. */
int64_t card_model_key(const struct card *card);
/* Takes out of the list the cards that are no rails even if no other card is left. */
void cards_drop_front_end(struct layout *layout, struct cards *cards);
/* Likewise the Ethernet cards of which nothing shows that they are meant for RDMA. */
void cards_drop_plain_ethernet(const struct layout *layout, struct cards *cards);
/* Where the cards have a port on each fabric, keeps the policy's, or else the InfiniBand one. */
void cards_keep_one_fabric(struct layout *layout, struct cards *cards);
/* The one step that goes by a port's state: a split card's cable may be in either port. */
void cards_drop_uncabled_port(const struct layout *layout, struct cards *cards);
/* Lists the cards, and marks as eligible those that may be rails. */
void cards_find(struct layout *layout, struct cards *cards);
/* Makes rails of the eligible cards that lie as rails do, and gives them to their GPUs. */
void cards_deal(struct layout *layout, struct cards *cards);
void pair_gpus_with_rails(struct layout *layout);
