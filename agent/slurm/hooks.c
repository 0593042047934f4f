// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/slurm/hooks.h"

#include "agent/cli/console.h"
#include "agent/history/record.h"
#include "agent/publish/outcome.h"
#include "agent/session/apply_lock.h"
#include "agent/session/service.h"
#include "agent/slurm/backstop.h"
#include "agent/slurm/kept_state.h"
#include "agent/slurm/standing.h"
#include "policy/findings/check.h"

#define BACKSTOP_MS 24000
#define LOCK_WAIT_MS 2000
#define REASON_LENGTH 120
#define CUT_MARK " ..."

struct call {
	const struct options *options;
	bool is_prolog;
};

struct hook {
	const struct session *session;
	struct evidence evidence;
	struct kept_state kept;
	struct scontrol scontrol;
	struct slurm_answer answer;
	struct decision decision;
	bool has_updated;
};

static bool is_braked(const struct decision *decision)
{
	return decision->kept.record.standing == STANDING_BRAKED ||
	       decision->kept.record.standing == STANDING_UNCOUNTED;
}

/* slurmd logs the output of a health check that fails, and drains for a prolog that does. */
static bool exits_unfit(const struct hook *hook)
{
	return hook->decision.stops_job ||
	       (!hook->evidence.is_prolog && is_braked(&hook->decision));
}

static int ask_node(struct hook *hook, struct error *err)
{
	const struct session *session = hook->session;
	int r = scontrol_find(session->policy, &session->node->host, &hook->scontrol, err);

	if (r == 0)
		r = scontrol_query(&hook->scontrol, &hook->answer.node, err);
	hook->answer.of_node = r < 0 ? FAILED : ANSWERED;
	return r;
}

static int ask_cluster(struct hook *hook, struct error *err)
{
	int r = scontrol_count(&hook->scontrol, &hook->answer.cluster, err);

	hook->answer.of_cluster = r < 0 ? FAILED : ANSWERED;
	return r;
}

static int update(struct hook *hook, struct error *err)
{
	const struct decision *decision = &hook->decision;
	bool drains = decision->action == ACTION_DRAIN;
	int r = drains ? scontrol_drain(&hook->scontrol, decision->reason.s, err)
		       : scontrol_undrain(&hook->scontrol, err);

	hook->answer.update_failed = r < 0;
	hook->has_updated = r == 0;
	if (r == 0 && drains)
		service_note(str_format("drained in Slurm: %s", decision->reason.s).s);
	else if (r == 0)
		service_note("undrained in Slurm");
	return r;
}

static void decide(struct hook *hook, volatile int *unfit)
{
	drain_decide(&hook->evidence, &hook->kept, &hook->answer, hook->session->policy,
		     &hook->decision);
	*unfit = exits_unfit(hook);
}

static int settle_with_slurm(struct hook *hook, volatile int *unfit, struct error *err)
{
	const struct decision *decision = &hook->decision;
	struct error ignored;
	int r = 0;

	decide(hook, unfit);
	while (decision->action == ACTION_ASK_NODE || decision->action == ACTION_ASK_CLUSTER) {
		/* In case this run ends here. A full /run must not prevent the drain. */
		record_save(&hook->session->machine, &decision->kept.record, &ignored);
		r = decision->action == ACTION_ASK_NODE ? ask_node(hook, err)
							: ask_cluster(hook, err);
		decide(hook, unfit);
	}
	if (decision->action == ACTION_NONE || update(hook, err) == 0)
		return r;
	decide(hook, unfit);
	return -EIO;
}

static void tell(const struct hook *hook)
{
	const struct decision *decision = &hook->decision;
	struct str text = standing_text(&decision->kept, hook->evidence.now);

	if (!decision->reason.s[0])
		return;
	puts(decision->reason.s);
	if (decision->kept.record.standing != STANDING_FAULTY)
		puts(text.s);
	if (is_braked(decision)) {
		AUTO_FREE char *line = text_format("%s (%s)", text.s, decision->reason.s);

		service_alarm(line);
	} else if (decision->kept.record.standing != hook->kept.record.standing) {
		service_note(text.s);
	}
}

static bool has_anything(const struct ledger *ledger)
{
	return ledger->count || ledger->drained;
}

