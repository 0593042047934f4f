// SPDX-License-Identifier: GPL-2.0-or-later
/* The cables that are not where the plan or their group has them, and how to mend those. */
#include "agent/fleet/plan.h"
#include "agent/fleet/steps.h"

/* The leaf on which the rail belongs, if its cable must move; else NULL. */
static const struct leaf *leaf_to_move_to(const struct member *member, const struct rail *rail)
{
	const struct leaf *usual;

	if (rail->planned)
		return rail->planned->outcome == CABLE_WRONG ? rail->planned->leaf : NULL;
	if (member->planned || !member_is_aligned(member) || (!rail->leaf && !rail->switchless))
		return NULL;
	usual = group_leaf(member->group, rail->number);
	return usual == rail->leaf ? NULL : usual;
}

static void find_miscables(struct fleet *fleet)
{
	for_each_member(member, fleet) {
		for_each_member_rail(rail, member) {
			const struct leaf *usual = leaf_to_move_to(member, rail);

			if (!usual)
				continue;
			append(fleet->miscables, fleet->miscable_count,
			       (struct miscable){ .member = member, .rail = rail, .usual = usual });
			member->miscable_count++;
		}
	}
	for (size_t i = fleet->miscable_count; i--;) {
		struct miscable *miscable = &fleet->miscables[i];
		struct leaf *leaf = miscable->rail->leaf;

		miscable->rail->miscable = miscable;
		if (leaf) {
			miscable->next_on_leaf = leaf->miscables;
			leaf->miscables = miscable;
		}
	}
}

/* Without a plan, any port of the right leaf will do. */
static bool holds_place_of(const struct miscable *holder, const struct miscable *miscable)
{
	const struct planned_cable *planned = miscable->rail->planned;

	if (holder->rail->leaf != miscable->usual)
		return false;
	return !planned || !planned->port ||
	       ports_agree(planned->port, holder->rail->switch_port) == PORTS_SAME;
}

/* Gives each cable the port of another that must leave its leaf. */
static void find_successors(struct fleet *fleet, bool only_swaps, bool only_same_node)
{
	for_each_entry(miscable, fleet->miscables, fleet->miscable_count) {
		for (struct miscable *other = miscable->usual->miscables;
		     other && !miscable->successor; other = other->next_on_leaf) {
			if (other->claimed ||
			    (only_same_node && other->member != miscable->member) ||
			    !holds_place_of(other, miscable) ||
			    (only_swaps && (!holds_place_of(miscable, other) || other->successor ||
					    miscable->claimed)))
				continue;
			miscable->successor = other;
			other->claimed = true;
			if (only_swaps) {
				other->successor = miscable;
				miscable->claimed = true;
			}
		}
	}
}

static const char *remedy(struct fleet *fleet, const struct miscable *miscable)
{
	const struct miscable *other = miscable->successor;

	if (!other && miscable->rail->planned && miscable->rail->planned->port)
		return fleet_keep(fleet, "move it to %s", miscable_destination(miscable).s);
	if (!other)
		return fleet_keep(fleet, "move it to a free port of %s", miscable->usual->label);
	if (miscable_is_swap(miscable))
		return fleet_keep(fleet, "swap it with %s %s", other->member->host,
				  rail_name(other->rail).s);
	return fleet_keep(fleet, "move it to %s, which %s %s must leave",
			  rail_far_end(other->rail).s, other->member->host,
			  rail_name(other->rail).s);
}

struct str miscable_destination(const struct miscable *miscable)
{
	if (miscable->rail->planned)
		return planned_far_end(miscable->rail->planned);
	return str_format("%s", miscable->usual->label);
}

struct str rail_name(const struct rail *rail)
{
	if (rail->number == UNSET)
		return str_format("rail at %s", address_text(rail->nic).s);
	return str_format("rail %d", rail->number);
}

struct str rail_far_end(const struct rail *rail)
{
	struct str text = str_format("%s", rail->leaf ? rail->leaf->label : "no switch");

	if (rail->leaf && rail->switch_port)
		str_join(&text, " ", "port %s", rail->switch_port);
	return text;
}

void fleet_judge_cables(struct fleet *fleet)
{
	find_miscables(fleet);
	/* What can be mended at the back of one node comes first. */
	find_successors(fleet, true, true);
	find_successors(fleet, true, false);
	find_successors(fleet, false, true);
	find_successors(fleet, false, false);
	for_each_entry(miscable, fleet->miscables, fleet->miscable_count) {
		miscable->remedy = remedy(fleet, miscable);
		miscable->message = fleet_keep(
			fleet, "%s %s is on %s, %s %s; %s", miscable->member->host,
			rail_name(miscable->rail).s, rail_far_end(miscable->rail).s,
			miscable->rail->planned ? "the plan has it on" : "its group's is on",
			miscable_destination(miscable).s, miscable->remedy);
	}
}
