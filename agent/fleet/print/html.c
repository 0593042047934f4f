// SPDX-License-Identifier: GPL-2.0-or-later
/* The page: what to mend first, and then the grid. It has no script and fetches nothing. */
#include "agent/fleet/print/html.h"

#include <stdarg.h>

static void write_escaped(FILE *page, const char *text)
{
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (strchr("&<>\"'", *c))
			fprintf(page, "&#%d;", *c);
		else
			fputc(*c < ' ' || *c == 0x7f ? '?' : *c, page);
	}
}

void html(FILE *page, const char *markup, ...)
{
	va_list args;

	va_start(args, markup);
	for (; *markup; markup++) {
		if (*markup != '%')
			fputc(*markup, page);
		else if (*++markup == 's')
			write_escaped(page, va_arg(args, const char *));
		else
			fprintf(page, "%zu", va_arg(args, size_t));
	}
	va_end(args);
}

void html_hosts(FILE *page, const struct hosts *hosts)
{
	AUTO_FREE char *list = hosts_text(hosts);

	/* So that a line breaks between names. */
	html(page, "<code>");
	for (char *rest = list, *item; (item = strsep(&rest, ","));)
		html(page, rest ? "%s,<wbr>" : "%s</code>", item);
}

void html_status(FILE *page, enum status status, const char *text)
{
	html(page, "<b class=\"mark %s\">%s</b>", status_names[status], text);
}

static void write_verdict(FILE *page, enum verdict verdict)
{
	static const char *const titles[] = { "ready", "degraded", "reboot required", "not ready" };
	static const enum status statuses[] = {
		[VERDICT_READY] = STATUS_PASS,
		[VERDICT_DEGRADED] = STATUS_WARN,
		[VERDICT_REBOOT_REQUIRED] = STATUS_FAIL,
		[VERDICT_NOT_READY] = STATUS_FAIL,
	};

	html_status(page, statuses[verdict], titles[verdict]);
}

static void write_figure(FILE *page, size_t count, const char *label, enum status if_any)
{
	html(page, "<li class=\"%s\"><b>%z</b>%s</li>", count ? status_names[if_any] : "none",
	     count, label);
}

static void write_kinds(FILE *page, const struct fleet *fleet)
{
	AUTO_FREE struct member **members = fleet_members_by_kind(fleet);

	for_each_run(first, length, members, fleet->member_count, compare_member_kinds)
		html(page, "<small>%z &times; %s</small>\n", length, members[first]->kind);
}

static void write_times(FILE *page, const struct fleet *fleet)
{
	const char *oldest = fleet->members->time, *newest = oldest;

	for_each_member(member, fleet) {
		oldest = strcmp(member->time, oldest) < 0 ? member->time : oldest;
		newest = strcmp(member->time, newest) > 0 ? member->time : newest;
	}
	html(page, ", checked %s", oldest);
	if (newest != oldest)
		html(page, " to %s", newest);
}

static void write_figures(FILE *page, const struct fleet *fleet)
{
	html(page, "<ul class=\"figures\">");
	write_figure(page, fleet_count_standing(fleet, MEMBER_READY), "ready",
		     fleet_verdict(fleet) == VERDICT_READY ? STATUS_PASS : STATUS_SKIP);
	write_figure(page, fleet_count_standing(fleet, MEMBER_DEGRADED), "degraded", STATUS_WARN);
	write_figure(page, fleet_count_standing(fleet, MEMBER_MISCABLED), "miscabled", STATUS_FAIL);
	write_figure(page,
		     fleet_count_standing(fleet, MEMBER_NOT_READY) +
			     fleet_count_standing(fleet, MEMBER_REBOOT_REQUIRED),
		     "not ready", STATUS_FAIL);
	if (fleet->terms.expected)
		write_figure(page, fleet->missing.count, "missing", STATUS_FAIL);
	if (fleet->aligned_groups || fleet->terms.plan)
		write_figure(page, fleet->miscable_count, "crossed cables", STATUS_FAIL);
	else
		html(page, "<li class=\"none\"><b>&ndash;</b>cables not checked</li>");
	if (fleet->divided_rails)
		write_figure(page, fleet->divided_rails, "divided rails", STATUS_WARN);
	write_figure(page, fleet->outlier_count, "outliers", STATUS_WARN);
	write_figure(page, fleet_count_unreadable(fleet), "unread reports", STATUS_FAIL);
	html(page, "</ul>\n");
}

static void write_sentence(FILE *page, struct str text)
{
	if (text.s[0])
		html(page, "<p class=\"lead\">%s.</p>\n", text.s);
}

static void write_header(FILE *page, const struct fleet *fleet)
{
	html(page, "<h1>RDMA fabric report ");
	write_verdict(page, fleet_verdict(fleet));
	html(page, "</h1>\n<p class=\"quiet\">%z node%s", fleet->member_count,
	     plural(fleet->member_count));
	if (fleet->member_count)
		write_times(page, fleet);
	html(page, ". %s%s</p>\n", fleet_alignment_text(fleet).s, fleet->aligned_groups ? "." : "");
	write_figures(page, fleet);
	write_sentence(page, fleet_preview_text(fleet));
	write_sentence(page, fleet_plan_text(fleet));
	write_sentence(page, fleet_traffic_text(fleet));
	write_sentence(page, fleet_age_text(fleet));
	write_kinds(page, fleet);
}

char *fleet_html(const struct fleet *fleet)
{
	char *text = NULL;
	size_t size;
	FILE *page = must(open_memstream(&text, &size));

	html(page,
	     "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	     "<meta http-equiv=\"Content-Security-Policy\" "
	     "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	     "<title>RDMA fabric report: %s</title>\n",
	     fleet_headline(fleet).s);
	fprintf(page, "<style>\n%s</style></head><body>\n", html_style);
	write_header(page, fleet);
	html_lists(page, fleet);
	if (fleet->note_count)
		html(page, "<h2>Notes</h2>\n");
	for_each_entry(note, fleet->notes, fleet->note_count)
		html(page, "<p class=\"note\">%s</p>\n", *note);
	html_grid(page, fleet);
	html(page,
	     "<footer>Made by railhead %s from the nodes' own reports. Rails are numbered from 0 "
	     "in the order of the GPUs. Groups and their leaves are inferred from what most nodes "
	     "do. %s</footer>\n</body></html>\n",
	     VERSION,
	     fleet->terms.plan ? "Cables are judged by the plan." : "No cabling plan was given.");
	return must(fclose(page) == 0 ? text : NULL);
}
