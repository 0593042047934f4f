// SPDX-License-Identifier: GPL-2.0-or-later
/* What could not be decided about the cables, and what was not checked. A plan settles both. */
#include "agent/fleet/steps.h"

#define MOST_DIVIDED_TOLD 16
#define MOST_OVERLAPS_TOLD 16
#define MOST_SIDES 4

static void note_divided_rail(struct fleet *fleet, const struct group *group, int number)
{
	const struct tally *tally = &group->tallies[number];
	const struct leaf *told[MOST_SIDES];
	size_t sides = 0;

	fleet_note(
		fleet, NULL,
		"Rail %d of group %d is not on one leaf: %zu of its nodes %s wired one way and %zu "
		"otherwise, and only a plan (--plan) can say which is right",
		number, group->number, tally->most, tally->most == 1 ? "is" : "are",
		tally->total - tally->most);
	for_each_entry(member, group->members, group->count) {
		const struct rail *rail = member_rail(*member, number);
		AUTO_HOSTS struct hosts hosts = { 0 };
		bool news = rail && rail->leaf && sides < MOST_SIDES;

		for_each_entry(leaf, told, sides)
			news = news && *leaf != rail->leaf;
		if (!news)
			continue;
		told[sides++] = rail->leaf;
		for_each_entry(other, group->members, group->count) {
			const struct rail *same = member_rail(*other, number);

			if (same && same->leaf == rail->leaf)
				hosts_add(&hosts, (*other)->host);
		}
		fleet_note_side(fleet, rail->leaf->label, &hosts);
	}
}

static void mark_divided(struct member *member)
{
	for_each_member_rail(rail, member) {
		rail->divided = rail->leaf && rail->number != UNSET &&
				group_is_divided(member->group, rail->number);
		member->divided |= rail->divided;
	}
}

static bool is_planned(const struct group *group)
{
	for_each_entry(member, group->members, group->count)
		if (!(*member)->planned)
			return false;
	return true;
}

static void note_divided_rails(struct fleet *fleet)
{
	for_each_member(member, fleet) {
		const struct group *group = member->group;

		if (member_is_aligned(member) && !member->planned)
			mark_divided(member);
		if (!member_leads_group(member) || is_planned(group))
			continue;
		for (int number = 0; number < group->width; number++)
			if (group_is_divided(group, number) &&
			    ++fleet->divided_rails <= MOST_DIVIDED_TOLD)
				note_divided_rail(fleet, group, number);
	}
	if (fleet->divided_rails > MOST_DIVIDED_TOLD)
		fleet_note(fleet, NULL, "%zu more rails are divided like that",
			   fleet->divided_rails - MOST_DIVIDED_TOLD);
}

enum gap {
	GAP_SCATTERED,
	GAP_TOP_OF_RACK,
	GAP_ALONE,
	GAP_UNNUMBERED,
	GAP_SWITCHLESS,
	GAP_UNKNOWN,
	GAP_PARTLY_UNKNOWN,
	GAP_NONE,
};

static const char *const gap_texts[GAP_NONE] = {
	[GAP_SCATTERED] = "not rail-aligned: a rail's number does not tell its switch, so no cable "
			  "is called crossed",
	[GAP_TOP_OF_RACK] = "not rail-aligned: all rails of a node go to one switch, as with a "
			    "top-of-rack design, so no cable is called crossed",
	[GAP_ALONE] = "cabling not checked: no other node has most of the same leaves",
	[GAP_UNNUMBERED] = "cabling not checked for rails that like nodes do not have, as their "
			   "numbers cannot be told",
	[GAP_SWITCHLESS] = "cabling not checked: the cables end at no switch",
	[GAP_UNKNOWN] =
		"cabling not checked: the reports name no switch. `railhead check` records them on "
		"InfiniBand, as root. On Ethernet it takes lldpd, and `railhead accept` or the "
		"timer",
	[GAP_PARTLY_UNKNOWN] = "cabling partly checked: the switches of some rails are not known",
};

static enum gap gap_of(const struct member *member)
{
	static const enum gap of_group[] = {
		[ALONE] = GAP_ALONE, [TOP_OF_RACK] = GAP_TOP_OF_RACK, [SCATTERED] = GAP_SCATTERED
	};
	size_t known = 0, switchless = 0, unnumbered = 0;

	if (member->planned || member->width < 2 || !member->rail_count)
		return GAP_NONE;
	for_each_member_rail(rail, member) {
		known += rail->leaf != NULL;
		switchless += rail->switchless;
		unnumbered += rail->leaf && rail->number == UNSET;
	}
	if (unnumbered)
		return GAP_UNNUMBERED;
	if (member_is_aligned(member))
		return known + switchless < member->rail_count ? GAP_PARTLY_UNKNOWN : GAP_NONE;
	if (member->group)
		return of_group[member->group->alignment];
	return switchless ? GAP_SWITCHLESS : GAP_UNKNOWN;
}

static void note_gaps(struct fleet *fleet)
{
	for (enum gap gap = 0; gap < GAP_NONE; gap++) {
		AUTO_HOSTS struct hosts hosts = { 0 };

		for_each_member(member, fleet)
			if (gap_of(member) == gap)
				hosts_add(&hosts, member->host);
		fleet_note(fleet, &hosts, "%s", gap_texts[gap]);
	}
}

/* Leaves of unequal size give such groups, but so does one mistake made on many nodes. */
static void note_overlaps(struct fleet *fleet)
{
	size_t count = 0;

	for_each_member(member, fleet) {
		AUTO_HOSTS struct hosts hosts = { 0 };

		if (!member_leads_group(member) || !member->group->overlaps ||
		    is_planned(member->group) || ++count > MOST_OVERLAPS_TOLD)
			continue;
		if (count == 1)
			fleet_note(fleet, NULL,
				   "Some groups share only a part of their leaves, which is taken "
				   "as the design, so compare them with your plan");
		for_each_entry(other, member->group->members, member->group->count)
			hosts_add(&hosts, (*other)->host);
		fleet_note_side(fleet, str_format("group %d", member->group->number).s, &hosts);
	}
	if (count > MOST_OVERLAPS_TOLD)
		fleet_note(fleet, NULL, "%zu more groups share leaves like that",
			   count - MOST_OVERLAPS_TOLD);
}

void fleet_note_cabling(struct fleet *fleet)
{
	note_divided_rails(fleet);
	note_overlaps(fleet);
	note_gaps(fleet);
}
