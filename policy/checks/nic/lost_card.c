// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/checks/nic/lost_card.h"

#define MOST_NAMED 2

/* The empty slots, wide enough for a rail, under the nearest switch that has any. */
static struct str empty_slots_beside(const struct node *node, const struct function *gpu)
{
	struct str slots = { "" };

	for (const struct function *above = function_parent(gpu); above && !slots.s[0];
	     above = function_parent(above))
		for_each_function(bridge, node)
			if (is_vacant(bridge) && known(bridge->slot) && is_below(bridge, above))
				str_join(&slots, " or ", "%.32s", bridge->slot.value);
	return slots;
}

/* Another GPU's second rail may be this one's first. */
static bool is_spare(const struct layout *layout, const struct fabric_port *port)
{
	for_each_pair(pair, layout)
		if (pair->rail == port && pair->gpu && pair->gpu->rails > layout->usual_rails)
			return true;
	return false;
}

static bool is_built_like_a_rail(const struct layout *layout, const struct function *card)
{
	for_each_rail(rail, layout)
		if (rail->function->subsystem.value == card->subsystem.value &&
		    !node_find(layout->node, address_card(rail->function->address) + 1) ==
			    !node_find(layout->node, card->address + 1))
			return true;
	return false;
}

static bool is_on_a_rails_card(const struct layout *layout, const struct fabric_port *port)
{
	for_each_rail(rail, layout)
		if (address_card(rail->function->address) == address_card(port->function->address))
			return true;
	return false;
}

static struct str misplaced_cards(const struct layout *layout)
{
	struct str cards = { "" };
	int named = 0;

	for_each_nic(port, layout)
		if (((port->stray && !is_on_a_rails_card(layout, port)) ||
		     is_spare(layout, port)) &&
		    address_function(port->function->address) == 0 &&
		    is_built_like_a_rail(layout, port->function) && named++ < MOST_NAMED)
			str_join(&cards, " or ", "%s", device_name(layout, port->function).s);
	return cards;
}

static void name_other_card(const struct layout *layout, const struct gpu *gpu,
			    struct finding *finding)
{
	for_each_nic(port, layout) {
		if (port->role == ROLE_OTHER &&
		    distance_between(gpu->function, port->dma) <= DISTANCE_PXB) {
			advise(finding,
			       "%s is beside the GPU, but is not the same kind of card as the "
			       "rails.",
			       device_name(layout, port->function).s);
			return;
		}
	}
}

void advise_on_lost_card(const struct layout *layout, const struct gpu *gpu,
			 struct finding *finding)
{
	struct str slots = empty_slots_beside(layout->node, gpu->function),
		   cards = misplaced_cards(layout);

	if (cards.s[0] && slots.s[0])
		advise(finding,
		       "%s may be in the wrong slot: move it to the empty slot %s, beside the GPU.",
		       cards.s, slots.s);
	else if (cards.s[0])
		advise(finding, "%s may be in the wrong slot: move it to the GPU's switch.",
		       cards.s);
	else if (slots.s[0])
		advise(finding,
		       "Slot %s, beside the GPU, looks empty. Power-cycle the node; then reseat, "
		       "replace or fit the card.",
		       slots.s);
	else
		advise(finding, "Power-cycle the node; if the card does not come back, reseat or "
				"replace it.");
	if (!cards.s[0] && !slots.s[0])
		name_other_card(layout, gpu, finding);
	advise(finding, "If the node is built this way, say so with `rails.count` or `ports` in "
			"the policy.");
}
