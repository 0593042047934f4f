// SPDX-License-Identifier: GPL-2.0-or-later
/* nic.health: what mlx5 reports of a card. Only its present state fails; the log explains. */
#include "policy/findings/events.h"

#define IF_IT_RECURS "If it happens again, update the firmware, and then replace the card."

/*
 * Beside a crash, the worst first. The reporter fw stays in the state "error" for good, however
 * well the card then works, so only its count is among them.
 */
static const struct trouble {
	enum nic_event code;
	const char *text, *advice;
} troubles[] = {
	{ NIC_OVERHEATED, "reported a high temperature",
	  "Check the node's fans, and the airflow over the card and its modules." },
	{ NIC_COMMAND_TIMEOUT, "let a firmware command time out", IF_IT_RECURS },
	{ NIC_HEARTBEAT_STOPPED, "missed its firmware's heartbeats", IF_IT_RECURS },
	{ NIC_HEALTH_ISSUE, "reported a firmware error", IF_IT_RECURS },
	{ NIC_SYNDROME, "reported a firmware error", IF_IT_RECURS },
	{ NIC_COUNTED_ERROR, "reported a firmware error",
	  "`devlink health diagnose` shows the cause, for the reporter fw. " IF_IT_RECURS },
	{ NIC_MODULE_ERROR, "reported an error of its cable or module",
	  "Check the module's seating, cooling and power class, or replace it." },
	{ NIC_TRANSMIT_TIMEOUT, "had a stalled transmit queue",
	  "Look for long pauses from the switch. If there are none, update the firmware." },
};

/* The latest such event if it is recent, or NULL. */
static const struct event *recent(const struct judge *judge, const struct function *function,
				  enum nic_event code)
{
	const struct event *latest = NULL;

	for_each_event(event, &function->kernel_events)
		if (event->code == (int)code && event_is_recent(&judge->node->host, event))
			latest = event;
	return latest;
}

/* What a vendor asks for first. */
static struct str syndrome_text(const struct judge *judge, const struct function *function)
{
	const struct event *syndrome = recent(judge, function, NIC_SYNDROME);

	if (!syndrome || !syndrome->detail)
		return (struct str){ "" };
	return str_format(" (syndrome 0x%x)", syndrome->detail);
}

/* The log knows when it happened. devlink's count stands in where the log lacks a crash. */
static const struct event *recent_crash(const struct judge *judge, const struct function *function)
{
	const struct event *logged = recent(judge, function, NIC_FATAL_ERROR);

	if (logged)
		return logged;
	for_each_event(event, &function->kernel_events)
		if (event->code == NIC_FATAL_ERROR &&
		    event->count >= function->nic.firmware_crashes.value)
			return NULL;
	return recent(judge, function, NIC_COUNTED_CRASH);
}

static struct str time_text(const struct judge *judge, const struct event *event)
{
	const struct host *host = &judge->node->host;
	struct event once = { .seconds = event->seconds };

	if (event->code != NIC_COUNTED_CRASH && event->code != NIC_COUNTED_ERROR)
		return event_time_text(host, event);
	if (event->count > 1)
		return str_format(" %d times, the last noticed%s", event->count,
				  event_time_text(host, &once).s);
	return str_format(", noticed%s", event_time_text(host, &once).s);
}

static struct str crash_text(const struct judge *judge, const struct function *function)
{
	const struct event *crash = recent_crash(judge, function);

	return str_format("had a fatal firmware error%s%s", syndrome_text(judge, function).s,
			  crash ? time_text(judge, crash).s : "");
}

static void note_crashed(struct judge *judge, const struct function *function)
{
	struct finding *finding =
		note(judge, STATUS_FAIL, function, "%s, and the driver has not recovered it",
		     crash_text(judge, function).s);

	contrast(finding, str_format("crashed"), str_format("healthy"));
	finding->explains_port = true;
	advise(finding,
	       "Run `devlink health recover pci/%s reporter fw_fatal`, and set the port up again; "
	       "or power-cycle the node. " IF_IT_RECURS,
	       address_text(function->address).s);
}

/* A recovery makes a new interface, without the old one's MTU and addresses. */
static bool came_back_down(const struct judge *judge, const struct nic *nic)
{
	return nic->link_type.value == LINK_ETHERNET && is_false(nic->admin_up) &&
	       judge->policy->addresses != ADDRESSES_CONTAINER;
}

