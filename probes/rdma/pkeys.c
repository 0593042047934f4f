// SPDX-License-Identifier: GPL-2.0-or-later
/* The partitions that an InfiniBand port is in. */
#include "probes/base/worker.h"
#include "probes/machine/reader.h"

/* The fact has room for these beside all that a policy can ask for. */
#define MOST_OTHER_PKEYS 16

static struct str list_missing(const struct nic *nic, const int *wanted, size_t count)
{
	struct str missing = { "" };

	for_each_entry(pkey, wanted, count)
		if (!is_true(pkeys_hold(nic, *pkey)))
			str_join(&missing, " ", "%s", pkey_text(*pkey).s);
	return missing;
}

static bool is_wanted(int64_t pkey, const int *wanted, size_t count)
{
	for_each_entry(each, wanted, count)
		if ((*each | PKEY_FULL_MEMBER) == (pkey | PKEY_FULL_MEMBER))
			return true;
	return false;
}

/* Each entry is a firmware command, so the reading stops once all wanted keys are found. */
static void read_pkeys(const struct reading *reading)
{
	const int *wanted = reading->questions->pkeys;
	size_t count = reading->questions->pkey_count;
	struct nic *nic = &reading->function->nic;
	struct dir port = active_port_dir(reading->root, reading->function);
	struct dir table = dir_at(&port, "pkeys");
	AUTO(listing_free) struct listing entries = { 0 };
	int r = dir_list(&table, ".", &entries);
	char *list = nic->pkeys.value;
	size_t others = 0;

	set_text(nic->pkeys, "");
	for_each_entry(name, entries.names, entries.count) {
		int64_t pkey;

		if (r < 0 || !list_missing(nic, wanted, count).s[0])
			break;
		worker_heartbeat();
		r = dir_read_integer(&table, *name, &pkey);
		if (r < 0 || !(pkey & ~PKEY_FULL_MEMBER))
			continue;
		if (is_wanted(pkey, wanted, count) || ++others <= MOST_OTHER_PKEYS)
			text_append(list, sizeof(nic->pkeys.value), "%s%s", *list ? " " : "",
				    pkey_text(pkey).s);
	}
	if (r < 0)
		set_failed(nic->pkeys, r, table.live ? FACT_UNREADABLE : FACT_UNSEEN);
	else if (list_missing(nic, wanted, count).s[0])
		set_text(nic->missing_pkeys, list_missing(nic, wanted, count).s);
}

static bool owes_partitions(const struct reading *reading)
{
	const struct nic *nic = &reading->function->nic;

	return reading->questions->pkey_count && nic->link_type.value == LINK_INFINIBAND &&
	       nic_active_port(nic);
}

const struct reader pkeys_reader = {
	.name = "pkeys",
	.what = "its partitions",
	.facts = &pkey_block,
	.pass = PASS_DETAILS,
	.subject = EACH_RAIL,
	.needs = WANT_HEALTH,
	.flags = ASKS_FIRMWARE,
	.applies = owes_partitions,
	.read = read_pkeys,
};
