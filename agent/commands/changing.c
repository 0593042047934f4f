// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/commands/changing.h"

#include "agent/cli/console.h"
#include "agent/publish/publish.h"
#include "agent/session/apply_lock.h"
#include "policy/findings/check.h"

#define DEFAULT_WAIT_MS 60000

static int refresh(void *context, struct error *err)
{
	return session_observe(context, err);
}

static int prepare(void *context, struct error *err)
{
	return publish_withdraw(context, err);
}

int changing_begin(struct session *session, const struct options *options,
		   struct workbench *ret_bench, struct error *err)
{
	int r = session_open(session, options, err);

	if (r < 0)
		return r;
	if (geteuid() != 0)
		return error_set(
			err, -EPERM,
			"changing the machine needs root; `railhead plan` shows what would change");
	*ret_bench = (struct workbench){
		.machine = &session->machine,
		.node = session->node,
		.layout = session->layout,
		.changes = &session->changes,
		.force = has_option(options, FORCE),
		.boot = has_option(options, BOOT),
		.early = has_option(options, EARLY),
		.context = session,
		.refresh = refresh,
		.prepare = prepare,
	};
	return apply_lock_take(session, err);
}

int64_t wait_deadline(const struct session *session, int64_t start_ms)
{
	bool changed = has_option(session->options, BOOT);

	if (has_option(session->options, WAIT))
		return start_ms + session->options->wait_ms;
	for_each_change(change, &session->changes)
		changed |= change->written && !change->setting->at_next_boot;
	return changed ? start_ms + DEFAULT_WAIT_MS : start_ms;
}

bool awaits_gpu_driver(const struct session *session)
{
	return session->policy->drivers == DRIVERS_HOST;
}

int await_links(struct session *session, int64_t start_ms, struct error *err)
{
	struct check_set awaited = all_checks;
	int r = 0;

	if (has_option(session->options, EARLY))
		return 0;
	session_judge(session);
	awaited.has[CHECK_gpu_alive] = awaits_gpu_driver(session);
	/* A node that is about to be rebooted has nothing to wait for. */
	if (session->findings.reboot == REBOOT_NONE)
		r = session_wait(session, wait_deadline(session, start_ms), &awaited, err);
	changes_confirm(session->node, &session->changes);
	return r;
}
