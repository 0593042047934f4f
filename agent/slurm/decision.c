// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/slurm/decision.h"

#include "agent/session/apply_lock.h"

#define RELAPSE_SECONDS 86400

struct hearing {
	const struct evidence *evidence;
	const struct slurm_answer *answer;
	const struct policy *policy;
	struct decision *decision;
	struct record *record; /* these two are the decision's */
	struct ledger *ledger;
	struct record before;
	struct plea plea;
};

struct record record_of_new_boot(const char *boot_id, bool maybe_drained)
{
	struct record record = {
		.maybe_drained = maybe_drained,
		.clean_since = UNSET,
		.resumed_at = UNSET,
		.doubts = no_doubts(),
		.until = UNSET,
	};

	text_copy(record.boot_id, sizeof(record.boot_id), boot_id);
	return record;
}

/* STANDING_FAULTY if it has no excuse. */
static enum standing weigh(const struct hearing *hearing, const struct fault *fault)
{
	static const enum standing standings[] = {
		[EXCUSE_NEW_POLICY] = STANDING_NEW_POLICY,
		[EXCUSE_APPLYING] = STANDING_APPLYING,
		[EXCUSE_OWN_TROUBLE] = STANDING_OWN_TROUBLE,
		[EXCUSE_UNCONFIRMED] = STANDING_UNCONFIRMED,
		[EXCUSE_NONE] = STANDING_FAULTY,
	};

	return standings[plea_excuse(&hearing->plea, fault)];
}

/* What a new policy finds, it may find on every node. */
static bool passes_brake(const struct fault *fault)
{
	return fault->local && !fault->by_policy;
}

static int gravity(const struct hearing *hearing, const struct fault *fault)
{
	enum standing standing = weigh(hearing, fault);

	if (standing != STANDING_FAULTY)
		return (int)standing;
	return STANDING_FAULTY + !fault->unknown + passes_brake(fault);
}

static const struct fault *worst_fault(const struct hearing *hearing)
{
	const struct fault *worst = NULL;

	for_each_entry(fault, hearing->evidence->faults, hearing->evidence->fault_count)
		if (!worst || gravity(hearing, fault) > gravity(hearing, worst))
			worst = fault;
	return worst;
}

/* Only the flags count: many Slurm versions keep the reason of a drain that has ended. */
static bool is_ours(const struct hearing *hearing)
{
	const struct slurm_state *node = &hearing->answer->node;

	return node->drained &&
	       (text_after(node->reason.s, DRAIN_PREFIX) ||
		(hearing->before.prolog_error && text_after(node->reason.s, "Prolog error")));
}

/* `scontrol reboot ASAP` and a power-down rely on the drain to empty the node. */
static bool slurm_needs_drain(const struct slurm_state *node)
{
	return node->down || node->rebooting || node->powering_down;
}

/* Slurm's own drain of a node that is draining, as for a failed epilog, leaves no trace. */
static bool policy_keeps_drain(const struct hearing *hearing)
{
	return hearing->policy->slurm_keep_busy_drains && hearing->ledger->under_jobs;
}

/* Returns whether the answer is there. */
static bool ask(const struct hearing *hearing, enum reply reply, enum drain_action question)
{
	if (reply == NOT_ASKED)
		hearing->decision->action = question;
	return reply == ANSWERED;
}

static bool is_foreign(const struct hearing *hearing)
{
	const struct slurm_state *node = &hearing->answer->node;

	return hearing->answer->of_node == ANSWERED &&
	       (node->down || (node->drained && !is_ours(hearing)));
}

static void note_drain(const struct hearing *hearing)
{
	const struct evidence *evidence = hearing->evidence;
	struct record *record = hearing->record;
	struct ledger *ledger = hearing->ledger;

	record->maybe_drained = true;
	hearing->decision->stops_job = true;
	/* Whoever took the node out may be pulling its cables, which is no relapse. */
	for_each_entry(fault, evidence->faults, evidence->fault_count)
		if (weigh(hearing, fault) == STANDING_FAULTY &&
		    (fault->fatal || !is_foreign(hearing)))
			ledger_open(ledger, fault, hearing->policy->slurm_hold_after);
	if (is_foreign(hearing))
		return;
	if (record->resumed_at != UNSET && evidence->now - record->resumed_at < RELAPSE_SECONDS)
		record->relapses = MIN(record->relapses + 1, MOST_DOUBLINGS);
	else if (record->resumed_at != UNSET)
		record->relapses = 0;
	record->resumed_at = UNSET;
	ledger->devices = MAX(ledger->devices, evidence->devices);
	ledger->rate = MAX(ledger->rate, evidence->rate);
}

