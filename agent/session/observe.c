// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading the session's source, and judging what was read. */
#include "agent/session/policy_file.h"
#include "agent/session/session.h"
#include "policy/judge/judge.h"
#include "policy/roles/forms.h"
#include "probes/base/clock.h"
#include "probes/state/baseline.h"
#include "probes/state/kept.h"
#include "probes/state/slowdowns.h"
#include "probes/state/xid_history.h"
#include "probes/survey/survey.h"

/* There the rails are known only once every port has been read. */
static bool cables_choose_rails(const struct session *session)
{
	return session->layout->platform->traits & PLATFORM_SPLIT_CARD;
}

enum interest session_interest_in(const struct session *session, const struct fabric_port *port)
{
	if (port->role == ROLE_NVSWITCH)
		return INTEREST_NONE;
	if (port->role == ROLE_RAIL || session->wants & WANT_EVERY_PORT ||
	    cables_choose_rails(session))
		return INTEREST_RAIL;
	if (port_is_judged(port) || port_shares_with_a_rail(session->layout, port))
		return INTEREST_JUDGED_PORT;
	return INTEREST_PORT;
}

static int choose_profile(struct session *session, struct error *err)
{
	return policy_parse(session->policy_text, session->policy_name, &session->node->host,
			    session->policy, err);
}

static int choose_usable_policy(struct session *session, struct error *err)
{
	int r = choose_profile(session, err);
	struct error fault;

	if (r < 0 || !session->options->command->calls_slurm || session->policy_fault.message[0] ||
	    !policy_file_misses_slurm(session, &fault))
		return r;
	policy_file_fall_back(session, &fault);
	return choose_profile(session, err);
}

/* The host chooses the policy's profile, and the policy has a say in the roles. */
static int assign_roles(struct session *session, struct survey *survey, struct error *err)
{
	const struct options *options = session->options;
	int r = choose_usable_policy(session, err);

	if (r < 0)
		return r;
	survey->questions.topology_file = NULL;
	/* A report's own policy names a file on the node, and its facts already hold what that
	 * said. */
	if (session->policy->topology_file[0] && (!options->from || options->policy))
		survey->questions.topology_file = session->policy->topology_file;
	r = survey_files(survey, err);
	if (r == 0)
		layout_build(session->node, session->policy, session->layout);
	return r;
}

/* A policy that names a file that cannot be used is broken, and so may the last good one be. */
static int assign_roles_anyhow(struct session *session, struct survey *survey, struct error *err)
{
	struct error again;
	int r = assign_roles(session, survey, err);

	if (r == 0 || !survey->questions.topology_file || !policy_file_fall_back(session, err))
		return r;
	if (assign_roles(session, survey, &again) == 0)
		return 0;
	session->node->host.own_trouble = number_of(true);
	for_each_function(function, session->node)
		if (function->kind.value != KIND_BRIDGE)
			function->paired_switch.is = (struct fact){ .state = FACT_UNREADABLE,
								    .error = ENOENT,
								    .lost = true };
	layout_build(session->node, session->policy, session->layout);
	return 0;
}

static void read_ports(struct session *session, struct survey *survey)
{
	unsigned int kept = WANT_HEALTH | WANT_STATISTICS | WANT_TRANSPORT;

	for_each_nic(port, session->layout)
		survey_take_interest(survey, port->function->address,
				     session_interest_in(session, port));
	survey_details(survey);
	baseline_update(&session->machine, session->node);
	kept_store(&session->machine, session->node, session->wants & kept);
}

static void read_details(struct session *session, struct survey *survey)
{
	struct questions *questions = &survey->questions;
	const bool *off = session->policy->checks_off.has;

	questions->spares_nvml = off[CHECK_gpu_driver] && off[CHECK_gpu_health] &&
				 off[CHECK_gpu_nvlink] && off[CHECK_gpu_fabric];
	if (session->policy->roce.present)
		questions->wants |= WANT_TOS;
	if (session->wants & WANT_EVERY_PORT)
		questions->wants |= WANT_TOS | WANT_USERS;
	questions->pkeys = session->policy->pkeys;
	questions->pkey_count = session->policy->pkey_count;
	questions->peers = session->policy->peers;
	questions->peer_count = session->policy->peer_count;
	read_ports(session, survey);
	session->survey_left_ms = survey->deadline_ms - clock_now_ms();
	kept_recall(&session->machine, session->node, ~session->wants);
	slowdowns_update(&session->machine, session->node);
	if (session->wants & WANT_HEALTH)
		xid_history_update(&session->machine, session->node,
				   session->policy->xid_hold_after);
	survey_extras(survey);
}

/* Copies, since the next inventory replaces the node's content. */
static struct function *functions_that_opened(const struct node *node, size_t *ret_count)
{
	struct function *opened = NULL;

	*ret_count = 0;
	for_each_function(function, node)
		if (function->kind.value == KIND_NIC && is_true(function->nic.verbs_opens))
			append(opened, *ret_count, *function);
	return opened;
}

int session_observe(struct session *session, struct error *err)
{
	bool reads_machine = !session->options->from;
	struct host *host = &session->node->host;
	AUTO_FREE struct function *opened = NULL;
	struct survey survey;
	int r = 0;

	session->started_ms = clock_now_ms();
	survey_begin(&survey, &session->machine, session->node, session->wants);
	if (reads_machine) {
		opened = functions_that_opened(session->node, &survey.questions.opened_count);
		survey.questions.opened = opened;
		r = survey_inventory(&survey, err);
	}
	if (!session_is_live(session))
		session->started_ms = host->uptime.value * MS_PER_SECOND;
	if (r == 0)
		r = assign_roles_anyhow(session, &survey, err);
	if (r < 0)
		return r;
	if (session->policy_fault.message[0])
		set_text(host->policy_fault, session->policy_fault.message);
	if (reads_machine)
		read_details(session, &survey);
	if (cables_choose_rails(session))
		layout_build(session->node, session->policy, session->layout);
	session_judge(session);
	return 0;
}

void session_read_counters(struct session *session)
{
	struct survey survey;

	session->wants |= WANT_STATISTICS;
	survey_begin(&survey, &session->machine, session->node, WANT_STATISTICS);
	read_ports(session, &survey);
}

void session_judge(struct session *session)
{
	findings_judge(session->layout,
		       has_option(session->options, ONLY) ? &session->options->only : &all_checks,
		       &session->findings);
}
