// SPDX-License-Identifier: GPL-2.0-or-later
/* Written a row at a time: as one document it would take more memory than all the rest. */
#include "agent/fleet/print/render.h"

#define FLEET_SCHEMA 1

struct list {
	size_t rows;
};

static struct list open_list(const char *name)
{
	printf(",\n \"%s\": [", name);
	return (struct list){ 0 };
}

static void print_row(struct list *list, json_t *row)
{
	AUTO_FREE char *text =
		must(json_dumps(must(row), JSON_ENCODE_ANY | JSON_REAL_PRECISION(6)));

	printf("%s\n  %s", list->rows ? "," : "", text);
	list->rows++;
	json_decref(row);
}

static void close_list(const struct list *list)
{
	fputs(list->rows ? "\n ]" : "]", stdout);
}

#define print_list(name, it, array, count, row)      \
	do {                                         \
		struct list list_ = open_list(name); \
		for_each_entry(it, array, count)     \
			print_row(&list_, row);      \
		close_list(&list_);                  \
	} while (0)

static json_t *number_or_null(int64_t number)
{
	return number == UNSET ? json_null() : json_integer(number);
}

static json_t *with_hosts(json_t *row, const struct hosts *hosts)
{
	AUTO_FREE char *list = hosts_text(hosts);
	json_t *names = json_array();

	for_each_entry(name, hosts->names, hosts->count)
		json_push(names, json_text(*name));
	json_put(row, "hostlist", json_text(list));
	json_put(row, "hosts", names);
	return row;
}

static json_t *with_switch(json_t *row, const struct rail *rail)
{
	json_put(row, "rail", number_or_null(rail->number));
	json_put(row, "subject", json_text(address_text(rail->nic).s));
	json_put(row, "rdma", json_text(rail->rdma));
	json_put(row, "slot", json_text(rail->slot));
	json_put(row, "switch", json_text(rail->switch_id));
	json_put(row, "switch_name", json_text(rail->leaf ? rail->leaf->name : NULL));
	json_put(row, "switch_port", json_text(rail->switch_port));
	return row;
}

static json_t *member_row(const struct member *member)
{
	json_t *rails = json_array();

	for_each_member_rail(rail, member) {
		json_t *row = with_switch(json_object(), rail);

		json_put(row, "bandwidth_mbps", number_or_null(rail->bandwidth));
		json_put(row, "traffic", json_text(traffic_names[rail->traffic]));
		json_push(rails, row);
	}
	return json_pack("{sssssssssssssssososo}", "host", member->host, "verdict",
			 verdict_names[member->verdict], "standing",
			 standing_names[member_standing(member)], "platform", member->platform,
			 "kind", member->kind, "reason", member->reason, "time", member->time,
			 "path", json_text(member->path), "group",
			 number_or_null(member_is_aligned(member) ? member->group->number : UNSET),
			 "rails", rails);
}

static json_t *cause_row(const struct cause *cause)
{
	const struct member_fault *example = cause->example;

	return with_hosts(json_pack("{sssssssssssI}", "verdict", verdict_names[cause->verdict],
				    "check", example->check, "status",
				    status_names[example->status], "message", example->message,
				    "advice", example->advice, "findings",
				    (json_int_t)cause->findings),
			  &cause->hosts);
}

static json_t *outlier_row(const struct outlier *outlier)
{
	const struct trait *trait = outlier->trait;

	return json_pack("{ssssssssssso}", "host", outlier->member->host, "subject",
			 trait->subject == UNSET ? "node" : address_text(trait->subject).s, "fact",
			 trait->fact, "found", outlier->found, "usual", outlier->usual, "rail",
			 number_or_null(trait_rail(outlier->member, trait)));
}

static json_t *cable_name(const struct miscable *miscable)
{
	return miscable ? json_pack("{ssso}", "host", miscable->member->host, "rail",
				    number_or_null(miscable->rail->number))
			: json_null();
}

static json_t *planned_row(const struct planned_cable *cable)
{
	if (!cable)
		return json_null();
	return json_pack("{sIssso}", "line", (json_int_t)cable->line, "switch", cable->ends[1].node,
			 "port", json_text(cable->port));
}

static json_t *unseen_row(const struct planned_cable *cable)
{
	return json_pack("{sssossssso}", "host", cable->member->host, "rail",
			 number_or_null(cable->rail ? cable->rail->number : UNSET), "host_port",
			 cable->ends[0].port, "reason", cable->reason, "planned",
			 planned_row(cable));
}

static json_t *ranked_row(const struct ranked_rail *ranked)
{
	const struct strain *strain = &ranked->rail->strain;

	return with_switch(json_pack("{sssfsfsfsb}", "host", ranked->member->host,
				     "errors_per_second", strain->errors, "losses_per_second",
				     strain->losses, "paused_share", strain->paused, "since_boot",
				     strain->since_boot),
			   ranked->rail);
}

