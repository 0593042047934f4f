// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/publish/evidence.h"

#include "agent/publish/verdict.h"
#include "agent/session/accepted_policy.h"
#include "agent/session/apply_lock.h"
#include "policy/judge/judge.h"
#include "policy/roles/ports.h"
#include "probes/base/clock.h"

/* The device comes first, as `sinfo -R` shows only twenty characters. */
static struct str reason_of(const struct layout *layout, const struct finding *cause)
{
	struct str label;

	if (!cause->subject)
		return str_format("%s: %s", check_name(cause->check), cause->message);
	/* Every finding about a device starts with its label. */
	label = device_label(layout, cause->subject);
	return str_format("%s %s%s", label.s, check_name(cause->check),
			  cause->message + strlen(label.s));
}

static struct site site_of(const struct finding *finding)
{
	return (struct site){ .check = finding->check->id,
			      .address = finding->subject ? finding->subject->address : UNSET };
}

static bool is_local(const struct finding *finding)
{
	return finding->status == STATUS_FAIL && finding->is_local;
}

static bool is_own_trouble(const struct node *node, const struct finding *finding)
{
	if (!is_true(node->host.own_trouble))
		return finding->own_trouble;
	if (finding->status == STATUS_UNKNOWN)
		return true;
	/* With wrong roles, a spare port without a cable would pass for a rail that is down. */
	return roles_are_in_doubt(node) && !is_local(finding);
}

static void add_fault(const struct session *session, const struct finding *finding,
		      struct evidence *evidence)
{
	bool failed = finding->status == STATUS_FAIL && !finding->is_a_hang;
	struct fault fault = {
		.site = site_of(finding),
		.unknown = !failed && !finding->awaits_driver,
		.own_trouble = is_own_trouble(session->node, finding),
		.by_apply = evidence->applying && finding_may_follow_apply(finding) &&
			    !last_verdict_has_failure(session, finding),
		.local = is_local(finding),
		.hardware = failed && finding->is_hardware,
		.fatal = failed && finding->fatal,
		.reason = reason_of(session->layout, finding),
	};

	if (finding->subject)
		text_copy(fault.label, sizeof(fault.label),
			  device_label(session->layout, finding->subject).s);
	evidence->own_trouble |= fault.own_trouble;
	append(evidence->faults, evidence->fault_count, fault);
}

static bool blocks_at(const struct findings *findings, struct site site)
{
	for_each_finding(finding, findings)
		if (finding->blocks && finding->check->id == site.check &&
		    site_of(finding).address == site.address)
			return true;
	return false;
}

static bool has_failure_at(const struct evidence *evidence, struct site site)
{
	for_each_entry(fault, evidence->faults, evidence->fault_count)
		if (!fault->unknown && fault->site.check == site.check &&
		    fault->site.address == site.address)
			return true;
	return false;
}

/* Two policies can name one failure differently, as with a missing rail. */
static bool fails_only_elsewhere(const struct findings *earlier, const struct evidence *evidence)
{
	bool fails = false;

	for_each_finding(finding, earlier) {
		if (finding->status != STATUS_FAIL)
			continue;
		if (has_failure_at(evidence, site_of(finding)))
			return false;
		fails = true;
	}
	return fails;
}

/* A port's table is read only as far as the present policy's keys, so others would look missing. */
static void keep_pkeys_that_were_sought(struct policy *earlier, const struct policy *present)
{
	size_t kept = 0;

	for_each_entry(pkey, earlier->pkeys, earlier->pkey_count) {
		bool sought = false;

		for_each_entry(other, present->pkeys, present->pkey_count)
			sought |= *other == *pkey;
		if (sought)
			earlier->pkeys[kept++] = *pkey;
	}
	earlier->pkey_count = kept;
}

static void release_node(struct node **node)
{
	if (*node)
		node_free(*node);
}

/* What the present policy's topology file says is among the facts. */
static struct node *copy_without_topology_file(const struct node *node)
{
	struct node *copy = node_new();

