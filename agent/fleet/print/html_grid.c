// SPDX-License-Identifier: GPL-2.0-or-later
/* Nodes by rails: a table for each group, and one for the nodes that are in none. */
#include "agent/fleet/print/html.h"

/* Past this many nodes the page opens with the clean ones folded away. */
#define MOST_UNFOLDED 64

struct table {
	const struct group *group; /* NULL for the rest */
	struct member *const *members;
	size_t count;
};

static size_t count_marked(const struct table *table)
{
	size_t count = 0;

	for_each_entry(member, table->members, table->count)
		count += !member_is_clean(*member);
	return count;
}

static bool has_failure(const struct table *table)
{
	for_each_entry(member, table->members, table->count)
		if (member_standing(*member) > MEMBER_DEGRADED)
			return true;
	return false;
}

static bool is_unseen(const struct rail *rail)
{
	return rail->planned && rail->planned->outcome == CABLE_UNSEEN;
}

static bool is_odd(const struct rail *rail)
{
	return rail->outlier || rail->divided || rail->status == STATUS_WARN || is_unseen(rail) ||
	       rail->traffic == TRAFFIC_LOOPBACK;
}

static const char *cell_class(const struct rail *rail)
{
	if (rail->miscable || rail->status > STATUS_WARN)
		return "bad";
	return is_odd(rail) ? "odd" : "fine";
}

/* Green is only for a node on which nothing was found. */
static void write_standing(FILE *page, const struct member *member)
{
	static const char *const titles[MEMBER_STANDINGS] = { "ready", "degraded", "miscabled",
							      "reboot required", "not ready" };
	enum member_standing standing = member_standing(member);
	enum status status = member_is_clean(member) ? STATUS_PASS : STATUS_SKIP;

	if (standing != MEMBER_READY)
		status = standing == MEMBER_DEGRADED ? STATUS_WARN : STATUS_FAIL;
	html_status(page, status, titles[standing]);
}

static void write_cell(FILE *page, const struct fleet *fleet, const struct rail *rail,
		       const struct leaf *usual)
{
	bool marked = rail->miscable || rail->check || is_odd(rail);
	bool others_were_tested = 2 * fleet->traffic[TRAFFIC_NONE] <= fleet->member_count;

	html(page, "<td class=\"%s\" title=\"%s\">", cell_class(rail), rail_device(rail).s);
	if (rail->miscable)
		html(page, "<b class=\"mark cable\">crossed</b>");
	if (rail->divided)
		html_status(page, STATUS_WARN, "divided");
	if (is_unseen(rail))
		html_status(page, STATUS_WARN, "not seen");
	if (rail->traffic == TRAFFIC_LOOPBACK)
		html_status(page, STATUS_WARN, "loopback");
	if (rail->check)
		html_status(page, rail->status, rail->check);
	if (rail->outlier)
		html(page, "<b class=\"mark outlier\">%s</b>", rail->outlier->trait->fact);
	if (!marked)
		html(page, "&#10003; ");
	if (rail->leaf && rail->leaf == usual && rail->switch_port)
		html(page, "port %s", rail->switch_port);
	else if (rail->leaf || rail->switchless)
		html(page, "%s", rail_far_end(rail).s);
	else if (usual)
		html(page, "switch unknown");
	else if (rail->rdma)
		html(page, "%s", rail->rdma);
	if (rail->bandwidth != UNSET)
		html(page, "<small>%z Gb/s</small>", (size_t)(rail->bandwidth + 500) / 1000);
	else if (others_were_tested)
		html(page, "<small>no traffic</small>");
	html(page, "</td>");
}

/* Each node's own words, since the list of causes quotes only one node's. */
static void write_faults(FILE *page, const struct member *member, int width)
{
	html(page, "<tr class=\"detail\"><td colspan=\"%z\">", (size_t)width + 1);
	for_each_entry(fault, member->faults, member->fault_count) {
		html(page, "<small><b>%s</b>: %s", fault->check, fault->message);
		if (fault->count > 1)
			html(page, " (and %z more)", fault->count - 1);
		html(page, "</small>");
	}
	html(page, "</td></tr>");
}

