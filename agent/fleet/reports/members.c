// SPDX-License-Identifier: GPL-2.0-or-later
/* From all the reports to one member a machine. A good report must not hide a bad one. */
#include <fnmatch.h>

#include "agent/fleet/host_names.h"
#include "agent/fleet/steps.h"

/* No server restarts in less. */
#define QUICKEST_REBOOT 30
/* By which a clock may be set after a boot. */
#define CLOCK_SLACK 600
/* Bounds the work where every machine has one name. */
#define MOST_TWINS_TRIED 256
#define MOST_TWINS_TOLD 8

static int compare_hosts(const void *a, const void *b)
{
	return host_compare(((const struct member *)a)->host, ((const struct member *)b)->host);
}

static int compare_short_names(const void *a, const void *b)
{
	return strcmp(name_in_brief(((const struct member *)a)->host).s,
		      name_in_brief(((const struct member *)b)->host).s);
}

static int compare_newest_first(const void *a, const void *b)
{
	const struct member *left = a, *right = b;
	int order = ORDER(right->instant, left->instant);

	if (!order)
		order = ORDER(right->verdict, left->verdict);
	if (!order)
		order = strcmp(left->path, right->path);
	return order;
}

static int compare_hosts_then_newest(const void *a, const void *b)
{
	return compare_hosts(a, b) ?: compare_newest_first(a, b);
}

/* Ansible's fetch gives every node's file the same name, so the whole path may be needed. */
static void name_the_nameless(struct fleet *fleet)
{
	for_each_member(member, fleet) {
		const char *file = basename(member->path), *suffix = strcasestr(file, ".json");
		bool ends_so = fnmatch("?*.json", file, FNM_CASEFOLD) == 0 ||
			       fnmatch("?*.json.gz", file, FNM_CASEFOLD) == 0;
		size_t length = ends_so ? (size_t)(suffix - file) : strlen(file);

		if (member->nameless)
			member->host = fleet_keep(fleet, "%.*s", (int)length, file);
	}
	sort_array(fleet->members, fleet->member_count, compare_hosts);
	for_each_run(first, length, fleet->members, fleet->member_count, compare_hosts)
		for_each_entry(member, fleet->members + first, length)
			if (member->nameless && length > 1)
				member->host = fleet_keep(fleet, "%s", member->path);
}

static bool has_serials(const struct member *member)
{
	for_each_member_rail(rail, member)
		if (rail->serial)
			return true;
	return false;
}

static bool share_a_card(const struct member *a, const struct member *b)
{
	for_each_member_rail(one, a)
		for_each_member_rail(other, b)
			if (one->serial && one->serial == other->serial)
				return true;
	return false;
}

static bool are_of_two_boots(const struct member *newer, const struct member *older)
{
	return *newer->boot_id && *older->boot_id && newer->boot_id != older->boot_id &&
	       older->instant != UNSET;
}

static bool were_up_at_once(const struct member *newer, const struct member *older)
{
	return are_of_two_boots(newer, older) &&
	       newer->uptime > newer->instant - older->instant + CLOCK_SLACK;
}

/* A repair changes some cards, not all. And one machine is never in two boots at once. */
static bool are_two_machines(const struct member *newer, const struct member *older)
{
	if (newer->nameless)
		return true;
	if (are_of_two_boots(newer, older) && newer->instant - older->instant < QUICKEST_REBOOT)
		return true;
	if (has_serials(newer) && has_serials(older) &&
	    (newer->rail_count > 1 || share_a_card(newer, older)))
		return !share_a_card(newer, older);
	return were_up_at_once(newer, older);
}

static bool have_one_domain(const struct member *members, size_t count)
{
	const char *full_name = "";

	for_each_entry(member, members, count) {
		if (names_differ_in_domain(full_name, member->host))
			return false;
		if (strchr(member->host, '.'))
			full_name = member->host;
	}
	return true;
}

/*
 * Of reports with one short name, those of one machine get the name that its newest has. Beside
 * gpu1.east and gpu1.west, only the cards can tell whose a report is.
 */
static void unify_names(struct member *members, size_t count)
{
	bool one_domain = have_one_domain(members, count);

	sort_array(members, count, compare_newest_first);
	for (size_t i = 1; i < count; i++) {
		struct member *older = &members[i];

		for_each_entry(newer, members, MIN(i, (size_t)MOST_TWINS_TRIED)) {
			if (older->nameless || are_two_machines(newer, older))
				continue;
			if (one_domain ||
			    (share_a_card(newer, older) && !were_up_at_once(newer, older))) {
				older->host = newer->host;
				break;
			}
		}
	}
}

static struct rail *same_rail(const struct member *member, pci_address nic)
{
	for_each_member_rail(rail, member)
		if (rail->nic == nic)
			return rail;
	return NULL;
}

/* Takes the faults of the checks whose names start so. */
static void take_faults(struct member *member, const struct member *other, const char *prefix)
{
	for_each_entry(fault, other->faults, other->fault_count) {
		bool blocks = fault->status > STATUS_WARN && other->verdict > VERDICT_DEGRADED;
		enum verdict verdict = blocks ? other->verdict : VERDICT_DEGRADED;

		if (!text_after(fault->check, prefix))
			continue;
		member_add_fault(member, *fault);
		if (verdict > member->verdict) {
			member->verdict = verdict;
			member->reason = fault->message;
		}
	}
	for_each_member_rail(faulty, other) {
		struct rail *rail = same_rail(member, faulty->nic);

		if (rail && faulty->status > rail->status && text_after(faulty->check, prefix)) {
			rail->status = faulty->status;
			rail->check = faulty->check;
		}
	}
}

