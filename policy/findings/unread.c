// SPDX-License-Identifier: GPL-2.0-or-later
/* Findings on what could not be read: a fact, or a whole device. */
#include "policy/findings/check.h"

#define HUNG_ADVICE \
	"Look for a hung driver or firmware in the kernel log; if it stays so, reboot the node."

static const char *cause_text(struct fact is)
{
	if (!is.lost)
		return strerror(is.error);
	switch (is.error) {
	case ETIMEDOUT:
		return "the read did not return in time";
	case ECANCELED:
		return "the read was not made, as another one hangs or time ran out";
	case NETWORK_LOCKED:
		return "a call that hangs holds the kernel's networking lock";
	default:
		return "the read did not end";
	}
}

bool note_if_lent(struct judge *judge, const struct function *subject, const char *what)
{
	if (!subject || !function_is_lent(judge->node, subject))
		return false;
	note_skip(judge, WHY_NOT_IN_SOURCE, subject,
		  "is not judged: while it is lent out, the host cannot see %s", what);
	return true;
}

bool note_if_unread(struct judge *judge, const struct function *subject, struct fact is,
		    const char *what)
{
	const char *lead = subject ? "has no reading: " : "";
	struct finding *finding;

	if (is.state == FACT_UNSEEN && note_if_lent(judge, subject, what))
		return true;
	if (is.state == FACT_UNSEEN) {
		note_skip(judge, WHY_NOT_IN_SOURCE, subject, "%sthis source does not show %s",
			  subject ? "is not judged: " : "", what);
		return true;
	}
	if (is.state != FACT_UNREADABLE)
		return false;
	finding = note(judge, STATUS_UNKNOWN, subject, "%scannot read %s: %s", lead, what,
		       cause_text(is));
	finding->follows_loss = is.lost;
	finding->own_trouble = error_is_shortage(is.error);
	if ((is.error == EACCES || is.error == EPERM) && !is_true(judge->node->host.privileged))
		advise(finding, "Run railhead, or the tool that made this capture, as root.");
	else if (is.error == EACCES || is.error == EPERM)
		advise(finding, "Run railhead outside any container, with CAP_SYS_ADMIN.");
	else
		advise(finding, "Check again; if it stays unreadable, look for the cause in the "
				"kernel log.");
	return true;
}

bool note_if_dead(struct judge *judge, const struct function *function)
{
	struct finding *finding;

	if (function_answers(function))
		return false;
	if (unreadable(function->responds)) {
		finding = note(judge, STATUS_UNKNOWN, function, "has no reading: %s",
			       cause_text(function->responds.is));
		finding->follows_loss = function->responds.is.lost;
		advise(finding, HUNG_ADVICE);
		return true;
	}
	finding = note(judge, STATUS_FAIL, function,
		       "has fallen off the bus: its config space reads all ones");
	finding->dead = finding->is_local = finding->is_hardware = true;
	contrast(finding, str_format("no answer"), str_format("answering"));
	while (function_parent(function) && is_false(function_parent(function)->responds))
		function = function_parent(function);
	if (function != finding->subject)
		advise(finding, "The cause lies higher up: %s is dead too.",
		       device_name(judge->layout, function).s);
	advise(finding, "Power-cycle the node. If it happens again, reseat or replace the device.");
	return true;
}

void note_lost_read(struct judge *judge, enum status status, const struct function *function)
{
	struct finding *finding;

	if (!known(function->lost_read))
		return;
	finding = note(judge, status, function, "%s: %s",
		       function_answers(function) ? "was read only in part" : "has no reading",
		       function->lost_read.value);
	finding->tells_loss = true;
	advise(finding, HUNG_ADVICE);
}

struct finding *note_unidentified(struct judge *judge, const char *lead)
{
	struct finding *finding =
		note(judge, STATUS_UNKNOWN, NULL, "%s%d PCI functions could not be identified",
		     lead, (int)judge->node->host.unidentified.value);

	finding->tells_loss = true;
	advise(finding, "Check again; if it stays so, look for the cause in the kernel log.");
	return finding;
}