static void write_row(FILE *page, const struct fleet *fleet, const struct table *table,
		      const struct member *member, int width)
{
	const char *class = member_is_clean(member) ? "clean" : "marked";
	size_t in_cells = 0;

	html(page, "<tbody id=\"n%z\" class=\"%s\"><tr><th%s title=\"%s\">%s</th><td>",
	     (size_t)(member - fleet->members), class, member->fault_count ? " rowspan=2" : "",
	     member->kind, member->host);
	write_standing(page, member);
	for_each_member_rail(rail, member)
		in_cells += rail->outlier != NULL;
	if (member->outlier_count > in_cells)
		html(page, "<b class=\"mark outlier\">%z outlier%s</b>", member->outlier_count,
		     plural(member->outlier_count));
	html(page, "</td>");
	for (int number = 0; number < width; number++) {
		const struct rail *rail = member_rail(member, number);

		if (rail)
			write_cell(page, fleet, rail, group_leaf(table->group, number));
		else if (number >= member->width)
			html(page, "<td></td>");
		else if (member_rail(member, UNSET))
			html(page, "<td class=\"fine\">not told apart</td>");
		else
			html(page, "<td class=\"bad\"><b class=\"mark fail\">no rail</b></td>");
	}
	html(page, "</tr>");
	if (member->fault_count)
		write_faults(page, member, width);
	html(page, "</tbody>\n");
}

static void write_table(FILE *page, const struct fleet *fleet, const struct table *table)
{
	AUTO_HOSTS struct hosts hosts = { 0 };
	size_t marked = count_marked(table), clean = table->count - marked;
	size_t number = table->group ? table->group->number : 0;
	int width = 0;

	for_each_entry(member, table->members, table->count) {
		hosts_add(&hosts, (*member)->host);
		width = MAX(width, (*member)->width);
	}
	html(page, "<section id=\"g%z\" class=\"%s\"><h3>", number, marked ? "marked" : "clean");
	if (number)
		html(page, "Group %z ", number);
	else
		html(page, "%s ", fleet->aligned_groups ? "In no group" : "All nodes");
	html_hosts(page, &hosts);
	html(page, "</h3>\n<table class=\"grid\"><thead><tr><th>Node</th><th>Verdict</th>");
	for (int rail = 0; rail < width; rail++) {
		const struct leaf *leaf = group_leaf(table->group, rail);
		const char *id = leaf ? leaf->id : "";
		const char *label = leaf ? leaf->label : "";

		html(page, "<th>Rail %z<small title=\"%s\">%s</small></th>", (size_t)rail, id,
		     label);
	}
	html(page, "</tr></thead>\n");
	for_each_entry(member, table->members, table->count)
		write_row(page, fleet, table, *member, width);
	if (clean)
		html(page,
		     "<tbody class=\"folded\"><tr><td colspan=\"%z\">&#10003; %z clean node%s</td>"
		     "</tr></tbody>",
		     (size_t)width + 2, clean, plural(clean));
	html(page, "</table></section>\n");
}

static void write_index(FILE *page, const struct table *tables, size_t count)
{
	html(page, "<nav>");
	for_each_entry(table, tables, count) {
		size_t marked = count_marked(table);
		size_t number = table->group ? table->group->number : 0;
		struct str name = number ? str_format("Group %zu", number) : str_format("No group");
		const char *class = marked ? "odd" : "fine";

		if (has_failure(table))
			class = "bad";
		html(page, "<a href=\"#g%z\" class=\"%s\" title=\"%s to %s\">%s<small>", number,
		     class, table->members[0]->host, table->members[table->count - 1]->host,
		     name.s);
		if (has_failure(table))
			html(page, "&#10005; %z of %z</small></a>", marked, table->count);
		else if (marked)
			html(page, "&#9650; %z of %z</small></a>", marked, table->count);
		else
			html(page, "&#10003; all %z</small></a>", table->count);
	}
	html(page, "</nav>\n");
}

void html_grid(FILE *page, const struct fleet *fleet)
{
	AUTO_FREE struct member **rest = NULL;
	AUTO_FREE struct table *tables = NULL;
	size_t rest_count = 0, count = 0;

	for_each_member(member, fleet) {
		const struct group *group = member->group;

		if (member_leads_group(member))
			append(tables, count,
			       (struct table){
				       .group = group,
				       .members = group->members,
				       .count = group->count,
			       });
		else if (!member_is_aligned(member))
			append(rest, rest_count, member);
	}
	if (rest_count)
		append(tables, count, (struct table){ .members = rest, .count = rest_count });
	html(page, "<h2>Nodes by rails</h2>\n<p class=\"legend\">&#10003; nothing found "
		   "<b class=\"mark cable\">on the wrong switch</b> "
		   "<b class=\"mark fail\">failed check</b> <b class=\"mark warn\">warning</b> "
		   "<b class=\"mark unknown\">unreadable</b> "
		   "<b class=\"mark outlier\">outlier</b></p>\n");
	if (count > 1)
		write_index(page, tables, count);
	html(page,
	     "<input type=\"checkbox\" id=\"all\"%s><label for=\"all\">Show clean nodes "
	     "too</label>\n",
	     fleet->member_count > MOST_UNFOLDED ? "" : " checked");
	for_each_entry(table, tables, count)
		write_table(page, fleet, table);
}