static bool is_over_limit(const struct hearing *hearing)
{
	const struct slurm_census *cluster = &hearing->answer->cluster;

	return cluster->drained_earlier >= policy_drain_limit(hearing->policy, cluster->nodes);
}

/* Without a count it holds too: every node asking at once is what makes Slurm slow. */
static bool brake_stops_drain(const struct hearing *hearing)
{
	const struct slurm_answer *answer = hearing->answer;

	hearing->record->standing = STANDING_UNCOUNTED;
	if (!ask(hearing, answer->of_node, ACTION_ASK_NODE))
		return true;
	if (answer->node.drained || answer->node.down)
		return false;
	hearing->ledger->drained = false;
	if (!ask(hearing, answer->of_cluster, ACTION_ASK_CLUSTER))
		return true;
	hearing->record->standing = STANDING_BRAKED;
	hearing->record->provisional = !is_over_limit(hearing);
	return is_over_limit(hearing);
}

/* Slurm checks all nodes at once, and each saw room. Those that came too late step back. */
static bool brake_takes_drain_back(const struct hearing *hearing)
{
	const struct slurm_answer *answer = hearing->answer;

	if (!hearing->before.provisional || hearing->evidence->is_prolog || !is_ours(hearing) ||
	    slurm_needs_drain(&answer->node) || policy_keeps_drain(hearing) ||
	    answer->update_failed || !ask(hearing, answer->of_cluster, ACTION_ASK_CLUSTER))
		return false;
	hearing->record->provisional = false;
	if (!is_over_limit(hearing))
		return false;
	ledger_take_back(hearing->ledger);
	hearing->record->standing = STANDING_BRAKED;
	hearing->decision->action = ACTION_UNDRAIN;
	return true;
}

static struct str held_reason(const struct ledger_entry *held)
{
	return str_format(DRAIN_PREFIX " %s%s%s is held until railhead clear", held->label,
			  held->label[0] ? " " : "", check_names[held->site.check]);
}

static bool needs_new_reason(const struct hearing *hearing, bool has_brake)
{
	const char *reason = hearing->answer->node.reason.s;

	/* Slurm dates a drain anew with each reason, and the brake ranks drains by their dates. */
	if (has_brake)
		return !text_after(reason, DRAIN_PREFIX);
	/* Slurm appends to a reason, so only its start is compared. */
	return !text_after(reason, hearing->decision->reason.s);
}

/* Asked every time: a reboot through Slurm, or an administrator, may have cleared the drain. */
static void drain(const struct hearing *hearing, bool has_brake)
{
	const struct slurm_state *node = &hearing->answer->node;
	struct decision *decision = hearing->decision;
	struct record *record = hearing->record;

	if (!ask(hearing, hearing->answer->of_node, ACTION_ASK_NODE) ||
	    hearing->answer->update_failed) {
		record->prolog_error |= hearing->evidence->is_prolog;
		record->standing = STANDING_NO_ANSWER;
		return;
	}
	if (is_foreign(hearing)) {
		record->prolog_error = hearing->ledger->drained = false;
		record->standing = STANDING_FOREIGN;
		return;
	}
	record->standing = ledger_held(hearing->ledger) ? STANDING_HELD : STANDING_FAULTY;
	record->prolog_error = false;
	hearing->ledger->drained = true;
	hearing->ledger->reason = decision->reason;
	if (!node->drained)
		hearing->ledger->under_jobs = node->busy;
	if (decision->action == ACTION_NONE &&
	    (!node->drained || needs_new_reason(hearing, has_brake)))
		decision->action = ACTION_DRAIN;
}

/* `cause` is NULL where only held hardware keeps the node out. */
static void keep_out(const struct hearing *hearing, const struct fault *cause)
{
	bool has_brake = hearing->policy->slurm_max_drained[0] && cause && !passes_brake(cause) &&
			 !ledger_held(hearing->ledger);

	if (hearing->policy->slurm_action == SLURM_LOG) {
		hearing->record->standing = STANDING_TRIAL;
		return;
	}
	if (!has_brake)
		hearing->record->provisional = false;
	else if (brake_stops_drain(hearing) || brake_takes_drain_back(hearing))
		return;
	note_drain(hearing);
	drain(hearing, has_brake);
}

