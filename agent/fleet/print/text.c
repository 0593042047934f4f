// SPDX-License-Identifier: GPL-2.0-or-later
/* For a person: the verdict, then only what is wrong, each thing once. */
#include "agent/cli/console.h"
#include "agent/fleet/print/render.h"
#include "agent/terminal/terminal.h"

#define INDENT 9
#define LONGEST_WORD 70
/* --json and --html have them all. */
#define MOST_PLACES 4
#define MOST_BATCHES_OF_FACT 8
#define MOST_LINES 64

/* A long host list gets spaces after some commas, so that no line breaks inside a name. */
static void print_line(enum colour colour, const char *label, const char *text)
{
	AUTO_FREE char *spaced = alloc_zeroed(2 * strlen(text) + 1);
	size_t length = 0, word = 0;

	for (; *text; text++) {
		spaced[length++] = *text;
		word = *text == ' ' ? 0 : word + 1;
		if (*text == ',' && word > LONGEST_WORD) {
			spaced[length++] = ' ';
			word = 0;
		}
	}
	console_print(colour, INDENT, label);
	console_wrap(INDENT, INDENT + 2, "%s", spaced);
}

static void print_hosts(const struct hosts *hosts)
{
	AUTO_FREE char *list = hosts_text(hosts);

	print_line(COLOUR_NONE, "      on", list);
}

static void print_more(const char *label, size_t count, size_t shown)
{
	if (count > shown)
		print_line(
			COLOUR_NONE, label,
			str_format("and %zu more, which --json and --html list", count - shown).s);
}

static void print_cause(const struct cause *cause)
{
	const struct member_fault *example = cause->example;
	struct str extent =
		str_format("%zu node%s", cause->hosts.count, plural(cause->hosts.count));

	if (cause->findings > cause->hosts.count)
		str_join(&extent, ", ", "%zu findings", cause->findings);
	putchar('\n');
	terminal_print_fault(example->status, example->check, extent.s, "");
	print_hosts(&cause->hosts);
	console_print(COLOUR_NONE, INDENT, "");
	if (example->is_shared)
		console_wrap(INDENT, INDENT + 2, "%s", example->message);
	else
		console_wrap(INDENT, INDENT + 2, "%s: %s", cause->hosts.names[0], example->message);
	if (*example->advice)
		print_line(COLOUR_NONE, "      ->", example->advice);
}

static void print_miscables(const struct fleet *fleet)
{
	size_t shown = MIN(fleet->miscable_count, (size_t)MOST_LINES);

	if (shown)
		putchar('\n');
	for_each_entry(miscable, fleet->miscables, shown) {
		print_line(COLOUR_RED, "CABLE", miscable->message);
		print_line(COLOUR_NONE, "      at", rail_device(miscable->rail).s);
	}
	print_more("CABLE", fleet->miscable_count, shown);
}

static void print_absent(enum colour colour, const char *label, const char *what,
			 const struct hosts *hosts)
{
	if (!hosts->count)
		return;
	AUTO_FREE char *list = hosts_text(hosts);
	AUTO_FREE char *text = text_format("%s: %s", what, list);

	putchar('\n');
	print_line(colour, label, text);
}

static void print_unseen(const struct fleet *fleet)
{
	AUTO(blind_spots_free) struct blind_spots spots = fleet_blind_spots(fleet);

	for_each_entry(spot, spots.list, spots.count) {
		const struct planned_cable *first = spot->first;

		putchar('\n');
		print_line(COLOUR_YELLOW, "NOT SEEN",
			   str_format("%zu planned cable%s: %s", spot->count, plural(spot->count),
				      spot->reason)
				   .s);
		print_hosts(&spot->hosts);
		print_line(COLOUR_NONE, "",
			   str_format("line %zu: %s %s, planned on %s", first->line,
				      first->member->host, planned_rail_name(first).s,
				      planned_far_end(first).s)
				   .s);
	}
	if (fleet->terms.plan)
		print_absent(COLOUR_YELLOW, "NOT SEEN", "in the plan, and with no report",
			     &fleet->terms.plan->unreported);
}

