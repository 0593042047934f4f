// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/history/record.h"

#include "agent/history/event.h"
#include "agent/history/inventory.h"
#include "agent/history/remains.h"
#include "agent/history/store.h"
#include "agent/history/verdicts.h"
#include "policy/findings/counters.h"

static void note_boot(json_t *state, const struct host *host, json_t *events)
{
	if (!json_object_size(state))
		event_add(events, "start", "The record begins.");
	else if (!known(host->boot_id) ||
		 text_equal(json_get_text(state, "boot_id"), host->boot_id.value))
		return;
	else if (*json_get_text(state, "boot_id"))
		event_add(events, "boot", "The node booted %s before.",
			  span_text(host->uptime.value).s);
	json_put(state, "boot_id", json_text(host->boot_id.value));
}

static bool is_alike(const struct change *a, const struct change *b)
{
	const struct setting *setting = a->setting;

	return b->setting == setting && a->result == b->result && a->written == b->written &&
	       text_equal(setting->text(&a->from).s, setting->text(&b->from).s) &&
	       text_equal(setting->text(&a->to).s, setting->text(&b->to).s);
}

/* One event stands for the like changes of all devices. */
static void note_change(const struct session *session, const struct change *first, json_t *events)
{
	const struct function *function = change_function(first, session->node);
	const struct setting *setting = first->setting;
	AUTO_JSON json_t *subjects = must(json_array());
	struct str where = str_format("the node");

	for_each_change(change, &session->changes) {
		if (!is_alike(first, change))
			continue;
		if (change < first)
			return;
		json_push(subjects, json_text(change_subject(change).s));
	}
	if (json_array_size(subjects) > 1)
		where = str_format("%zu devices", json_array_size(subjects));
	else if (first->address != UNSET)
		where = function ? device_name(session->layout, function) : change_subject(first);
	json_put(event_add(events, session->options->command->name, "%s of %s, from %s to %s: %s.",
			   setting->name, where.s, setting->text(&first->from).s,
			   setting->text(&first->to).s, result_names[first->result]),
		 "subjects", json_incref(subjects));
}

/* `deeds` are the run's own events, which need no earlier state. */
static void record(const struct session *session, bool speaks_for_node, json_t *deeds,
		   bool deeds_come_first)
{
	const struct machine *machine = &session->machine;
	AUTO_CLOSE int lock_fd = history_lock(machine);
	AUTO_HISTORY struct history head = { 0 };
	AUTO_JSON json_t *before = NULL;

	if (lock_fd == -EWOULDBLOCK)
		return;
	history_load_head(machine, &head);
	before = json_deep_copy(head.state);
	if (head.state)
		note_boot(head.state, &session->node->host, head.events);
	if (head.state && speaks_for_node)
		inventory_update(head.state, session->layout, head.events);
	/* A part's going is an event, so a run without news need not read the kernel log again. */
	if (speaks_for_node && json_array_size(head.events))
		remains_update(head.state, session);
	if (deeds_come_first)
		json_array_extend(head.events, deeds);
	if (head.state && speaks_for_node)
		verdicts_update(head.state, session, head.events);
	if (!deeds_come_first)
		json_array_extend(head.events, deeds);
	if (head.is_unsaved || json_array_size(head.events) ||
	    (head.state && !json_equal(before, head.state)))
		history_save_head(machine, &head);
}

void history_record(const struct session *session, bool is_published)
{
	AUTO_JSON json_t *deeds = must(json_array());

	for_each_change(change, &session->changes)
		if (change->written)
			note_change(session, change, deeds);
	if (is_published || json_array_size(deeds))
		record(session, is_published, deeds, true);
}

void history_record_drain(const struct session *session, bool drained, const char *reason,
			  const char *outlook)
{
	AUTO_JSON json_t *deeds = must(json_array());

	if (drained)
		event_add(deeds, "drain", "Drained in Slurm: %s. %s", reason, outlook);
	else
		event_add(deeds, "undrain", "Undrained in Slurm.");
	record(session, session_speaks_for_node(session), deeds, false);
}

void history_record_clear(const struct session *session, pci_address address, const char *name)
{
	AUTO_JSON json_t *deeds = must(json_array());

	json_put(event_add(deeds, "clear", "The held faults and errors of %s were cleared.", name),
		 "subject", json_text(address == UNSET ? "node" : address_text(address).s));
	record(session, false, deeds, false);
}
