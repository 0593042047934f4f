// SPDX-License-Identifier: GPL-2.0-or-later
/* One text for a vendor's ticket. */
#include "agent/cli/console.h"
#include "agent/commands/commands.h"
#include "agent/evidence/ticket.h"
#include "agent/history/inventory.h"
#include "agent/history/remains.h"
#include "agent/publish/folders.h"
#include "agent/session/session.h"

static void load_history(const struct options *options, struct history *ret_history)
{
	struct state_folders folders;
	struct machine machine = machine_to_look_at(options, &folders);
	struct error cause;

	/* A file may be any node's. */
	if (options->from && !options->state_dir)
		ret_history->events = must(json_array());
	else if (history_load(&machine, ret_history, &cause) < 0)
		console_complain("the history is incomplete: %s", cause.message);
}

/* Only in memory. */
static void bring_up_to_date(struct history *history, const struct session *session)
{
	if (!history->state)
		history->state = must(json_object());
	inventory_update(history->state, session->layout, history->events);
	remains_update(history->state, session);
}

static int run_evidence(const struct options *options, struct error *err)
{
	AUTO(session_close) struct session session = { 0 };
	AUTO_HISTORY struct history history = { 0 };
	AUTO_JSON json_t *ticket = NULL;
	struct run_result result;
	int r = session_open(&session, options, err);

	if (r == 0)
		r = session_observe(&session, err);
	if (r < 0)
		return r;
	session_read_slow_facts(&session);
	load_history(options, &history);
	bring_up_to_date(&history, &session);
	result = session_result(&session);
	r = ticket_build(&result, &history, options->operand, &ticket, err);
	if (r < 0)
		return r;
	if (has_option(options, JSON))
		json_print(ticket);
	else
		ticket_print(ticket);
	if (session_is_live(&session) && is_false(session.node->host.privileged))
		console_complain("only root can read all that a ticket needs");
	return EXIT_READY;
}

const struct command evidence_command = {
	.name = "evidence",
	.summary = "Print what a vendor's ticket needs, even for a device that has gone.",
	.about = "Prints what a vendor's ticket needs to say about one device. Without `DEVICE`, "
		 "it covers each device that has a fault or has gone. `DEVICE` is a PCI address, "
		 "a name such as `mlx5_3` or `GPU3`, a serial number, or a rail such as `rail3`.",
	.run = run_evidence,
	.operand = "[DEVICE]",
	.most_operands = 1,
	.options = SURVEY_OPTIONS | SOURCE_OPTIONS | OPTION(JSON),
	.wants = WANT_VERDICT | WANT_EVERY_PORT | WANT_SLOW | WANT_NEIGHBOURS | WANT_GPUS_AWAKE,
};
