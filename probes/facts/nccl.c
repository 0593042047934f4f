// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/facts/nccl.h"

#include "probes/base/text.h"

const char *const nccl_slip_names[] = { "export",  "space",	      "byte-order-mark",
					"utf-16",  "quotes",	      "no-number",
					"trailer", "carriage-return", "repeated",
					NULL };
const char *const gid_kind_names[] = { "routable", "empty", "link-local", "roce-v1", NULL };

/* An entry is NAME[:PORT[:RAIL[:PLANE]]]. Nothing is trimmed. */
static bool entry_selects(const char *entry, bool exact, const char *name, int port)
{
	size_t length = MIN(strcspn(entry, ":,"), (size_t)NCCL_NAME_SIZE - 1);
	const char *after = entry + strcspn(entry, ":,");
	int wanted = NCCL_ANY_PORT;

	if (strncmp(entry, name, length) != 0 || (exact && name[length]))
		return false;
	if (*after == ':' && strcspn(after + 1, ":,"))
		wanted = (int)strtol(after + 1, NULL, 10);
	return wanted == NCCL_ANY_PORT || port == NCCL_ANY_PORT || wanted == port;
}

bool nccl_list_selects(const char *list, int most_entries, const char *name, int port)
{
	bool excludes = *list == '^', exact = list[excludes] == '=';
	int entries = 0;

	for (list += excludes + exact; *list && entries < most_entries; list += strspn(list, ",")) {
		if (strcspn(list, ":,")) {
			if (entry_selects(list, exact, name, port))
				return !excludes;
			entries++;
		}
		list += strcspn(list, ",");
	}
	/* An empty list matches every name, so a lone "^" leaves none. */
	return entries ? excludes : !excludes;
}
