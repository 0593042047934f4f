// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/judge/judge.h"

#include "policy/judge/losses.h"

#define CHECK_DECLARATION(symbol, name) extern const struct check check_##symbol;
NODE_CHECKS(CHECK_DECLARATION)
IMAGE_CHECKS(CHECK_DECLARATION)

#define CHECK_ROW(symbol, name) &check_##symbol,
const struct check *const checks[CHECK_COUNT] = { NODE_CHECKS(CHECK_ROW) IMAGE_CHECKS(CHECK_ROW) };

static bool is_explained(const struct findings *findings, const struct fabric_port *port)
{
	for_each_finding(finding, findings)
		if (finding->explains_port && finding->blocks && finding->subject == port->function)
			return true;
	return false;
}

static void run_check(struct judge *judge)
{
	const struct check *check = judge->check;
	size_t before = judge->findings->count;

	if (check->judge_node)
		check->judge_node(judge);
	for_each_nic(port, judge->layout)
		if (check->judge_port && port_is_within(judge->layout, port, check->scope) &&
		    !is_explained(judge->findings, port))
			check->judge_port(judge, port);
	if (judge->findings->count == before)
		note_skip(judge, WHY_NOT_APPLICABLE, NULL,
			  "there is nothing here to which it applies");
}

/* No choice of checks means anything while the profile or the roles are a guess. */
static bool is_asked_for(const struct layout *layout, const struct check_set *only,
			 enum check_id id)
{
	const struct host *host = &layout->node->host;

	if (checks[id]->needs_traffic && !is_true(host->acceptance))
		return false;
	if (id != CHECK_host_probe || only->has[id])
		return only->has[id];
	return unreadable(host->name) || unreadable(host->vendor) || unreadable(host->product) ||
	       unreadable(host->unidentified) || roles_are_in_doubt(layout->node);
}

void findings_judge(const struct layout *layout, const struct check_set *only,
		    struct findings *findings)
{
	const struct policy *policy = layout->policy;
	bool roles_in_doubt = roles_are_in_doubt(layout->node);
	struct judge judge = {
		.layout = layout, .node = layout->node, .policy = policy, .findings = findings
	};

	findings_free(findings);
	for (enum check_id id = 0; id < FIRST_IMAGE_CHECK; id++) {
		size_t first = findings->count;

		if (!is_asked_for(layout, only, id))
			continue;
		judge.check = checks[id];
		if (policy->checks_off.has[id])
			note_skip(&judge, WHY_TURNED_OFF, NULL, "the policy turns it off");
		else
			run_check(&judge);
		for (; first < findings->count; first++) {
			if (roles_in_doubt)
				finding_doubt_roles(&findings->list[first]);
			finding_weigh(&findings->list[first], policy_weight(policy, id));
		}
	}
	findings_tell_losses_once(findings);
	for_each_nic(port, layout)
		findings->reboot = MAX(findings->reboot, port_reboot(layout, port));
	findings_conclude(findings, str_format("%zu GPU%s, %zu rail%s", layout->gpu_count,
					       plural(layout->gpu_count), layout->rail_count,
					       plural(layout->rail_count)));
}

const struct finding *findings_awaited(const struct findings *findings,
				       const struct check_set *only)
{
	for_each_finding(finding, findings)
		if (finding->blocks && finding->check->settles && !finding->is_settled &&
		    only->has[finding->check->id] &&
		    (!finding->subject || function_takes_commands(finding->subject)))
			return finding;
	return NULL;
}
