// SPDX-License-Identifier: GPL-2.0-or-later
/* After a repair: forgets what is held against a card, or against the node. */
#include "agent/cli/console.h"
#include "agent/commands/commands.h"
#include "agent/history/record.h"
#include "agent/report/parts.h"
#include "agent/session/service.h"
#include "agent/session/session.h"
#include "agent/slurm/kept_state.h"
#include "agent/slurm/standing.h"
#include "probes/state/baseline.h"
#include "probes/state/kernel_log.h"
#include "probes/state/xid_history.h"

/* A hook holds the lock for less. */
#define LOCK_WAIT_MS 25000

static pci_address find_present(const struct rail_numbers *numbers, const char *name)
{
	const struct node *node = numbers->layout->node;
	pci_address address;

	/* It may be a bridge's. */
	if (address_parse(name, &address) && node_find(node, address))
		return address;
	for_each_function(function, node) {
		AUTO_JSON json_t *part = part_to_json(numbers, function);

		if (part_is_called(part, name))
			return function->address;
	}
	return UNSET;
}

/* A card that has been taken out is known only to the ledger. */
static pci_address find_in_ledger(const struct ledger *ledger, const char *name)
{
	pci_address address;
	bool is_address = address_parse(name, &address);

	for_each_ledger_entry(entry, ledger) {
		if (is_address && entry->site.address == address)
			return address;
		if (strcasecmp(entry->label, name) == 0)
			return entry->site.address;
	}
	return UNSET;
}

static pci_address find_rail(const struct rail_numbers *numbers, const char *name)
{
	for_each_rail(rail, numbers->layout)
		if (rail_number(numbers, rail->function) == rail_name_parse(name))
			return rail->function->address;
	return UNSET;
}

/* A site may call its own devices rail1 to rail8, so a rail's number is tried last. */
static int find_device(const struct layout *layout, const struct ledger *ledger, const char *name,
		       pci_address *ret_address, struct error *err)
{
	struct rail_numbers numbers = rail_numbers_of(layout);

	*ret_address = find_present(&numbers, name);
	if (*ret_address == UNSET)
		*ret_address = find_in_ledger(ledger, name);
	if (*ret_address == UNSET && rail_name_parse(name) != UNSET)
		*ret_address = find_rail(&numbers, name);
	if (*ret_address == UNSET)
		return error_set(err, -ENODEV,
				 "there is no device \"%.64s\"; give a PCI address, or a name from "
				 "`railhead topo`",
				 name);
	return 0;
}

static bool is_meant(const struct ledger_entry *entry, pci_address address)
{
	return address == UNSET || (entry->site.address != UNSET &&
				    address_card(entry->site.address) == address_card(address));
}

static void forget(struct kept_state *kept, pci_address address, json_t *released)
{
	struct ledger *ledger = &kept->ledger;
	size_t before = ledger->count;

	for (size_t i = ledger->count; i--;) {
		if (!is_meant(&ledger->entries[i], address))
			continue;
		if (ledger->entries[i].held)
			json_push(released, json_text(held_text(&ledger->entries[i]).s));
		ledger_remove(ledger, i);
	}
	if (ledger_held(ledger) || (address != UNSET && ledger->count == before))
		return;
	ledger->under_jobs = false;
	ledger->devices = ledger->rate = 0;
	kept->record.relapses = 0;
	kept->record.resumed_at = UNSET;
	kept->record.standing = ledger->drained ? STANDING_CLEARED : STANDING_FIT;
}

static int forget_events(const struct session *session, const pci_address *card, struct error *err)
{
	int r = kernel_log_end_events(&session->machine, &session->node->host, card, NULL, err);

	return r < 0 ? r : xid_history_clear(&session->machine, card, err);
}

static void print_outcome(const struct kept_state *kept, const char *subject,
			  const json_t *released)
{
	console_wrap(0, 2, "Forgot the error history of %s.", subject);
	for_each_element(text, released)
		console_wrap(0, 2, "No longer held: %s.", json_string_value(text));
	for_each_ledger_entry(entry, &kept->ledger)
		if (entry->held)
			console_wrap(0, 2, "Still held: %s.", held_text(entry).s);
	if (kept->record.standing == STANDING_CLEARED)
		console_wrap(0, 2, "%s", standing_text(kept, 0).s);
}

static int clear(const struct session *session, const char *name, struct error *err)
{
	const struct machine *machine = &session->machine;
	AUTO_CLOSE int lock_fd = kept_state_lock(machine, LOCK_WAIT_MS);
	AUTO_JSON json_t *released = must(json_array());
	struct str subject = str_format("the node");
	const struct function *device = NULL;
	pci_address address = UNSET;
	struct kept_state kept;
	int r = kept_state_load(machine, &kept, err);

	/* Only the whole node's clearing may replace a ledger that is damaged. */
	if (r == -EBADMSG && !name)
		r = 0;
	if (r == 0 && name)
		r = find_device(session->layout, &kept.ledger, name, &address, err);
	if (r < 0)
		return r;
	if (name) {
		device = node_find(session->node, address);
		subject = device ? device_name(session->layout, device) : address_text(address);
	}
	if (device || !name)
		r = baseline_clear(machine, session->node, device, err);
	if (r == 0)
		r = forget_events(session, name ? &address : NULL, err);
	forget(&kept, address, released);
	if (r == 0)
		r = record_save(machine, &kept.record, err);
	if (r == 0)
		r = ledger_save(machine, &kept.ledger, err);
	if (r < 0)
		return r;
	history_record_clear(session, address, subject.s);
	if (session_is_live(session))
		service_note(str_format("cleared %s", subject.s).s);
	if (has_option(session->options, JSON)) {
		AUTO_JSON json_t *answer = must(
			json_pack("{ss sO so}", "subject", name ? address_text(address).s : "node",
				  "released", released, "slurm",
				  standing_to_json(&kept, session_uptime(session))));

		json_print(answer);
	} else {
		print_outcome(&kept, subject.s, released);
	}
	return EXIT_READY;
}

static int run_clear(const struct options *options, struct error *err)
{
	AUTO(session_close) struct session session = { 0 };
	int r = session_open(&session, options, err);

	if (r == 0 && !session.machine.keeps_state)
		return error_set(err, -EPERM,
				 "clear runs as root, and with --root needs --state-dir");
	if (r == 0)
		r = session_observe(&session, err);
	if (r < 0)
		return r;
	return clear(&session, options->operand, err);
}

const struct command clear_command = {
	.name = "clear",
	.summary = "After a repair, forget the held faults and errors of a device or the node.",
	.about = "Run this after a repair. It forgets the held faults, the Xids and the error "
		 "history of one card, or of the whole node. `DEVICE` is a PCI address, a name "
		 "such as `mlx5_3`, `eth3` or `GPU3`, or a rail such as `rail3`.",
	.run = run_clear,
	.operand = "[DEVICE]",
	.most_operands = 1,
	.options = SURVEY_OPTIONS | OPTION(ROOT) | OPTION(JSON),
	.wants = WANT_VERDICT,
	.keeps_state = true,
};
