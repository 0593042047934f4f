// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/history/verdicts.h"

#include "agent/history/event.h"
#include "agent/report/parts.h"
#include "policy/judge/judge.h"

#define MOST_FAULTS 512
#define MOST_IN_AN_EVENT 32
#define MOST_NAMED 2

static struct str subject_name(const struct layout *layout, const struct function *subject)
{
	struct rail_numbers numbers;
	AUTO_JSON json_t *part = NULL;

	if (!subject)
		return str_format("the node");
	if (!function_is_part(subject))
		return device_name(layout, subject);
	numbers = rail_numbers_of(layout);
	part = part_to_json(&numbers, subject);
	return part_name(part);
}

static json_t *find(const json_t *faults, const json_t *fault)
{
	return faults_find(faults, json_get_text(fault, "check"), json_get_text(fault, "subject"));
}

/* Whether its check had no facts to go by, on its subject. */
static bool went_unread(const struct findings *findings, enum check_id id, const char *subject)
{
	bool is_unread = false;

	for_each_finding(finding, findings) {
		if (finding->check->id != id ||
		    !text_equal(subject_text(finding->subject).s, subject))
			continue;
		if (finding->status != STATUS_SKIP)
			return false;
		is_unread |= finding->why == WHY_NOT_IN_SOURCE || finding->why == WHY_NOT_ASKED;
	}
	return is_unread;
}

/* A run cannot know that what it did not read has recovered, and a prolog asks no fabric. */
static bool could_not_be_seen(const struct session *session, const json_t *fault)
{
	for (enum check_id id = 0; id < FIRST_IMAGE_CHECK; id++)
		if (text_equal(check_names[id], json_get_text(fault, "check")))
			return (checks[id]->asks_fabric && !(session->wants & WANT_FABRIC)) ||
			       went_unread(&session->findings, id, json_get_text(fault, "subject"));
	return false;
}

/* Fills `faults` and `began`, the worst first. Returns the finding of the first that began. */
static const struct finding *list_faults(const struct session *session, const json_t *earlier,
					 json_t *faults, json_t *began)
{
	const struct finding *first = NULL;

	for (enum status status = STATUS_FAIL; status >= STATUS_WARN; status--) {
		for_each_finding(finding, &session->findings) {
			const char *check = check_name(finding->check);
			json_t *fault;

			if (finding->status != status || json_array_size(faults) == MOST_FAULTS ||
			    faults_find(faults, check, subject_text(finding->subject).s))
				continue;
			fault = faults_find(earlier, check, subject_text(finding->subject).s);
			if (text_equal(json_get_text(fault, "status"), status_names[status])) {
				json_push(faults, json_incref(fault));
				continue;
			}
			fault = json_pack(
				"{ssssssso}", "check", check, "status", status_names[status],
				"subject", subject_text(finding->subject).s, "name",
				json_text(subject_name(session->layout, finding->subject).s));
			json_push(faults, fault);
			json_push(began, json_incref(fault));
			if (!first)
				first = finding;
		}
	}
	return first;
}

/* " Also found: port.state on rail 3 (...), and 2 more.", of the faults from `first` on. */
static void list_in(char *text, size_t size, const char *lead, const json_t *faults, size_t first)
{
	size_t count = json_array_size(faults), end = MIN(count, first + MOST_NAMED);

	if (first >= count)
		return;
	text_append(text, size, "%s%s: ", *text ? " " : "", lead);
	for (size_t i = first; i < end; i++)
		text_append(text, size, "%s%s on %s", i > first ? ", " : "",
			    json_get_text(json_array_get(faults, i), "check"),
			    json_get_text(json_array_get(faults, i), "name"));
	if (count > end)
		text_append(text, size, ", and %zu more", count - end);
	text_append(text, size, ".");
}

static json_t *first_few(json_t *faults)
{
	while (json_array_size(faults) > MOST_IN_AN_EVENT)
		json_array_remove(faults, json_array_size(faults) - 1);
	return json_incref(faults);
}

void verdicts_update(json_t *state, const struct session *session, json_t *events)
{
	const char *verdict = verdict_names[session->findings.verdict];
	const json_t *earlier = json_object_get(state, "faults");
	AUTO_JSON json_t *faults = must(json_array()), *began = must(json_array()),
			 *ended = must(json_array());
	const struct finding *first = list_faults(session, earlier, faults, began);
	char text[EVENT_TEXT_SIZE] = "";
	json_t *event;

	for_each_element(fault, earlier)
		if (!find(faults, fault))
			json_push(could_not_be_seen(session, fault) ? faults : ended,
				  json_incref(fault));
	if (first)
		text_append(text, sizeof(text), "%s: %s.", check_name(first->check),
			    first->message);
	list_in(text, sizeof(text), "Also found", began, 1);
	list_in(text, sizeof(text), "No longer found", ended, 0);
	if (!*text && text_equal(json_get_text(state, "verdict"), verdict))
		return;
	event = event_add(events, "verdict", "%s", *text ? text : session->findings.reason);
	json_put(event, "verdict", json_text(verdict));
	json_put(event, "began", first_few(began));
	json_put(event, "ended", first_few(ended));
	json_put(state, "verdict", json_text(verdict));
	json_put(state, "faults", json_incref(faults));
}
