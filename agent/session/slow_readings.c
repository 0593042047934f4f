// SPDX-License-Identifier: GPL-2.0-or-later
/* What a run reads only once, after any wait: the cables, the fabric and the firmware's settings.
 */
#include "agent/session/session.h"
#include "policy/roles/halves.h"
#include "policy/roles/ports.h"
#include "probes/nic/nvconfig.h"
#include "probes/state/kept.h"
#include "probes/survey/survey.h"

/* Somebody may store another value at any time, and the timer should not ask at each run. */
#define NVCONFIG_FRESH_SECONDS HOUR_SECONDS

#define MODULES_A_RUN 3 /* that a periodic check reads again */

static bool runs_check(const struct session *session, enum check_id id)
{
	if (session->policy->checks_off.has[id])
		return false;
	return !has_option(session->options, ONLY) || session->options->only.has[id];
}

/* Turning a check off is how a site keeps railhead from sending packets, or off a module's bus. */
static unsigned int slow_wants(const struct session *session)
{
	unsigned int wants = session->wants & WANT_NEIGHBOURS;
	bool may_send = session->wants & WANT_FABRIC;

	if (may_send && session->policy->sharp && runs_check(session, CHECK_ib_sharp))
		wants |= WANT_FABRIC | WANT_SHARP;
	if (may_send && runs_check(session, CHECK_ib_sm))
		wants |= WANT_FABRIC;
	if (runs_check(session, CHECK_port_module))
		wants |= session->wants & WANT_CABLES;
	if (session->policy->nvconfig_count && runs_check(session, CHECK_nic_nvconfig))
		wants |= session->wants & WANT_NVCONFIG;
	return wants;
}

static bool has_fresh_nvconfig(const struct session *session, const struct nic *nic)
{
	if (!has_option(session->options, PERIODIC) ||
	    nic->nvconfig_age.value > NVCONFIG_FRESH_SECONDS)
		return false;
	for_each_entry(pin, session->policy->nvconfig, session->policy->nvconfig_count)
		if (nvconfig_find(&nic->nvconfig, pin->name) == NVCONFIG_NOT_READ)
			return false;
	return true;
}

static void read_nvconfig(struct session *session)
{
	const struct policy *policy = session->policy;
	const char *names[MAX_NVCONFIG + 1] = { NULL };
	struct firmware_port ports[MAX_NICS];
	size_t count = 0;

	for (size_t i = 0; i < policy->nvconfig_count; i++)
		names[i] = policy->nvconfig[i].name;
	kept_recall(&session->machine, session->node, WANT_NVCONFIG);
	for_each_rail(rail, session->layout) {
		const struct function *function = rail->function;

		if (function_has_nvconfig(function) && function_takes_commands(function) &&
		    !has_fresh_nvconfig(session, &function->nic))
			ports[count++] = (struct firmware_port){
				.address = function->address,
				.card = whole_card(session->node, function->address),
			};
	}
	nvconfig_query(&session->machine, session->node, names, ports, count);
}

static bool is_among_the_oldest(const struct layout *layout, const struct fabric_port *port)
{
	int64_t age = port->function->nic.module_age.value;
	size_t before = 0;

	for_each_nic(other, layout) {
		struct number other_age = other->function->nic.module_age;

		before += known(other_age) &&
			  (other_age.value > age || (other_age.value == age && other < port));
	}
	return before < MODULES_A_RUN;
}

/* A module's bus is slow, and is read under the lock of networking. So the timer takes turns. */
static void reuse_most_modules(struct session *session)
{
	bool is_due[MAX_NICS];

	kept_recall(&session->machine, session->node, WANT_CABLES);
	for (size_t i = 0; i < session->layout->port_count; i++)
		is_due[i] = is_among_the_oldest(session->layout, &session->layout->ports[i]);
	for (size_t i = 0; i < session->layout->port_count; i++) {
		pci_address address = session->layout->ports[i].function->address;

		if (is_due[i])
			node_find(session->node, address)->nic.module_age = (struct number){ 0 };
	}
}

void session_read_slow_facts(struct session *session)
{
	unsigned int wants = slow_wants(session);
	/* What the survey left keeps the run in its limit, and a slow one still leaves some. */
	int64_t limit_ms = MAX(session->survey_left_ms, session->machine.timeout_ms / 4);
	struct survey survey;

	if (!session_is_live(session))
		return;
	if (wants & WANT_CABLES && has_option(session->options, PERIODIC))
		reuse_most_modules(session);
	survey_begin(&survey, &session->machine, session->node, wants);
	for_each_nic(port, session->layout)
		if (session->wants & WANT_EVERY_PORT ||
		    port_is_within(session->layout, port, SCOPE_TYPED))
			survey_take_interest(&survey, port->function->address,
					     session_interest_in(session, port));
	survey_slow_facts(&survey, limit_ms);
	if (wants & WANT_NVCONFIG)
		read_nvconfig(session);
	kept_store(&session->machine, session->node, wants);
	session_judge(session);
}