/* STANDING_FIT if nothing speaks against an undrain. */
static enum standing obstacle_to_undrain(const struct hearing *hearing)
{
	if (ledger_lingers(hearing->ledger, hearing->evidence))
		return STANDING_LINGERING;
	if (policy_keeps_drain(hearing))
		return STANDING_KEPT;
	if (slurm_needs_drain(&hearing->answer->node))
		return STANDING_SLURM_NEEDS_IT;
	return hearing->answer->update_failed ? STANDING_NO_ANSWER : STANDING_FIT;
}

static void recover(const struct hearing *hearing)
{
	struct record *record = hearing->record;
	int64_t due = record->clean_since +
		      ((int64_t)hearing->policy->slurm_resume_after << record->relapses);
	enum standing obstacle = obstacle_to_undrain(hearing);

	if (hearing->evidence->now < due) {
		if (!hearing->ledger->drained)
			return;
		record->standing = obstacle == STANDING_FIT ? STANDING_RECOVERING : obstacle;
		record->until = obstacle == STANDING_FIT ? (int)MIN(due, INT_MAX) : UNSET;
		return;
	}
	if (!ask(hearing, hearing->answer->of_node, ACTION_ASK_NODE)) {
		record->standing = STANDING_NO_ANSWER;
		return;
	}
	if (is_ours(hearing) && obstacle != STANDING_FIT) {
		hearing->ledger->drained = true;
		record->standing = obstacle;
		return;
	}
	if (is_ours(hearing)) {
		hearing->decision->action = ACTION_UNDRAIN;
		record->resumed_at = hearing->evidence->now;
	}
	record->maybe_drained = record->prolog_error = false;
	ledger_close(hearing->ledger);
}

/* STANDING_FIT or STANDING_NEW_POLICY only if the run shows that the node is sound. */
static enum standing standing_by_evidence(const struct hearing *hearing, const struct fault *worst)
{
	enum standing standing = worst ? weigh(hearing, worst) : STANDING_FIT;

	if (hearing->evidence->own_trouble || hearing->decision->kept.ledger_is_lost)
		return MAX(standing, STANDING_OWN_TROUBLE);
	if (plea_apply_holds(&hearing->plea))
		return MAX(standing, STANDING_APPLYING);
	return standing;
}

static void follow(const struct hearing *hearing, const struct fault *worst)
{
	const struct ledger_entry *held = ledger_held(hearing->ledger);
	enum standing standing = standing_by_evidence(hearing, worst);
	struct record *record = hearing->record;
	/* The prolog asks no subnet manager, so it cannot tell. */
	bool is_sound = standing <= STANDING_NEW_POLICY && !hearing->evidence->is_prolog;

	record->standing = standing;
	record->until = UNSET;
	if (standing >= STANDING_UNCONFIRMED)
		record->clean_since = UNSET;
	else if (is_sound && record->clean_since == UNSET)
		record->clean_since = hearing->evidence->now;
	if (standing == STANDING_FAULTY) {
		keep_out(hearing, worst);
	} else if (held) {
		hearing->decision->reason = held_reason(held);
		keep_out(hearing, NULL);
	} else if (is_sound && record->maybe_drained) {
		record->provisional = false;
		recover(hearing);
	} else if (standing == STANDING_FIT && hearing->ledger->drained) {
		record->standing = hearing->before.standing;
		record->until = hearing->before.until;
	}
	if (record->standing == STANDING_NEW_POLICY)
		record->until = plea_end_of_grace(&hearing->plea);
	else if (record->standing == STANDING_APPLYING)
		record->until = record->doubts.apply_since + APPLY_SECONDS;
}

void drain_decide(const struct evidence *evidence, const struct kept_state *kept,
		  const struct slurm_answer *answer, const struct policy *policy,
		  struct decision *ret_decision)
{
	struct hearing hearing = {
		.evidence = evidence,
		.answer = answer,
		.policy = policy,
		.decision = ret_decision,
		.record = &ret_decision->kept.record,
		.ledger = &ret_decision->kept.ledger,
	};
	const struct fault *worst;

	*ret_decision = (struct decision){ .kept = *kept };
	if (!text_equal(kept->record.boot_id, evidence->boot_id))
		*hearing.record =
			record_of_new_boot(evidence->boot_id, policy->slurm_action == SLURM_DRAIN ||
								      kept->ledger.drained);
	hearing.before = *hearing.record;
	ledger_age(hearing.ledger, evidence->boot_id, evidence->now);
	hearing.plea = plea_hear(evidence, policy, &hearing.before.doubts);
	hearing.record->doubts = hearing.plea.after;
	worst = worst_fault(&hearing);
	if (worst)
		ret_decision->reason = worst->reason;
	follow(&hearing, worst);
}
