// SPDX-License-Identifier: GPL-2.0-or-later
/* The page's lists of what to mend. */
#include "agent/fleet/print/html.h"

#define MOST_PLACES 8 /* of a batch, outside its fold */
#define MOST_ROWS 16  /* of the cables, outside their fold */

/* `columns` ends with NULL. Writes nothing for no rows. */
static void open_table(FILE *page, size_t rows, const char *title, const char *const *columns)
{
	if (!rows)
		return;
	if (title)
		html(page, "<h2>%s</h2>\n", title);
	html(page, "<table class=\"list\"><thead><tr>");
	for (; *columns; columns++)
		html(page, "<th>%s</th>", *columns);
	html(page, "</tr></thead><tbody>\n");
}

static void close_table(FILE *page, size_t rows)
{
	if (rows)
		html(page, "</tbody></table>\n");
}

/* Starts a row. */
static void write_place(FILE *page, const struct fleet *fleet, const struct member *member,
			const struct rail *rail)
{
	html(page, "<tr><th><a href=\"#n%z\">%s</a></th><td>%s</td><td>%s</td>",
	     (size_t)(member - fleet->members), member->host,
	     rail->number == UNSET ? "" : str_format("%d", rail->number).s, rail_device(rail).s);
}

static void write_some_miscables(FILE *page, const struct fleet *fleet, const char *title,
				 const struct miscable *first, size_t count)
{
	open_table(page, count, title,
		   (const char *[]){ "Node", "Rail", "NIC", "Is on", "Belongs on",
				     "At the switch end", NULL });
	for_each_entry(miscable, first, count) {
		write_place(page, fleet, miscable->member, miscable->rail);
		html(page, "<td>%s</td><td>%s</td><td>%s</td></tr>\n",
		     rail_far_end(miscable->rail).s, miscable_destination(miscable).s,
		     miscable->remedy);
	}
	close_table(page, count);
}

/* A long list would push the faults off the screen. */
static void write_miscables(FILE *page, const struct fleet *fleet)
{
	size_t shown = MIN(fleet->miscable_count, (size_t)MOST_ROWS);
	size_t more = fleet->miscable_count - shown;

	write_some_miscables(page, fleet, "Cables to move", fleet->miscables, shown);
	if (!more)
		return;
	html(page, "<details><summary>%z more cable%s to move</summary>", more, plural(more));
	write_some_miscables(page, fleet, NULL, fleet->miscables + shown, more);
	html(page, "</details>\n");
}

static void write_causes(FILE *page, const struct fleet *fleet)
{
	open_table(page, fleet->cause_count, "Faults, by cause",
		   (const char *[]){ "Check", "Nodes", "Example, and what to do", NULL });
	for_each_entry(cause, fleet->causes, fleet->cause_count) {
		const struct member_fault *example = cause->example;

		html(page, "<tr><th>");
		html_status(page, example->status, status_names[example->status]);
		html(page, " %s</th><td class=\"hosts\">", example->check);
		html_hosts(page, &cause->hosts);
		html(page, "<small>%z node%s</small></td><td>", cause->hosts.count,
		     plural(cause->hosts.count));
		if (!example->is_shared)
			html(page, "%s: ", cause->hosts.names[0]);
		html(page, "%s<small>%s</small></td></tr>\n", example->message, example->advice);
	}
	close_table(page, fleet->cause_count);
}

static void write_places(FILE *page, const struct outlier_batch *batch)
{
	bool folded = batch->count > MOST_PLACES;

	if (batch->first->trait->subject == UNSET) {
		html(page, "the whole node");
		return;
	}
	if (folded)
		html(page, "<details><summary>%z devices</summary>", batch->count);
	for_each_entry(outlier, batch->first, batch->count) {
		html(page, "%s %s", outlier->member->host, outlier_place(outlier).s);
		if (!outlier->trait->value)
			html(page, ": %s", outlier->found);
		html(page, "<br>");
	}
	if (folded)
		html(page, "</details>");
}