static void save(const struct hook *hook)
{
	const struct machine *machine = &hook->session->machine;
	const struct kept_state *kept = &hook->decision.kept;
	struct error cause;

	if (record_save(machine, &kept->record, &cause) < 0)
		console_complain("%s", cause.message);
	if (kept->ledger_is_lost || (!has_anything(&kept->ledger) && !hook->kept.ledger_is_stored))
		return;
	if (ledger_save(machine, &kept->ledger, &cause) < 0)
		console_complain("%s", cause.message);
}

/* Between words, as half an address or a number would mislead. */
static void shorten(struct str *reason)
{
	if (strlen(reason->s) <= REASON_LENGTH)
		return;
	reason->s[REASON_LENGTH - strlen(CUT_MARK) + 1] = '\0';
	/* There is always the space behind DRAIN_PREFIX. */
	text_copy(strrchr(reason->s, ' '), sizeof(CUT_MARK), CUT_MARK);
}

static void word_for_slurm(struct evidence *evidence)
{
	for_each_entry(fault, evidence->faults, evidence->fault_count) {
		fault->reason = str_format(DRAIN_PREFIX " %s", fault->reason.s);
		shorten(&fault->reason);
		scontrol_clean_reason(fault->reason.s);
		scontrol_clean_reason(fault->label);
	}
}

static int follow_verdict(const struct session *session, bool is_prolog, bool apply_seen,
			  volatile int *unfit, struct error *err)
{
	/* Without the lock the worst is that one of two runs is forgotten. */
	AUTO_CLOSE int lock_fd = kept_state_lock(&session->machine, LOCK_WAIT_MS);
	struct hook hook = { .session = session };
	struct error cause;
	int r;

	if (kept_state_load(&session->machine, &hook.kept, &cause) < 0)
		console_complain("%s", cause.message);
	evidence_gather(session, is_prolog, apply_seen, &hook.evidence);
	word_for_slurm(&hook.evidence);
	r = settle_with_slurm(&hook, unfit, err);
	tell(&hook);
	save(&hook);
	if (hook.has_updated)
		history_record_drain(session, hook.decision.action == ACTION_DRAIN,
				     hook.decision.reason.s,
				     standing_text(&hook.decision.kept, hook.evidence.now).s);
	evidence_free(&hook.evidence);
	return r;
}

static bool faults_kept_qos(const struct findings *findings)
{
	for_each_finding(finding, findings)
		if (finding->blocks && finding->check->id == CHECK_roce_qos && finding->subject &&
		    known(finding->subject->nic.qos_age))
			return true;
	return false;
}

/* Somebody may have mended a setting since the last check, so only a new reading refuses a job. */
static int observe(struct session *session, struct error *err)
{
	int r = session_observe(session, err);

	if (r < 0 || !faults_kept_qos(&session->findings))
		return r;
	session->wants &= ~WANT_REUSE;
	return session_observe(session, err);
}

static int run_hook(const void *context, volatile int *unfit, struct error *err)
{
	const struct call *call = context;
	AUTO(session_close) struct session session = { 0 };
	bool apply_seen = apply_is_running(call->options);
	int r = session_open(&session, call->options, err);
	struct error cause;

	if (r == 0 && !session.machine.keeps_state)
		return error_set(err, -EPERM,
				 "the Slurm hooks run as root, and with --root need --state-dir");
	if (r == 0)
		r = observe(&session, err);
	if (r < 0)
		return r;
	/* Every record is dated by these two. */
	if (unreadable(session.node->host.boot_id) || unreadable(session.node->host.uptime))
		session_read_clock(&session);
	if (session.wants & WANT_FABRIC)
		session_read_slow_facts(&session);
	r = follow_verdict(&session, call->is_prolog, apply_seen, unfit, err);
	/* What was read during an apply that has ended since must not replace its report. */
	if (apply_seen && !apply_is_running(call->options))
		return r;
	if (outcome_store(&session, &cause) < 0)
		console_complain("%s", cause.message);
	return r;
}

int slurm_hook_run(const struct options *options, bool is_prolog, bool *ret_unfit,
		   struct error *err)
{
	struct call call = { .options = options, .is_prolog = is_prolog };
	int unfit;
	int r = backstop_run(run_hook, &call, BACKSTOP_MS, &unfit, err);

	*ret_unfit = unfit;
	return r;
}
