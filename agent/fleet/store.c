// SPDX-License-Identifier: GPL-2.0-or-later
/* The fleet's memory: texts kept once, notes, look-ups, and freeing. */
#include <stdarg.h>
#include <stdio.h>

#include "agent/fleet/fleet.h"

/* More than any finding has. */
#define LONGEST_TEXT 2048

const char *fleet_keep_exact(struct fleet *fleet, const char *text)
{
	return pool_text(&fleet->pool, text);
}

const char *fleet_keep(struct fleet *fleet, const char *format, ...)
{
	char text[LONGEST_TEXT];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	text_clean(text);
	return fleet_keep_exact(fleet, text);
}

void fleet_note(struct fleet *fleet, const struct hosts *hosts, const char *format, ...)
{
	AUTO_FREE char *list = hosts ? hosts_text(hosts) : NULL;
	char text[LONGEST_TEXT], *note;
	va_list args;

	if (hosts && !hosts->count)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (list)
		note = text_format("%s: %s", list, text);
	else
		note = must(strdup(text));
	append(fleet->notes, fleet->note_count, note);
}

void fleet_note_side(struct fleet *fleet, const char *label, const struct hosts *hosts)
{
	char **note = &fleet->notes[fleet->note_count - 1];
	AUTO_FREE char *list = hosts_text(hosts), *start = *note;

	*note = text_format("%s; %s on %s", start, label, list);
}

void fleet_add_unread(struct fleet *fleet, const char *path, const char *reason, bool duplicate)
{
	append(fleet->unread, fleet->unread_count,
	       (struct unread){
		       .path = fleet_keep_exact(fleet, path),
		       .reason = fleet_keep(fleet, "%s", reason),
		       .duplicate = duplicate,
	       });
}

void fleet_ignore(struct fleet *fleet, const char *path)
{
	append(fleet->ignored, fleet->ignored_count, fleet_keep_exact(fleet, path));
}

int compare_member_kinds(const void *a, const void *b)
{
	return strcmp((*(struct member *const *)a)->kind, (*(struct member *const *)b)->kind);
}

static int compare_kinds_then_hosts(const void *a, const void *b)
{
	return compare_member_kinds(a, b)
		       ?: ORDER(*(struct member *const *)a, *(struct member *const *)b);
}

struct member **fleet_members_by_kind(const struct fleet *fleet)
{
	struct member **members = NULL;
	size_t count = 0;

	for_each_member(member, fleet)
		append(members, count, member);
	sort_array(members, count, compare_kinds_then_hosts);
	return members;
}

bool member_has_fault(const struct member *member, const char *check)
{
	for_each_entry(fault, member->faults, member->fault_count)
		if (text_equal(fault->check, check))
			return true;
	return false;
}

const struct rail *member_rail(const struct member *member, int number)
{
	for_each_member_rail(rail, member)
		if (rail->number == number)
			return rail;
	return NULL;
}

void member_free(struct member *member)
{
	free(member->faults);
}

void fleet_free(struct fleet *fleet)
{
	for_each_member(member, fleet)
		member_free(member);
	for_each_entry(cause, fleet->causes, fleet->cause_count)
		hosts_free(&cause->hosts);
	for_each_entry(leaf, fleet->leaves, fleet->leaf_count)
		free(leaf->groups);
	for_each_entry(group, fleet->groups, fleet->group_count) {
		free((*group)->members);
		free((*group)->leaves);
		free((*group)->tallies);
		free(*group);
	}
	for_each_entry(note, fleet->notes, fleet->note_count)
		free(*note);
	for_each_entry(cause, fleet->preview.causes, fleet->preview.cause_count)
		hosts_free(&cause->hosts);
	hosts_free(&fleet->preview.drained);
	hosts_free(&fleet->missing);
	free(fleet->preview.causes);
	free(fleet->suspects);
	free(fleet->ranking);
	free(fleet->members);
	free(fleet->unread);
	free(fleet->ignored);
	free(fleet->causes);
	free(fleet->outliers);
	free(fleet->leaves);
	free(fleet->groups);
	free(fleet->miscables);
	free(fleet->notes);
	pool_free(&fleet->pool);
}
