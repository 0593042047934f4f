// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/diff/facts.h"

#include "probes/facts/fact_json.h"

/* A counter has changed its pace if it rose by so much, and so many times faster than the other. */
#define LEAST_RISE 100
#define LEAST_FACTOR 10

json_t *differences_add(struct differences *differences, const char *fact, json_t *from, json_t *to)
{
	json_t *change =
		json_pack("{so so so so so}", "subject", json_text(differences->subject.s), "name",
			  json_text(differences->name.s), "fact",
			  json_text(str_format("%s%s", differences->fact_prefix.s, fact).s), "from",
			  from, "to", to);

	json_push(differences->changes, change);
	return change;
}

/* What an ordinary user cannot read says nothing of the node. */
static bool was_asked(const struct fact *fact)
{
	if (fact->state == FACT_UNREADABLE)
		return fact->error != EACCES && fact->error != EPERM;
	return fact->state != FACT_UNSEEN;
}

static int64_t hourly_rise(const struct counter *counter)
{
	return counter->rise * HOUR_SECONDS / counter->seconds;
}

static bool outruns(const struct counter *fast, const struct counter *slow)
{
	return fast->rise >= LEAST_RISE && hourly_rise(fast) / LEAST_FACTOR > hourly_rise(slow);
}

static void compare_paces(struct differences *differences, const struct fact_row *row,
			  const struct counter *old, const struct counter *new)
{
	if (old->seconds && new->seconds && (outruns(old, new) || outruns(new, old)))
		json_put(differences_add(differences, row->name, json_integer(hourly_rise(old)),
					 json_integer(hourly_rise(new))),
			 "unit", json_text("an hour"));
}

/* Measurements and logs never repeat themselves. Where one matters, a check says so. */
static bool runs_on(const struct fact_row *row)
{
	return row->runs_on || row->type == TYPE_real || row->type == TYPE_events ||
	       row->type == TYPE_lines;
}

static void compare_fact(struct differences *differences, const struct fact_row *row,
			 const struct fact *old, const struct fact *new, json_t *from, json_t *to)
{
	if (!was_asked(old) || !was_asked(new))
		differences->one_sided += was_asked(old) || was_asked(new);
	else if (row->type == TYPE_counter && old->state == FACT_KNOWN && new->state == FACT_KNOWN)
		compare_paces(differences, row, (const struct counter *)old,
			      (const struct counter *)new);
	else if (old->state == new->state && (old->state != FACT_KNOWN || json_equal(from, to)))
		differences->equal++;
	else if (row->is_label && !differences->with_labels && old->state == new->state)
		differences->labels++;
	else
		differences_add(differences, row->name, json_incref(from), json_incref(to));
}

void compare_facts(struct differences *differences, const struct block *const *blocks,
		   const void *old, const void *new)
{
	AUTO_JSON json_t *from = facts_to_json(must(json_object()), blocks, old);
	AUTO_JSON json_t *to = facts_to_json(must(json_object()), blocks, new);

	for_each_fact(row, blocks)
		if (!runs_on(row))
			compare_fact(differences, row, fact_at(old, row), fact_at(new, row),
				     json_object_get(from, row->name),
				     json_object_get(to, row->name));
}