static void write_outliers(FILE *page, const struct fleet *fleet)
{
	struct outlier_batch batch = { 0 };

	open_table(page, fleet->outlier_count, "Outliers among like nodes",
		   (const char *[]){ "Fact", "Nodes", "Found", "Usual", "Where", NULL });
	while (fleet_next_batch(fleet, &batch)) {
		html(page, "<tr><th>%s</th><td class=\"hosts\">", batch.first->trait->fact);
		html_hosts(page, &batch.hosts);
		html(page, "</td><td><b>%s</b></td><td>%s</td><td>", batch.found.s,
		     batch.first->usual);
		write_places(page, &batch);
		html(page, "</td></tr>\n");
	}
	close_table(page, fleet->outlier_count);
}

static void write_unread(FILE *page, const struct fleet *fleet)
{
	open_table(page, fleet->unread_count, "Reports that do not count",
		   (const char *[]){ "File", "Why", NULL });
	for_each_entry(unread, fleet->unread, fleet->unread_count) {
		AUTO_JSON json_t *path = json_text(unread->path); /* valid UTF-8 */

		html(page, "<tr><td><code>%s</code></td><td>%s</td></tr>\n",
		     json_string_value(path), unread->reason);
	}
	close_table(page, fleet->unread_count);
}

static void write_missing(FILE *page, const struct fleet *fleet)
{
	if (!fleet->missing.count)
		return;
	html(page, "<h2>Expected nodes with no report</h2>\n<p>");
	html_status(page, STATUS_FAIL, "missing");
	html(page, " ");
	html_hosts(page, &fleet->missing);
	html(page, "</p>\n");
}

static void write_preview(FILE *page, const struct preview *preview)
{
	open_table(page, preview->cause_count, "What the policy would drain",
		   (const char *[]){ "Check", "Count", "Nodes", NULL });
	for_each_entry(cause, preview->causes, preview->cause_count) {
		html(page, "<tr><th>%s</th><td>%z</td><td>", cause->check, cause->hosts.count);
		html_hosts(page, &cause->hosts);
		html(page, "</td></tr>\n");
	}
	close_table(page, preview->cause_count);
}

static void write_unseen(FILE *page, const struct fleet *fleet)
{
	AUTO(blind_spots_free) struct blind_spots spots = fleet_blind_spots(fleet);
	const struct plan *plan = fleet->terms.plan;
	size_t unreported = plan ? plan->counts[CABLE_UNREPORTED] : 0;

	open_table(page, spots.count + unreported, "Planned cables that were not seen",
		   (const char *[]){ "Cables", "Nodes", "Why", NULL });
	for_each_entry(spot, spots.list, spots.count) {
		html(page, "<tr><td>%z</td><td class=\"hosts\">", spot->count);
		html_hosts(page, &spot->hosts);
		html(page, "</td><td>%s<small>line %z: %s %s, planned on %s</small></td></tr>\n",
		     spot->reason, spot->first->line, spot->first->member->host,
		     planned_rail_name(spot->first).s, planned_far_end(spot->first).s);
	}
	if (unreported) {
		html(page, "<tr><td>%z</td><td class=\"hosts\">", unreported);
		html_hosts(page, &plan->unreported);
		html(page, "</td><td>the node has no report</td></tr>\n");
	}
	close_table(page, spots.count + unreported);
}

static void write_ranking(FILE *page, const struct fleet *fleet)
{
	size_t shown = MIN(fleet->ranked_count, (size_t)MOST_RANKED);

	open_table(page, shown, "The rails with the most errors, loss and pause time",
		   (const char *[]){ "Node", "Rail", "NIC", "Is on", "Has", NULL });
	for_each_entry(ranked, fleet->ranking, shown) {
		const struct rail *rail = ranked->rail;

		write_place(page, fleet, ranked->member, rail);
		html(page, "<td>%s</td><td>%s</td></tr>\n", rail->leaf ? rail_far_end(rail).s : "",
		     strain_text(&rail->strain).s);
	}
	close_table(page, shown);
}

void html_lists(FILE *page, const struct fleet *fleet)
{
	write_missing(page, fleet);
	write_preview(page, &fleet->preview);
	write_miscables(page, fleet);
	write_causes(page, fleet);
	write_unseen(page, fleet);
	write_outliers(page, fleet);
	write_ranking(page, fleet);
	write_unread(page, fleet);
}
