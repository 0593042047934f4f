// SPDX-License-Identifier: GPL-2.0-or-later
/* The hosts that should have a report, against those that have one. */
#include "agent/fleet/host_names.h"
#include "agent/fleet/steps.h"

static void mark_expected(struct fleet *fleet, bool *expected)
{
	AUTO(host_index_free) struct host_index index = host_index_of(fleet);
	const struct hosts *hosts = fleet->terms.expected;

	for_each_entry(name, hosts->names, hosts->count) {
		const struct host_key *keys;
		size_t count = host_index_find(&index, *name, &keys);
		bool found = false;

		for_each_entry(key, keys, count) {
			if (names_differ_in_domain(*name, key->member->host))
				continue;
			expected[key->member - fleet->members] = true;
			found = true;
		}
		if (!found)
			hosts_add(&fleet->missing, *name);
	}
}

void fleet_find_missing(struct fleet *fleet)
{
	AUTO_FREE bool *expected = alloc_zeroed(fleet->member_count * sizeof(*expected));
	AUTO_HOSTS struct hosts others = { 0 };
	size_t kept = 0;

	if (!fleet->terms.expected)
		return;
	mark_expected(fleet, expected);
	for_each_member(member, fleet) {
		bool is_other = !expected[member - fleet->members];

		if (is_other && fleet->terms.only_expected) {
			member_free(member);
			continue;
		}
		if (is_other)
			hosts_add(&others, member->host);
		fleet->members[kept++] = *member;
	}
	fleet->member_count = kept;
	fleet_note(fleet, &others, "not among the expected hosts, and compared all the same");
}
