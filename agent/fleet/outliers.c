// SPDX-License-Identifier: GPL-2.0-or-later
/* The odd ones among nodes of one kind, whether or not they pass by themselves. */
#include "agent/fleet/steps.h"

/* Repeated runs of perftest differ by a percent or two, and each further switch adds latency. */
#define BANDWIDTH_TOLERANCE_PERCENT 5
#define LATENCY_TOLERANCE_PERCENT 100
#define MOST_SIDES 8 /* of a split that a note lists */

struct sample {
	struct member *member;
	const struct trait *trait;
};

static int sample_rail(const struct sample *sample)
{
	return trait_rail(sample->member, sample->trait);
}

static int compare_kept(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a, b);
}

static int compare_kinds_and_facts(const void *a, const void *b)
{
	const struct sample *left = a, *right = b;

	return compare_kept(left->member->kind, right->member->kind)
		       ?: compare_kept(left->trait->fact, right->trait->fact);
}

static int compare_cohorts(const void *a, const void *b)
{
	const struct sample *left = a, *right = b;

	return compare_kinds_and_facts(a, b)
		       ?: compare_kept(left->trait->cohort, right->trait->cohort);
}

static int compare_rails(const void *a, const void *b)
{
	return compare_cohorts(a, b) ?: ORDER(sample_rail(a), sample_rail(b));
}

static int compare_values(const void *a, const void *b)
{
	const struct sample *left = a, *right = b;

	return compare_kept(left->trait->value, right->trait->value);
}

static int compare_hosts(const void *a, const void *b)
{
	return ORDER(((const struct sample *)a)->member, ((const struct sample *)b)->member);
}

/* Higher is better. */
static int64_t merit(const struct sample *sample)
{
	return sample->trait->scale == SCALE_LATENCY ? -(int64_t)sample->trait->amount
						     : sample->trait->amount;
}

static int compare_merits(const void *a, const void *b)
{
	return ORDER(merit(a), merit(b));
}

static void add_outlier(struct fleet *fleet, const struct sample *sample, const char *found,
			const char *usual)
{
	append(fleet->outliers, fleet->outlier_count,
	       (struct outlier){
		       .member = sample->member,
		       .trait = sample->trait,
		       .found = found,
		       .usual = usual,
	       });
	sample->member->outlier_count++;
}

static void note_side(struct fleet *fleet, const char *label, struct sample *samples, size_t count)
{
	AUTO_HOSTS struct hosts hosts = { 0 };

	sort_array(samples, count, compare_hosts);
	for_each_entry(sample, samples, count)
		hosts_add(&hosts, sample->member->host);
	fleet_note_side(fleet, label, &hosts);
}

static struct tally tally_values(const struct sample *samples, size_t count)
{
	AUTO_FREE const void **votes = alloc_zeroed(count * sizeof(*votes));

	for (size_t i = 0; i < count; i++)
		votes[i] = samples[i].trait->value;
	return tally_votes(votes, count);
}

/*
 * One rail may differ from the others by design, so each is compared with the same rail elsewhere.
 * But where the nodes are few or divided, the other rails tell which value is the right one.
 */
static const char *usual_on_rail(const struct sample *samples, size_t count, const char *overall)
{
	size_t agreeing = 0;

	for_each_entry(sample, samples, count)
		agreeing += sample->trait->value == overall;
	return 3 * agreeing >= count ? overall : tally_winner(tally_values(samples, count));
}

static bool is_faulted(const struct sample *sample)
{
	return trait_is_faulted(sample->member, sample->trait);
}

static bool all_holders_are_faulted(const struct sample *samples, size_t count, const char *value)
{
	for_each_entry(sample, samples, count)
		if (sample->trait->value == value && !is_faulted(sample))
			return false;
	return true;
}

struct split {
	struct sample *samples;
	size_t count;
};

static void judge_values(struct fleet *fleet, struct sample *samples, size_t count,
			 struct split *split)
{
	const char *overall = tally_winner(tally_values(samples, count));

	for_each_run(first, length, samples, count, compare_rails) {
		struct sample *rail = samples + first;
		const char *usual;
		bool usual_is_wrong;

		if (run_length(rail, length, sizeof(*rail), compare_values) == length)
			continue;
		usual = usual_on_rail(rail, length, overall);
		/* Where most share a fault, a node that is free of it needs no mending. */
		usual_is_wrong = usual && all_holders_are_faulted(rail, length, usual);
		for_each_entry(sample, rail, length) {
			if (!usual)
				append(split->samples, split->count, *sample);
			else if (sample->trait->value != usual &&
				 (!usual_is_wrong || is_faulted(sample)))
				add_outlier(fleet, sample, sample->trait->value, usual);
		}
	}
}

static void note_split(struct fleet *fleet, struct sample *samples, size_t count)
{
	size_t sides = 0;

	fleet->split_facts++;
	fleet_note(fleet, NULL, "%s is split, with no usual value (%s)", samples->trait->fact,
		   samples->member->kind);
	sort_array(samples, count, compare_values);
	for_each_run(first, length, samples, count, compare_values) {
		if (++sides > MOST_SIDES) {
			note_side(fleet, "other values", samples + first, count - first);
			return;
		}
		note_side(fleet, samples[first].trait->value, samples + first, length);
	}
}

static const char *amount_text(struct fleet *fleet, const struct sample *sample)
{
	double thousands = sample->trait->amount / 1000.0;

	return sample->trait->scale == SCALE_LATENCY ? fleet_keep(fleet, "%.2f us", thousands)
						     : fleet_keep(fleet, "%.1f Gb/s", thousands);
}

