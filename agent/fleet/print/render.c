// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/fleet/print/render.h"

const char *const standing_names[MEMBER_STANDINGS] = { "ready", "degraded", "miscabled",
						       "reboot-required", "not-ready" };
const char *const traffic_names[TRAFFIC_COUNT] = { "none", "loopback", "peer" };

enum member_standing member_standing(const struct member *member)
{
	if (member->verdict == VERDICT_NOT_READY)
		return MEMBER_NOT_READY;
	if (member->verdict == VERDICT_REBOOT_REQUIRED)
		return MEMBER_REBOOT_REQUIRED;
	if (member->miscable_count)
		return MEMBER_MISCABLED;
	return member_verdict(member) == VERDICT_READY ? MEMBER_READY : MEMBER_DEGRADED;
}

size_t fleet_count_standing(const struct fleet *fleet, enum member_standing standing)
{
	size_t count = 0;

	for_each_member(member, fleet)
		count += member_standing(member) == standing;
	return count;
}

static size_t count_unchecked_cables(const struct plan *plan)
{
	return plan ? plan->counts[CABLE_UNSEEN] + plan->counts[CABLE_UNREPORTED] : 0;
}

size_t fleet_count_unreadable(const struct fleet *fleet)
{
	size_t count = 0;

	for_each_entry(unread, fleet->unread, fleet->unread_count)
		count += !unread->duplicate;
	return count;
}

enum verdict fleet_verdict(const struct fleet *fleet)
{
	enum verdict worst = VERDICT_READY;

	for_each_member(member, fleet)
		worst = MAX(worst, member_verdict(member));
	if (worst > VERDICT_DEGRADED || fleet->miscable_count || fleet_count_unreadable(fleet) ||
	    fleet->missing.count)
		return VERDICT_NOT_READY;
	if (fleet->outlier_count || fleet->split_facts || fleet->divided_rails ||
	    count_unchecked_cables(fleet->terms.plan))
		return VERDICT_DEGRADED;
	return worst;
}

static void add_count(struct str *text, size_t count, const char *what)
{
	if (count)
		str_join(text, "; ", "%zu %s%s", count, what, plural(count));
}

struct str fleet_headline(const struct fleet *fleet)
{
	struct str verdicts = { "" }, text;

	for (enum member_standing standing = 0; standing < MEMBER_STANDINGS; standing++)
		if (fleet_count_standing(fleet, standing))
			str_join(&verdicts, ", ", "%zu %s", fleet_count_standing(fleet, standing),
				 standing_names[standing]);
	text = str_format("%zu node%s", fleet->member_count, plural(fleet->member_count));
	if (fleet->member_count)
		str_join(&text, ": ", "%s", verdicts.s);
	add_count(&text, fleet->missing.count, "missing node");
	add_count(&text, fleet->miscable_count, "crossed cable");
	add_count(&text, count_unchecked_cables(fleet->terms.plan), "unchecked cable");
	add_count(&text, fleet->divided_rails, "divided rail");
	add_count(&text, fleet->outlier_count, "outlier");
	add_count(&text, fleet->split_facts, "split fact");
	add_count(&text, fleet_count_unreadable(fleet), "unread report");
	return text;
}

struct str fleet_alignment_text(const struct fleet *fleet)
{
	if (!fleet->aligned_groups)
		return (struct str){ "" };
	return str_format("%zu of %zu nodes are in %zu rail-aligned group%s", fleet->aligned_nodes,
			  fleet->member_count, fleet->aligned_groups,
			  plural(fleet->aligned_groups));
}

bool fleet_next_batch(const struct fleet *fleet, struct outlier_batch *batch)
{
	size_t start = batch->first ? (size_t)(batch->first - fleet->outliers) + batch->count : 0;
	const struct outlier *least, *most, *outlier;

	hosts_free(&batch->hosts);
	if (start == fleet->outlier_count)
		return false;
	batch->first = least = most = &fleet->outliers[start];
	batch->count = 0;
	do {
		outlier = &batch->first[batch->count++];
		hosts_add(&batch->hosts, outlier->member->host);
		least = outlier->trait->amount < least->trait->amount ? outlier : least;
		most = outlier->trait->amount > most->trait->amount ? outlier : most;
	} while (!outlier->ends_batch);
	batch->found = str_format("%s", least->found);
	if (most->found != least->found)
		str_join(&batch->found, " to ", "%s", most->found);
	return true;
}

struct str outlier_place(const struct outlier *outlier)
{
	int rail = trait_rail(outlier->member, outlier->trait), place = outlier->trait->rail;
	struct str text = { "" };

	if (rail != UNSET)
		text = str_format("rail %d", rail);
	if (place != UNSET && outlier->member->rails[place].nic == outlier->trait->subject)
		str_join(&text, ", ", "%s", rail_device(&outlier->member->rails[place]).s);
	else if (outlier->trait->subject != UNSET)
		str_join(&text, ", ", "%s", address_text(outlier->trait->subject).s);
	return text;
}

struct str rail_device(const struct rail *rail)
{
	struct str text = str_format("%s", rail->rdma ? rail->rdma : "");

	str_join(&text, ", ", "%s", address_text(rail->nic).s);
	if (rail->slot)
		str_join(&text, ", ", "slot %s", rail->slot);
	return text;
}