static void note_recovered(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;
	struct finding *finding;

	if (!came_back_down(judge, nic)) {
		finding = note(judge, STATUS_WARN, function, "%s, which ended all its connections",
			       crash_text(judge, function).s);
		contrast(finding, str_format("a fatal error"), str_format("healthy"));
		advise(finding, IF_IT_RECURS);
		advise_on_expiry(finding);
		return;
	}
	finding = note(judge, STATUS_FAIL, function, "%s, and its interface %s came back down",
		       crash_text(judge, function).s, nic->netdev.value);
	contrast(finding, str_format("down after a fatal error"), str_format("healthy"));
	finding->explains_port = true;
	advise(finding,
	       "The driver has reset the card. Restart the network configuration of %s, and run "
	       "`railhead apply`; or reboot the node. " IF_IT_RECURS,
	       nic->netdev.value);
}

static struct str cause_text(const struct judge *judge, const struct function *function,
			     const struct event *event)
{
	if (event->code == NIC_HEALTH_ISSUE || event->code == NIC_SYNDROME)
		return syndrome_text(judge, function);
	for (int i = 0; event->code == NIC_MODULE_ERROR && module_errors[i]; i++)
		if (event->detail == i + 1)
			return str_format(" (%s)", module_errors[i]);
	return (struct str){ "" };
}

/* port.state tells of a module that keeps the link down, and nic.driver of a hung read. */
static bool shows_in_present_state(const struct fabric_port *port, enum nic_event code)
{
	if (code == NIC_MODULE_ERROR)
		return port_is_down(port);
	return code == NIC_COMMAND_TIMEOUT && is_true(port->function->card_stalled);
}

static void note_trouble(struct judge *judge, const struct fabric_port *port,
			 const struct trouble *trouble, const struct event *event)
{
	const struct function *function = port->function;
	struct finding *finding =
		note(judge, STATUS_WARN, function, "%s%s%s", trouble->text,
		     cause_text(judge, function, event).s, time_text(judge, event).s);

	if (shows_in_present_state(port, trouble->code)) {
		finding->status = STATUS_SKIP;
		finding->why = WHY_TOLD_ELSEWHERE;
		return;
	}
	advise(finding, "%s", trouble->advice);
	advise_on_expiry(finding);
}

static void judge_lesser_troubles(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	const struct nic *nic = &function->nic;

	for_each_row(trouble, troubles) {
		const struct event *event = recent(judge, function, trouble->code);

		if (event) {
			note_trouble(judge, port, trouble, event);
			return;
		}
	}
	if (nic->firmware_crashed.is.lost) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, function,
			  "is not judged: its health reporters did not answer");
	} else if (unreadable(nic->firmware_crashed)) {
		note_skip(judge, WHY_NOT_IN_SOURCE, function,
			  "is not judged: cannot read its health reporters: %s",
			  strerror(nic->firmware_crashed.is.error));
	} else if (known(nic->firmware_crashed) || known(judge->node->host.kernel_records_missed)) {
		note(judge, STATUS_PASS, function, "has reported no recent trouble");
	} else {
		note_skip(judge, WHY_NOT_IN_SOURCE, function,
			  "is not judged: this source shows neither its health reporters nor the "
			  "kernel log");
	}
}

static void judge_nic_health(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;

	/* nic.driver tells of a card that is dead or has no driver. */
	if (!function_answers(function) || !text_equal(function->driver.value, "mlx5_core"))
		return;
	if (is_true(function->nic.firmware_crashed))
		note_crashed(judge, function);
	else if (recent_crash(judge, function))
		note_recovered(judge, function);
	else
		judge_lesser_troubles(judge, port);
}

const struct check check_nic_health = {
	.id = CHECK_nic_health,
	.judge_port = judge_nic_health,
	.scope = SCOPE_JUDGED,
	.can_fail = true,
	.is_local = true,
	.is_hardware = true,
	.settles = true,
	.step = IN_STEP(STEP_PORTS),
	.stops_traffic = true,
	.finds = "Fails while a card's firmware has crashed, or if its interface is still down "
		 "after the driver has reset the card. Warns for a day after a crash that the "
		 "driver recovered from. It does the same after other firmware errors, "
		 "overheating, errors of a cable's module and stalled queues.",
	.reads = "The mlx5 driver's health reporters `fw` and `fw_fatal`, which `devlink health` "
		 "shows, and the driver's lines in the kernel log.",
	.matters = "A crash ends every connection of the card. Once the driver has reset it, "
		   "nothing else shows why the job died.",
	.mend = "Recover the card with devlink, or power-cycle the node. If the error comes back, "
		"update the firmware, and then replace the card.",
};
