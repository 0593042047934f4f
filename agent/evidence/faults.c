// SPDX-License-Identifier: GPL-2.0-or-later
/* A part's faults, and their past. */
#include "agent/evidence/section.h"
#include "agent/history/event.h"
#include "agent/history/inventory.h"
#include "agent/report/parts.h"
#include "agent/terminal/terminal.h"
#include "policy/findings/check.h"

#define MOST_EVENTS 20

/* Its subject is only the neighbour of what is missing. */
static bool tells_of_a_lack(const struct finding *finding)
{
	return finding->check->id == CHECK_nic_count || finding->check->id == CHECK_gpu_count;
}

bool fault_is_on(const struct finding *finding, const struct function *device)
{
	const struct function *subject = finding->subject;

	if (!subject || tells_of_a_lack(finding))
		return false;
	if (subject->kind.value == KIND_BRIDGE)
		return function_leads_to(subject, device);
	return address_card(subject->address) == address_card(device->address);
}

static struct str past_of(const json_t *events, const struct finding *finding)
{
	struct str text = { "" }, subject = subject_text(finding->subject);
	const json_t *first = NULL, *last = NULL;
	size_t times = 0, boots = 0;

	for_each_element(event, events) {
		boots += first && event_is(event, "boot");
		if (!faults_find(json_object_get(event, "began"), check_name(finding->check),
				 subject.s))
			continue;
		if (times++ == 0)
			first = event;
		last = event;
	}
	if (!first)
		return text;
	text = str_format(" First seen %s", time_text_short(json_get_text(first, "time")).s);
	if (times > 1)
		str_join(&text, "; ", "found %zu times, the last from %s", times,
			 time_text_short(json_get_text(last, "time")).s);
	if (boots)
		str_join(&text, "; ", "%zu boot%s since the first", boots, plural(boots));
	str_join(&text, "", ".");
	return text;
}

void section_add_fault(const struct section *section, const struct finding *finding)
{
	section_add(section, "fault", "%s %s: %s.%s", terminal_status_label(finding->status),
		    check_name(finding->check), finding->message,
		    past_of(section->events, finding).s);
}

static bool is_about_the_part(const struct section *section, const struct finding *finding)
{
	bool is_nic = text_equal(json_get_text(section->part, "kind"), kind_names[KIND_NIC]);

	if (section->function)
		return fault_is_on(finding, section->function);
	return !part_is_replaced(section->part) &&
	       finding->check->id == (is_nic ? CHECK_nic_count : CHECK_gpu_count);
}

void section_add_faults(const struct section *section)
{
	if (part_is_gone(section->part))
		section_add(section, "fault",
			    "It was found missing from the PCI bus at %s%s. This is the last that "
			    "was known of it.",
			    time_text_short(json_get_text(section->part, "gone")).s,
			    part_is_replaced(section->part) ? ", and has been replaced" : "");
	for (enum status status = STATUS_FAIL; status >= STATUS_WARN; status--)
		for_each_finding(finding, section->result->findings)
			if (finding->status == status &&
			    result_is_fault(section->result, finding) &&
			    is_about_the_part(section, finding))
				section_add_fault(section, finding);
	if (!json_object_get(section->lines, "fault"))
		section_add(section, "fault", "None is found now.");
}

static bool is_on_card(const struct section *section, const char *subject)
{
	pci_address address;

	return address_parse(subject, &address) &&
	       address_card(address) == address_card(part_address(section->part));
}

static struct str checks_on_card(const struct section *section, const json_t *faults)
{
	struct str checks = { "" };

	for_each_element(fault, faults)
		if (is_on_card(section, json_get_text(fault, "subject")) &&
		    !strstr(checks.s, json_get_text(fault, "check")))
			str_join(&checks, ", ", "%s", json_get_text(fault, "check"));
	return checks;
}

static bool names_card(const struct section *section, const json_t *event)
{
	for_each_element(subject, json_object_get(event, "subjects"))
		if (json_is_string(subject) && is_on_card(section, json_string_value(subject)))
			return true;
	return is_on_card(section, json_get_text(event, "subject"));
}

/* A verdict's own text tells of the first fault that began, which may be another device's. */
static void add_event(const struct section *section, const json_t *event)
{
	struct str time = time_text_short(json_get_text(event, "time"));
	const json_t *began = json_object_get(event, "began");
	struct str new = checks_on_card(section, began);
	struct str over = checks_on_card(section, json_object_get(event, "ended"));

	if (names_card(section, event) ||
	    is_on_card(section, json_get_text(json_array_get(began, 0), "subject")))
		section_add(section, "history", "%s %s", time.s, json_get_text(event, "text"));
	else if (new.s[0])
		section_add(section, "history", "%s Found: %s.", time.s, new.s);
	else if (over.s[0])
		section_add(section, "history", "%s No longer found: %s.", time.s, over.s);
}

void section_add_history(const struct section *section)
{
	for (size_t i = json_array_size(section->events); i--;)
		if (json_array_size(json_object_get(section->lines, "history")) < MOST_EVENTS)
			add_event(section, json_array_get(section->events, i));
}
