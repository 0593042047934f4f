// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/publish/doubts_json.h"

#define MOST_SECONDS 1000000000

int kept_number(const json_t *object, const char *key, int least)
{
	const json_t *value = json_object_get(object, key);

	if (!json_is_integer(value))
		return least;
	return (int)MIN(MAX(json_integer_value(value), least), MOST_SECONDS);
}

json_t *site_to_json(struct site site)
{
	struct str subject =
		site.address == UNSET ? str_format("node") : address_text(site.address);

	return must(json_pack("{ssss}", "check", check_names[site.check], "subject", subject.s));
}

bool site_from_json(const json_t *object, struct site *ret_site)
{
	const char *subject = json_get_text(object, "subject");
	struct error ignored;
	int check = check_find(json_get_text(object, "check"), &ignored);

	*ret_site = (struct site){ .check = MAX(check, 0), .address = UNSET };
	return check >= 0 &&
	       (text_equal(subject, "node") || address_parse(subject, &ret_site->address));
}

void doubts_put(json_t *object, const struct doubts *doubts)
{
	json_t *suspects = must(json_array());

	for_each_entry(suspect, doubts->suspects, doubts->suspect_count)
		json_push(suspects, site_to_json(*suspect));
	json_put(object, "apply_since", json_integer(doubts->apply_since));
	json_put(object, "policy_since", json_integer(doubts->policy_since));
	json_put(object, "suspected_at", json_integer(doubts->suspected_at));
	json_put(object, "suspects", suspects);
}

struct doubts doubts_from_json(const json_t *object)
{
	const json_t *suspects = json_object_get(object, "suspects");
	struct doubts doubts = {
		.apply_since = kept_number(object, "apply_since", UNSET),
		.policy_since = kept_number(object, "policy_since", UNSET),
		.suspected_at = kept_number(object, "suspected_at", UNSET),
	};

	for (size_t i = 0; i < MIN(json_array_size(suspects), MAX_SUSPECTS); i++)
		doubts.suspect_count += site_from_json(json_array_get(suspects, i),
						       &doubts.suspects[doubts.suspect_count]);
	return doubts;
}