	memcpy(copy, node,
	       offsetof(struct node, functions) + node->count * sizeof(struct function));
	for_each_function(function, copy)
		function->paired_switch = (struct number){ 0 };
	return copy;
}

/* Judges the same facts under the policy that was accepted last. */
static void blame_policy(const struct session *session, const char *accepted,
			 struct evidence *evidence)
{
	AUTO_FREE struct policy *policy = alloc_zeroed(sizeof(*policy));
	AUTO_FREE struct layout *layout = alloc_zeroed(sizeof(*layout));
	AUTO(findings_free) struct findings earlier = { 0 };
	AUTO(release_node) struct node *copy = NULL;
	struct error ignored;

	if (policy_parse(accepted, "", &session->node->host, policy, &ignored) < 0)
		return;
	keep_pkeys_that_were_sought(policy, session->policy);
	if (!text_equal(policy->topology_file, session->policy->topology_file))
		copy = copy_without_topology_file(session->node);
	layout_build(copy ? copy : session->node, policy, layout);
	findings_judge(layout, &all_checks, &earlier);
	if (fails_only_elsewhere(&earlier, evidence))
		return;
	for_each_entry(fault, evidence->faults, evidence->fault_count)
		fault->by_policy = !blocks_at(&earlier, fault->site);
}

static void add_findings(const struct session *session, struct evidence *evidence)
{
	const struct findings *findings = &session->findings;

	/* Of equal faults the first gives the drain its reason. */
	if (findings->cause && findings->cause->blocks)
		add_fault(session, findings->cause, evidence);
	for_each_finding(finding, findings) {
		if (finding->blocks && finding != findings->cause)
			add_fault(session, finding, evidence);
		if (((finding->status == STATUS_WARN && !finding->may_be_normal) ||
		     finding->keeps_drain) &&
		    !session->policy->checks_warn.has[finding->check->id])
			append(evidence->warnings, evidence->warning_count, site_of(finding));
	}
}

static int fastest_rate(const struct layout *layout)
{
	int64_t fastest = 0;

	for_each_rail(rail, layout)
		fastest = MAX(fastest, port_rate(layout->node, rail).value);
	return (int)MIN(fastest, INT_MAX);
}

/* A command that changes the machine holds that lock itself. */
static bool another_run_applies(const struct options *options)
{
	return !options->command->changes_machine && apply_is_running(options);
}

void evidence_gather(const struct session *session, bool is_prolog, bool apply_seen,
		     struct evidence *ret_evidence)
{
	AUTO(accepted_policy_free) struct accepted_policy accepted = { 0 };

	accepted_policy_load(session, &accepted);
	*ret_evidence = (struct evidence){
		.is_prolog = is_prolog,
		.boot_id = session->node->host.boot_id.value,
		.began = (int)(session->started_ms / MS_PER_SECOND),
		.now = session_uptime(session),
		.own_trouble = is_true(session->node->host.own_trouble),
		.met_earlier_read = session->node->met_earlier_read,
		.applying = apply_seen || another_run_applies(session->options),
		.apply_began = apply_began(session->options),
		.policy_is_new = accepted.text && !text_equal(accepted.text, session->policy_text),
		.policy_accepted_at = accepted.at,
		.devices = (int)(session->layout->gpu_count + session->layout->port_count),
		.rate = fastest_rate(session->layout),
	};
	for (enum check_id id = 0; id < FIRST_IMAGE_CHECK; id++)
		ret_evidence->unasked.has[id] =
			checks[id]->asks_fabric && !(session->wants & WANT_FABRIC);
	add_findings(session, ret_evidence);
	if (ret_evidence->policy_is_new && ret_evidence->fault_count)
		blame_policy(session, accepted.text, ret_evidence);
}

void evidence_free(struct evidence *evidence)
{
	free(evidence->faults);
	free(evidence->warnings);
}