static void take_measurements(struct fleet *fleet, struct member *member,
			      const struct member *accepted)
{
	AUTO_FREE struct trait *traits = NULL;
	size_t count = 0;

	for_each_entry(trait, member->traits, member->trait_count)
		append(traits, count, *trait);
	for_each_entry(trait, accepted->traits, accepted->trait_count) {
		const struct rail *rail = same_rail(member, trait->subject);

		if (trait->scale == SCALE_NONE || !rail ||
		    rail->serial != accepted->rails[trait->rail].serial)
			continue;
		append(traits, count, *trait);
		traits[count - 1].rail = (int16_t)(rail - member->rails);
	}
	member->traits = pool_copy(&fleet->pool, traits, count * sizeof(*traits));
	member->trait_count = count;
}

/* Only `accept` sends traffic. It may also know switches that the later report does not. */
static void take_figures(struct fleet *fleet, struct member *member, const struct member *accepted)
{
	for_each_member_rail(tested, accepted) {
		struct rail *rail = same_rail(member, tested->nic);

		if (!rail || rail->serial != tested->serial)
			continue;
		rail->bandwidth = tested->bandwidth;
		rail->traffic = tested->traffic;
		if (rail->switch_id || rail->switchless)
			continue;
		rail->switch_id = tested->switch_id;
		rail->switch_name = tested->switch_name;
		rail->switch_port = tested->switch_port;
	}
	take_measurements(fleet, member, accepted);
}

/* A failed `accept` stands until another passes, however old it is. */
static void take_failure(struct fleet *fleet, struct member *member, const struct member *accepted)
{
	take_faults(member, accepted, "accept.");
	if (accepted->verdict > VERDICT_DEGRADED && member->verdict <= VERDICT_DEGRADED)
		fleet_add_fault(fleet, member, NULL, STATUS_FAIL, "fleet.accept",
				fleet_keep(fleet, "its last `accept`, at %s, failed: %s",
					   accepted->time, accepted->reason),
				"Run `railhead accept` on it again.");
}

static void take_acceptance(struct fleet *fleet, struct member *member,
			    const struct member *accepted)
{
	const struct terms *terms = &fleet->terms;

	member->run = RUN_ACCEPT;
	take_failure(fleet, member, accepted);
	if (!terms->max_age || terms->now - accepted->instant <= terms->max_age)
		take_figures(fleet, member, accepted);
}

static void drop(struct fleet *fleet, const struct member *older, const struct member *newer)
{
	const char *reason = fleet_keep(fleet, "%s report of %s counts: %s",
					newer->time == older->time ? "another" : "a newer",
					newer->host, newer->path);

	if (older->verdict > newer->verdict)
		reason = fleet_keep(fleet, "%s; this one says %s: %s", reason,
				    verdict_names[older->verdict], older->reason);
	fleet_add_unread(fleet, older->path, reason, true);
}

/* The latest report of each kind counts, and a partial run only adds its faults. */
static void merge(struct fleet *fleet, struct member *member, struct member *older)
{
	if (member->run == RUN_PARTIAL) {
		struct member partial = *member;

		*member = *older;
		*older = partial;
		take_faults(member, older, "");
	} else if (member->run == RUN_CHECK && older->run == RUN_ACCEPT) {
		take_acceptance(fleet, member, older);
	} else if (older->met_peer && !member->met_peer && older->verdict > VERDICT_DEGRADED) {
		/* Loopback does not use the cable, which may be what failed. */
		take_failure(fleet, member, older);
	} else {
		drop(fleet, older, member);
	}
	member->met_peer |= older->met_peer;
	member_free(older);
}

/* Among those of its name that end the first `kept` members. */
static struct member *same_machine(struct fleet *fleet, size_t kept, const struct member *member)
{
	for (size_t tried = 1; tried <= MIN(kept, (size_t)MOST_TWINS_TRIED); tried++) {
		struct member *newer = &fleet->members[kept - tried];

		if (newer->host != member->host)
			break;
		if (!are_two_machines(newer, member))
			return newer;
	}
	return NULL;
}

static void tell_twins(struct fleet *fleet, struct member *twins, size_t count)
{
	const char *paths = "";

	for_each_entry(twin, twins, MIN(count, (size_t)MOST_TWINS_TOLD))
		paths = fleet_keep(fleet, "%s%s%s (%s)", paths, *paths ? ", " : "", twin->path,
				   verdict_names[twin->verdict]);
	for_each_entry(twin, twins, count) {
		twin->has_twin = true;
		fleet_add_fault(
			fleet, twin, NULL, STATUS_WARN, "fleet.name",
			fleet_keep(fleet, "%zu machines have this name, and each counts: %s%s",
				   count, paths, count > MOST_TWINS_TOLD ? " and more" : ""),
			"Give each its own host name. If one has replaced the other, remove the "
			"old report.");
	}
}

void fleet_settle_members(struct fleet *fleet)
{
	size_t kept = 0;

	name_the_nameless(fleet);
	sort_array(fleet->members, fleet->member_count, compare_short_names);
	for_each_run(first, length, fleet->members, fleet->member_count, compare_short_names)
		unify_names(fleet->members + first, length);
	sort_array(fleet->members, fleet->member_count, compare_hosts_then_newest);
	for_each_member(member, fleet) {
		struct member *newer = same_machine(fleet, kept, member);

		if (newer)
			merge(fleet, newer, member);
		else
			fleet->members[kept++] = *member;
	}
	fleet->member_count = kept;
	for_each_run(first, length, fleet->members, fleet->member_count, compare_hosts)
		if (length > 1)
			tell_twins(fleet, fleet->members + first, length);
}
