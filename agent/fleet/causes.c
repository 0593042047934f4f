// SPDX-License-Identifier: GPL-2.0-or-later
/* Findings have one cause when they have one check, one status and one remedy. */
#include "agent/fleet/steps.h"
#include "agent/fleet/summary.h"

/* Words with a digit name a device or a figure, and differ from node to node. */
static const char *shape_of(struct fleet *fleet, const char *text)
{
	struct sentence shape = { 0 };

	while (*text) {
		size_t length = strcspn(text, " ");
		bool has_digit = false;

		for (size_t i = 0; i < length; i++)
			has_digit |= text[i] >= '0' && text[i] <= '9';
		if (!has_digit)
			text_append(shape.value, sizeof(shape.value), "%.*s ", (int)length, text);
		text += length + strspn(text + length, " ");
	}
	return fleet_keep(fleet, "%s", shape.value);
}

static int compare_faults(const struct member_fault *a, const struct member_fault *b)
{
	int order = ORDER(b->status, a->status);

	if (!order)
		order = strcmp(a->check, b->check);
	if (!order)
		order = strcmp(a->shape, b->shape);
	return order;
}

void member_add_fault(struct member *member, struct member_fault fault)
{
	for_each_entry(known_fault, member->faults, member->fault_count) {
		if (compare_faults(known_fault, &fault) == 0) {
			known_fault->count += fault.count;
			return;
		}
	}
	append(member->faults, member->fault_count, fault);
}

static struct member_fault fault_of(struct fleet *fleet, enum status status, const char *check,
				    const char *message, const char *advice)
{
	return (struct member_fault){
		.status = status,
		.check = fleet_keep(fleet, "%.64s", check),
		.shape = shape_of(fleet, *advice ? advice : message),
		.message = fleet_keep(fleet, "%s", message),
		.advice = fleet_keep(fleet, "%s", advice),
		.count = 1,
	};
}

static void mark_rail(struct rail *rail, const struct member_fault *fault)
{
	if (fault->status > rail->status) {
		rail->status = fault->status;
		rail->check = fault->check;
	}
}

void fleet_add_fault(struct fleet *fleet, struct member *member, struct rail *rail,
		     enum status status, const char *check, const char *message, const char *advice)
{
	struct member_fault fault = fault_of(fleet, status, check, message, advice);

	member_add_fault(member, fault);
	if (rail)
		mark_rail(rail, &fault);
	member->doubted = true;
	if (status == STATUS_FAIL && member->verdict != VERDICT_NOT_READY) {
		member->verdict = VERDICT_NOT_READY;
		member->reason = fault.message;
	}
}

/* A port that somebody has set down, or that waits for a subnet manager, has a live switch. */
static bool has_no_link(const struct nic *nic)
{
	/* Ethernet shows an unplugged port as disabled. */
	if (nic->link_type.value == LINK_ETHERNET && known(nic->carrier))
		return !nic->carrier.value && !is_false(nic->admin_up);
	return nic->port_count && nic->ports[0].state.value == STATE_DOWN &&
	       nic->ports[0].physical_state.value != PHYS_DISABLED && !is_false(nic->admin_up);
}

static void mark_rails(struct summary *summary, const char *subject_address,
		       const struct member_fault *fault)
{
	const struct function *subject;
	pci_address address;

	if (!address_parse(subject_address, &address) ||
	    !(subject = node_find(summary->node, address)))
		return;
	for_each_pairing(pairing, summary) {
		struct rail *rail = &summary->member->rails[pairing->rail];

		if (function_leads_to(subject, pairing->nic) ||
		    function_leads_to(subject, pairing->gpu))
			mark_rail(rail, fault);
		if (subject == pairing->nic && has_no_link(&subject->nic) &&
		    fault->status == STATUS_FAIL &&
		    text_equal(fault->check, check_names[CHECK_port_state])) {
			rail->down_shape = fault->shape;
			rail->down_message = fault->message;
		}
	}
}

void summary_add_faults(struct summary *summary)
{
	const json_t *findings = json_object_get(summary->report, "findings");
	struct member *member = summary->member;
	int worst = STATUS_PASS;

	for_each_element(finding, findings) {
		int status = text_index(status_names, json_get_text(finding, "status"));
		struct member_fault fault;

		if (status < STATUS_WARN)
			continue;
		fault = fault_of(summary->fleet, status, json_get_text(finding, "check"),
				 json_get_text(finding, "message"),
				 json_get_text(finding, "advice"));
		member_add_fault(member, fault);
		mark_rails(summary, json_get_text(finding, "subject"), &fault);
		worst = MAX(worst, status);
	}
	/* `railhead status` turns an expired report to not ready, and adds no finding. */
	if (member->verdict > VERDICT_DEGRADED && worst <= STATUS_WARN)
		member_add_fault(member, fault_of(summary->fleet, STATUS_FAIL, "report",
						  member->reason, ""));
}

struct sighting {
	const struct member *member;
	const struct member_fault *fault;
};

static int compare_sightings(const void *a, const void *b)
{
	return compare_faults(((const struct sighting *)a)->fault,
			      ((const struct sighting *)b)->fault);
}

static int compare_sightings_then_hosts(const void *a, const void *b)
{
	const struct sighting *left = a, *right = b;

	return compare_sightings(a, b) ?: ORDER(left->member, right->member);
}

static int compare_gravest_first(const void *a, const void *b)
{
	const struct cause *left = a, *right = b;
	int order = ORDER(right->example->status, left->example->status);

	if (!order)
		order = ORDER(right->hosts.count, left->hosts.count);
	if (!order)
		order = compare_faults(left->example, right->example);
	return order;
}

static struct cause cause_of(const struct sighting *sightings, size_t count)
{
	struct cause cause = {
		.example = sightings->fault,
		.verdict = sightings->fault->status == STATUS_WARN ? VERDICT_DEGRADED
								   : VERDICT_NOT_READY,
	};

	for_each_entry(sighting, sightings, count) {
		hosts_add(&cause.hosts, sighting->member->host);
		cause.findings += sighting->fault->count;
		cause.verdict = MIN(cause.verdict, member_verdict(sighting->member));
	}
	return cause;
}

void fleet_find_causes(struct fleet *fleet)
{
	AUTO_FREE struct sighting *sightings = NULL;
	size_t count = 0;

	for_each_member(member, fleet)
		for_each_entry(fault, member->faults, member->fault_count)
			append(sightings, count,
			       (struct sighting){ .member = member, .fault = fault });
	sort_array(sightings, count, compare_sightings_then_hosts);
	for_each_run(first, length, sightings, count, compare_sightings)
		append(fleet->causes, fleet->cause_count, cause_of(sightings + first, length));
	sort_array(fleet->causes, fleet->cause_count, compare_gravest_first);
}