static bool falls_behind(const struct sample *sample, const struct sample *other)
{
	int64_t percent = sample->trait->scale == SCALE_LATENCY ? LATENCY_TOLERANCE_PERCENT
								: BANDWIDTH_TOLERANCE_PERCENT;

	return (merit(other) - merit(sample)) * 100 > percent * other->trait->amount;
}

static size_t count_behind(const struct sample *sorted, const struct sample *other)
{
	size_t count = 0;

	while (falls_behind(&sorted[count], other))
		count++;
	return count;
}

/* Where about half are slow the median means little, and only those behind that half are odd. */
static void judge_measurements(struct fleet *fleet, struct sample *samples, size_t count)
{
	struct sample usual, good;
	size_t slow, behind;
	bool divided;

	if (run_length(samples, count, sizeof(*samples), compare_hosts) == count)
		return;
	sort_array(samples, count, compare_merits);
	good = samples[count * 3 / 4];
	slow = count_behind(samples, &good);
	divided = slow && !outnumbers(count - slow, slow);
	usual = samples[(divided ? slow : count) / 2];
	behind = count_behind(samples, &usual);
	for_each_entry(sample, samples, behind)
		add_outlier(fleet, sample, amount_text(fleet, sample), amount_text(fleet, &usual));
	if (!divided)
		return;
	fleet->split_facts++;
	fleet_note(fleet, NULL, "%s is split (%s; %s)", usual.trait->fact, usual.member->kind,
		   usual.trait->cohort);
	note_side(fleet, str_format("about %s", amount_text(fleet, &usual)).s, samples, slow);
	note_side(fleet, str_format("about %s", amount_text(fleet, &good)).s, samples + slow,
		  count - slow);
}

/* A node with cards of its own is compared with none, which must not look like agreement. */
static void note_unlike_cards(struct fleet *fleet, struct sample *samples, size_t count)
{
	size_t nodes = 0, sides = 0;
	bool noted = false;

	if (run_length(samples, count, sizeof(*samples), compare_cohorts) == count)
		return;
	for_each_member(member, fleet)
		nodes += member->kind == samples->member->kind;
	for_each_run(first, length, samples, count, compare_cohorts) {
		size_t holders = 0;

		sort_array(samples + first, length, compare_hosts);
		for_each_run(start, of_host, samples + first, length, compare_hosts)
			holders++;
		if (2 * holders > nodes || ++sides > MOST_SIDES)
			continue;
		if (!noted)
			fleet_note(fleet, NULL, "Unlike cards are compared apart (%s)",
				   samples->member->kind);
		noted = true;
		note_side(fleet, samples[first].trait->cohort, samples + first, length);
	}
}

static void judge_fact(struct fleet *fleet, struct sample *samples, size_t count)
{
	struct split split = { 0 };

	for_each_run(first, length, samples, count, compare_cohorts) {
		if (samples->trait->scale == SCALE_NONE)
			judge_values(fleet, samples + first, length, &split);
		else
			judge_measurements(fleet, samples + first, length);
	}
	if (split.count)
		note_split(fleet, split.samples, split.count);
	if (text_equal(samples->trait->fact, "firmware"))
		note_unlike_cards(fleet, samples, count);
	free(split.samples);
}

static int compare_batches(const void *a, const void *b)
{
	const struct outlier *left = a, *right = b;
	int order = compare_kept(left->trait->fact, right->trait->fact);

	if (!order)
		order = compare_kept(left->usual, right->usual);
	if (!order && left->trait->value)
		order = compare_kept(left->found, right->found);
	return order;
}

static int compare_outliers(const void *a, const void *b)
{
	const struct outlier *left = a, *right = b;
	int order = compare_batches(a, b);

	if (!order)
		order = ORDER(left->member, right->member);
	if (!order)
		order = ORDER(left->trait, right->trait);
	return order;
}

static void note_lone_kinds(struct fleet *fleet)
{
	AUTO_FREE struct member **members = fleet_members_by_kind(fleet);
	AUTO_FREE bool *lone = alloc_zeroed(fleet->member_count * sizeof(*lone));
	AUTO_HOSTS struct hosts hosts = { 0 };

	for_each_run(first, length, members, fleet->member_count, compare_member_kinds)
		lone[members[first] - fleet->members] = length == 1 && fleet->member_count > 1;
	for_each_member(member, fleet)
		if (lone[member - fleet->members])
			hosts_add(&hosts, member->host);
	fleet_note(fleet, &hosts,
		   "not searched for outliers: no other node has the same platform, product and "
		   "profile");
}

void fleet_find_outliers(struct fleet *fleet)
{
	AUTO_FREE struct sample *samples = NULL;
	size_t count = 0;

	for_each_member(member, fleet)
		for_each_entry(trait, member->traits, member->trait_count)
			append(samples, count, (struct sample){ .member = member, .trait = trait });
	sort_array(samples, count, compare_rails);
	for_each_run(first, length, samples, count, compare_kinds_and_facts)
		judge_fact(fleet, samples + first, length);
	note_lone_kinds(fleet);
	sort_array(fleet->outliers, fleet->outlier_count, compare_outliers);
	for_each_run(first, length, fleet->outliers, fleet->outlier_count, compare_batches)
		fleet->outliers[first + length - 1].ends_batch = true;
	for_each_entry(outlier, fleet->outliers, fleet->outlier_count) {
		struct rail *rails = outlier->member->rails;

		if (outlier->trait->rail != UNSET && !rails[outlier->trait->rail].outlier)
			rails[outlier->trait->rail].outlier = outlier;
	}
}