static void print_ranking(const struct fleet *fleet)
{
	size_t shown = MIN(fleet->ranked_count, (size_t)MOST_RANKED);

	if (!shown)
		return;
	putchar('\n');
	print_line(COLOUR_BOLD, "RANKING", "rails by errors, loss and pause time, the worst first");
	for_each_entry(ranked, fleet->ranking, shown) {
		const struct rail *rail = ranked->rail;

		console_print(COLOUR_NONE, INDENT,
			      str_format("%7td.", ranked - fleet->ranking + 1).s);
		console_wrap(INDENT, INDENT + 2, "%s %s%s%s: %s", ranked->member->host,
			     rail_name(rail).s, rail->leaf ? " on " : "",
			     rail->leaf ? rail_far_end(rail).s : "", strain_text(&rail->strain).s);
	}
	if (fleet->ranked_count > shown)
		print_line(
			COLOUR_NONE, "",
			str_format("and %zu more, which --json lists", fleet->ranked_count - shown)
				.s);
}

static void print_sentence(struct str text)
{
	if (text.s[0])
		console_wrap(0, 2, "%s.", text.s);
}

static void print_batch(const struct outlier_batch *batch)
{
	const struct outlier *first = batch->first;
	size_t places = first->trait->subject == UNSET ? 0 : batch->count;

	putchar('\n');
	console_print(COLOUR_YELLOW, INDENT, "OUTLIER");
	console_wrap(INDENT, INDENT + 2, "%s: %s, usually %s", first->trait->fact, batch->found.s,
		     first->usual);
	if (!places || places > MOST_PLACES)
		print_hosts(&batch->hosts);
	if (places > MOST_PLACES) {
		print_line(COLOUR_NONE, "", str_format("%zu devices in all", places).s);
		return;
	}
	for_each_entry(outlier, first, places) {
		console_print(COLOUR_NONE, INDENT, outlier == first ? "      on" : "");
		console_wrap(INDENT, INDENT + 2, "%s %s", outlier->member->host,
			     outlier_place(outlier).s);
	}
}

static void print_outliers(const struct fleet *fleet)
{
	struct outlier_batch batch = { 0 };
	const char *fact = NULL;
	size_t batches = 0, shown = 0;

	while (fleet_next_batch(fleet, &batch)) {
		batches = fact && text_equal(fact, batch.first->trait->fact) ? batches + 1 : 1;
		fact = batch.first->trait->fact;
		if (batches > MOST_BATCHES_OF_FACT)
			continue;
		print_batch(&batch);
		shown += batch.count;
	}
	if (shown < fleet->outlier_count)
		putchar('\n');
	print_more("OUTLIER", fleet->outlier_count, shown);
}

static void print_unread(const struct fleet *fleet, bool duplicates)
{
	size_t count = 0;

	for_each_entry(unread, fleet->unread, fleet->unread_count) {
		if (unread->duplicate != duplicates || ++count > MOST_LINES)
			continue;
		AUTO_JSON json_t *path = json_text(unread->path); /* valid UTF-8 */

		if (count == 1)
			putchar('\n');
		if (duplicates)
			console_print(COLOUR_BOLD, INDENT, "TWICE");
		else
			console_print(COLOUR_RED, INDENT, "UNREAD");
		console_wrap(INDENT, INDENT + 2, "%s: %s", json_string_value(path), unread->reason);
	}
	print_more("", count, MOST_LINES);
}

static void print_clean(const struct fleet *fleet)
{
	AUTO_HOSTS struct hosts hosts = { 0 };

	for_each_member(member, fleet)
		if (member_is_clean(member))
			hosts_add(&hosts, member->host);
	AUTO_FREE char *list = hosts_text(&hosts);

	if (hosts.count)
		print_line(COLOUR_GREEN, "CLEAN", list);
}

void fleet_print_text(const struct fleet *fleet)
{
	terminal_print_verdict(fleet_verdict(fleet), fleet_headline(fleet).s);
	print_sentence(fleet_preview_text(fleet));
	print_sentence(fleet_plan_text(fleet));
	print_sentence(fleet_traffic_text(fleet));
	print_absent(COLOUR_RED, "MISSING", "expected, and with no report", &fleet->missing);
	for_each_entry(cause, fleet->causes, fleet->cause_count)
		print_cause(cause);
	print_miscables(fleet);
	print_unseen(fleet);
	print_outliers(fleet);
	print_ranking(fleet);
	print_unread(fleet, false);
	print_unread(fleet, true);
	putchar('\n');
	for_each_entry(note, fleet->notes, fleet->note_count)
		print_line(COLOUR_BOLD, "NOTE", *note);
	print_clean(fleet);
	print_sentence(fleet_alignment_text(fleet));
	print_sentence(fleet_age_text(fleet));
	if (fleet->ignored_count)
		printf("Passed over %zu other file%s, which --json lists.\n", fleet->ignored_count,
		       plural(fleet->ignored_count));
}
