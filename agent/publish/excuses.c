// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/publish/excuses.h"

#include "agent/session/apply_lock.h"

#define HUNG_SECONDS 30 /* after which one read that has not ended is more than slow */

struct doubts no_doubts(void)
{
	return (struct doubts){ .apply_since = UNSET,
				.policy_since = UNSET,
				.suspected_at = UNSET };
}

/* One apply after another shares the first one's allowance, or a loop of them would never end. */
static void time_apply(struct doubts *doubts, const struct evidence *evidence)
{
	if (!evidence->applying)
		doubts->apply_since = UNSET;
	else if (doubts->apply_since == UNSET && evidence->apply_began == UNSET)
		doubts->apply_since = evidence->now;
	else if (doubts->apply_since == UNSET ||
		 evidence->apply_began > doubts->apply_since + 2 * APPLY_SECONDS)
		doubts->apply_since = evidence->apply_began;
}

/* Further edits share the first one's grace. */
static void time_policy(struct doubts *doubts, const struct evidence *evidence)
{
	if (!evidence->policy_is_new || doubts->policy_since < evidence->policy_accepted_at)
		doubts->policy_since = UNSET;
	for_each_entry(fault, evidence->faults, evidence->fault_count)
		if (fault->by_policy && doubts->policy_since == UNSET)
			doubts->policy_since = evidence->now;
}

int plea_end_of_grace(const struct plea *plea)
{
	return plea->after.policy_since + plea->policy_grace;
}

bool plea_apply_holds(const struct plea *plea)
{
	return plea->evidence->applying &&
	       plea->evidence->now < plea->after.apply_since + APPLY_SECONDS;
}

static bool is_suspect(const struct doubts *doubts, pci_address address)
{
	for_each_entry(suspect, doubts->suspects, doubts->suspect_count)
		if (suspect->address == address)
			return true;
	return false;
}

static bool was_suspected(const struct plea *plea, const struct fault *fault)
{
	const struct evidence *evidence = plea->evidence;
	int since = plea->before.suspected_at;

	/* Runs side by side, or close together, have met the same slow read. */
	if (evidence->began < since ||
	    (evidence->met_earlier_read && evidence->began < since + HUNG_SECONDS))
		return false;
	return is_suspect(&plea->before, fault->site.address);
}

enum excuse plea_excuse(const struct plea *plea, const struct fault *fault)
{
	if (fault->own_trouble)
		return EXCUSE_OWN_TROUBLE;
	if (fault->by_policy && plea->evidence->now < plea_end_of_grace(plea))
		return EXCUSE_NEW_POLICY;
	if (fault->by_apply && plea_apply_holds(plea))
		return EXCUSE_APPLYING;
	if (fault->unknown && !was_suspected(plea, fault))
		return EXCUSE_UNCONFIRMED;
	return EXCUSE_NONE;
}

/* A run that did not look leaves a suspicion as it was. */
static void remember_suspects(struct plea *plea)
{
	const struct evidence *evidence = plea->evidence;
	struct doubts *after = &plea->after;

	if (evidence->own_trouble)
		return;
	after->suspect_count = 0;
	for_each_entry(suspect, plea->before.suspects, plea->before.suspect_count)
		if (evidence->unasked.has[suspect->check])
			after->suspects[after->suspect_count++] = *suspect;
	for_each_entry(fault, evidence->faults, evidence->fault_count)
		if (fault->unknown && plea_excuse(plea, fault) >= EXCUSE_UNCONFIRMED &&
		    after->suspect_count < MAX_SUSPECTS)
			after->suspects[after->suspect_count++] = fault->site;
	if (!after->suspect_count)
		after->suspected_at = UNSET;
	for_each_entry(suspect, after->suspects, after->suspect_count)
		if (!is_suspect(&plea->before, suspect->address))
			after->suspected_at = evidence->now;
}

struct plea plea_hear(const struct evidence *evidence, const struct policy *policy,
		      const struct doubts *before)
{
	struct plea plea = { .evidence = evidence,
			     .policy_grace = policy->slurm_policy_grace,
			     .before = *before,
			     .after = *before };

	time_apply(&plea.after, evidence);
	time_policy(&plea.after, evidence);
	remember_suspects(&plea);
	return plea;
}