static json_t *plan_row(const struct plan *plan)
{
	if (!plan)
		return json_null();
	return json_pack("{sIsIsIsIso}", "right", (json_int_t)plan->counts[CABLE_RIGHT], "wrong",
			 (json_int_t)plan->counts[CABLE_WRONG], "not_seen",
			 (json_int_t)plan->counts[CABLE_UNSEEN], "no_report",
			 (json_int_t)plan->counts[CABLE_UNREPORTED], "unreported",
			 with_hosts(json_object(), &plan->unreported));
}

static json_t *preview_row(const struct fleet *fleet)
{
	const struct preview *preview = &fleet->preview;
	json_t *checks;

	if (!fleet->terms.policy_text)
		return json_null();
	checks = json_array();
	for_each_entry(cause, preview->causes, preview->cause_count)
		json_push(checks,
			  with_hosts(json_pack("{ss}", "check", cause->check), &cause->hosts));
	return with_hosts(json_pack("{sIsIso}", "would_drain", (json_int_t)preview->nodes,
				    "ready_today", (json_int_t)preview->newly, "checks", checks),
			  &preview->drained);
}

static json_t *traffic_row(const struct fleet *fleet)
{
	json_t *row = json_object();

	for (enum traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++)
		json_put(row, traffic_names[traffic],
			 json_integer((json_int_t)fleet->traffic[traffic]));
	return row;
}

static void print_member(const char *name, json_t *value)
{
	AUTO_FREE char *text = must(json_dumps(must(value), JSON_ENCODE_ANY));

	printf(",\n \"%s\": %s", name, text);
	json_decref(value);
}

static void print_unseen(const struct plan *plan)
{
	struct list list = open_list("not_seen");

	for (size_t i = 0; plan && i < plan->cable_count; i++)
		if (plan->cables[i].outcome == CABLE_UNSEEN)
			print_row(&list, unseen_row(&plan->cables[i]));
	close_list(&list);
}

static json_t *miscable_row(const struct miscable *miscable)
{
	json_t *row = with_switch(cable_name(miscable), miscable->rail);

	json_put(row, "usual", json_text(miscable->usual->id));
	json_put(row, "usual_name", json_text(miscable->usual->name));
	json_put(row, "planned", planned_row(miscable->rail->planned));
	json_put(row, "swap_with",
		 cable_name(miscable_is_swap(miscable) ? miscable->successor : NULL));
	json_put(row, "takes_port_of", cable_name(miscable->successor));
	json_put(row, "message", json_text(miscable->message));
	return row;
}

static json_t *group_row(const struct group *group)
{
	AUTO_HOSTS struct hosts hosts = { 0 };
	json_t *leaves = json_array();

	for_each_entry(member, group->members, group->count)
		hosts_add(&hosts, (*member)->host);
	for_each_entry(tally, group->tallies, group->width) {
		const struct leaf *leaf = tally_winner(*tally);

		json_push(leaves, json_text(leaf ? leaf->id : NULL));
	}
	return with_hosts(json_pack("{siso}", "group", group->number, "leaves", leaves), &hosts);
}

void fleet_print_json(const struct fleet *fleet)
{
	struct list groups;

	printf("{\n \"schema\": %d,\n \"version\": \"%s\",\n \"verdict\": \"%s\",\n \"reason\": "
	       "\"%s\"",
	       FLEET_SCHEMA, VERSION, verdict_names[fleet_verdict(fleet)], fleet_headline(fleet).s);
	print_member("preview", preview_row(fleet));
	print_member("plan", plan_row(fleet->terms.plan));
	print_member("traffic", traffic_row(fleet));
	print_list("missing", name, fleet->missing.names, fleet->missing.count, json_text(*name));
	print_list("causes", cause, fleet->causes, fleet->cause_count, cause_row(cause));
	print_list("miscabled", miscable, fleet->miscables, fleet->miscable_count,
		   miscable_row(miscable));
	print_unseen(fleet->terms.plan);
	print_list("ranking", ranked, fleet->ranking, fleet->ranked_count, ranked_row(ranked));
	print_list("outliers", outlier, fleet->outliers, fleet->outlier_count,
		   outlier_row(outlier));
	print_list("notes", note, fleet->notes, fleet->note_count, json_text(*note));
	print_list("unread", unread, fleet->unread, fleet->unread_count,
		   json_pack("{sosssb}", "path", json_text(unread->path), "reason", unread->reason,
			     "duplicate", unread->duplicate));
	print_list("ignored", path, fleet->ignored, fleet->ignored_count, json_text(*path));
	groups = open_list("groups");
	for_each_member(member, fleet)
		if (member_leads_group(member))
			print_row(&groups, group_row(member->group));
	close_list(&groups);
	print_list("nodes", member, fleet->members, fleet->member_count, member_row(member));
	puts("\n}");
}
