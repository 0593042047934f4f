// SPDX-License-Identifier: GPL-2.0-or-later
/* One IP address on two nodes, which neither can see for itself. */
#include "agent/fleet/steps.h"

#define LONGEST_LIST (sizeof((struct sentence){ 0 }.value) - 1)

struct holder {
	const char *address;
	struct member *member;
	struct rail *rail;
};

struct holders {
	struct holder *list;
	size_t count;
};

static int compare_addresses(const void *a, const void *b)
{
	return strcmp(((const struct holder *)a)->address, ((const struct holder *)b)->address);
}

static int compare_addresses_then_hosts(const void *a, const void *b)
{
	const struct holder *left = a, *right = b;

	return compare_addresses(a, b) ?: ORDER(left->member, right->member);
}

static void add_holders(struct fleet *fleet, struct member *member, struct rail *rail,
			struct holders *holders)
{
	AUTO_FREE char *copy = must(strdup(rail->addresses));

	for (char *rest = copy, *address; (address = strsep(&rest, " "));) {
		bool may_be_cut = !rest && strlen(rail->addresses) >= LONGEST_LIST;

		/* A link-local address may repeat on other links. */
		if (!*address || may_be_cut || text_after(address, "169.254."))
			continue;
		address[strcspn(address, "/")] = '\0';
		append(holders->list, holders->count,
		       (struct holder){ .address = fleet_keep_exact(fleet, address),
					.member = member,
					.rail = rail });
	}
}

static bool has_addresses(const struct member *member, const char *addresses)
{
	for_each_member_rail(rail, member)
		if (rail->addresses == addresses)
			return true;
	return false;
}

/*
 * A node that was renamed has reports of one boot under two names. Machines that were started from
 * one snapshot share a boot ID too, but not most of their addresses.
 */
static bool are_one_machine(const struct member *a, const struct member *b)
{
	size_t addressed = 0, shared = 0;

	if (a == b)
		return true;
	if (!*a->boot_id || a->boot_id != b->boot_id)
		return false;
	for_each_member_rail(rail, a) {
		addressed += rail->addresses != NULL;
		shared += rail->addresses && has_addresses(b, rail->addresses);
	}
	return 2 * shared > addressed;
}

static void judge_address(struct fleet *fleet, const struct holder *holders, size_t count)
{
	const struct holder *rival = NULL;

	for_each_entry(holder, holders, count)
		if (!rival && !are_one_machine(holders->member, holder->member))
			rival = holder;
	if (!rival)
		return;
	for_each_entry(holder, holders, count) {
		const struct holder *other = holder->member == holders->member ? rival : holders;

		fleet_add_fault(fleet, holder->member, holder->rail, STATUS_FAIL, "fleet.address",
				fleet_keep(fleet, "%s has the address %s, and so has %s %s",
					   rail_name(holder->rail).s, holder->address,
					   other->member->host, rail_name(other->rail).s),
				"Give each rail an address of its own.");
	}
}

void fleet_judge_addresses(struct fleet *fleet)
{
	struct holders holders = { 0 };

	for_each_member(member, fleet)
		for_each_member_rail(rail, member)
			if (rail->addresses)
				add_holders(fleet, member, rail, &holders);
	sort_array(holders.list, holders.count, compare_addresses_then_hosts);
	for_each_run(first, length, holders.list, holders.count, compare_addresses)
		judge_address(fleet, holders.list + first, length);
	free(holders.list);
}
