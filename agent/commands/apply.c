// SPDX-License-Identifier: GPL-2.0-or-later
/* Brings the machine to what the policy asks, stage by stage. */
#include <signal.h>

#include "agent/cli/console.h"
#include "agent/commands/changing.h"
#include "agent/commands/commands.h"
#include "agent/publish/outcome.h"
#include "agent/session/service.h"
#include "agent/terminal/terminal.h"
#include "fixups/firmware/link_type.h"
#include "policy/findings/check.h"
#include "policy/judge/judge.h"
#include "policy/settings/gpudirect.h"
#include "probes/base/clock.h"
#include "probes/base/file.h"

/* True once a boot, and never where that cannot be remembered. */
static bool claim_first_of_boot(const struct session *session)
{
	struct error ignored;

	return file_update(path_in(session->machine.run_dir, "boot").s,
			   session->node->host.boot_id.value, FILE_VOLATILE, &ignored) > 0;
}

/* Early in a boot the GPU driver may be waiting for a later unit to load it. */
static struct check_set device_checks(const struct session *session)
{
	struct check_set set = { 0 };

	set.has[CHECK_gpu_count] = true;
	set.has[CHECK_nic_count] = true;
	set.has[CHECK_nic_driver] = true;
	set.has[CHECK_gpu_alive] =
		!has_option(session->options, EARLY) && awaits_gpu_driver(session);
	return set;
}

/* At boot the drivers may still be binding, and which modules are needed follows from them. */
static int load_modules(struct session *session, const struct workbench *bench, int64_t deadline,
			struct error *err)
{
	struct check_set devices = device_checks(session);
	int r = apply_stage(bench, STAGE_MODULES, err);

	while (r == 0 && findings_awaited(&session->findings, &devices) &&
	       clock_now_ms() < deadline) {
		r = session_wait(session, MIN(deadline, clock_now_ms() + MS_PER_SECOND), &devices,
				 err);
		if (r == 0)
			r = apply_stage(bench, STAGE_MODULES, err);
	}
	/* Only with their modules loaded can the rails be asked whether DMA-BUF will do. */
	if (r == 0 && session->changes.count)
		r = apply_stage(bench, STAGE_MODULES, err);
	return r;
}

static int apply_stages(const struct workbench *bench, enum stage first, struct error *err)
{
	int r = 0;

	for (enum stage stage = first; r == 0 && stage < STAGE_COUNT; stage++) {
		console_progress(stage == STAGE_LINK_TYPE ? "Asking the firmware" : "Applying");
		r = apply_stage(bench, stage, err);
	}
	return r;
}

/* The waits for devices and for links share one allowance; the writes are not part of it. */
static int converge(struct session *session, const struct workbench *bench, struct error *err)
{
	int64_t start = clock_now_ms(), waited;
	int r = load_modules(session, bench, wait_deadline(session, start), err);
	size_t tried;

	waited = clock_now_ms() - start;
	if (r == 0)
		r = apply_stages(bench, STAGE_LINK_TYPE, err);
	start = clock_now_ms() - waited;
	if (r == 0)
		r = await_links(session, start, err);
	/* A card or an address that came during the wait has not been configured yet. */
	tried = session->changes.count;
	if (r == 0)
		r = apply_stages(bench, STAGE_HOST, err);
	if (r == 0 && session->changes.count > tried)
		r = await_links(session, start, err);
	if (r == 0 && !has_option(session->options, EARLY))
		r = apply_headroom(bench, err);
	return r;
}

/* Why the load failed is a fact, so that the report gives the same findings anywhere. */
static void note_peermem_failure(struct session *session)
{
	for_each_change(change, &session->changes) {
		if (change->setting != &setting_nvidia_peermem || change->result != RESULT_FAILED)
			continue;
		set_text(session->node->host.peermem_failure, change->detail);
		/* Trying it may have loaded the GPU driver, and so shown that DMA-BUF will do. */
		if (!gpudirect_needs_peermem(session->layout))
			change_end(
				change, RESULT_REFUSED,
				"it did not load, and is not needed: the GPU driver has DMA-BUF");
	}
	session_judge(session);
}

static int claim_reboot(const struct session *session, const struct workbench *bench,
			struct error *err)
{
	if (!bench->first_of_boot)
		return error_set(err, -EALREADY, "only a boot's first `apply --boot` may");
	if (!is_false(session->node->host.jobs_possible))
		return error_set(err, -EBUSY, "slurmd or kubelet is running, so there may be jobs");
	if (service_boot_is_over())
		return error_set(err, -EBUSY, "the node has finished booting, so it may be in use");
	if (session->findings.reboot != REBOOT_WARM)
		return error_set(err, -EALREADY, "the card needs a power cycle");
	return link_type_claim_reboot(&session->machine, session->node, &session->changes, err);
}

static void reboot_if_allowed(struct session *session, const struct workbench *bench)
{
	struct error cause;

	if (session->policy->reboot != REBOOT_ONCE || session->findings.reboot == REBOOT_NONE)
		return;
	if (claim_reboot(session, bench, &cause) == 0) {
		/* systemd answers by stopping this unit, and the report is still to be written. */
		signal(SIGTERM, SIG_IGN);
		service_note("rebooting once, to activate the new link type");
		session->rebooting = service_reboot(&cause) == 0;
	}
	if (!session->rebooting)
		console_complain("not rebooting: %s", cause.message);
}

static bool has_failed_change(const struct session *session)
{
	for_each_change(change, &session->changes)
		if (change->result == RESULT_FAILED)
			return true;
	return false;
}

static int apply_exit_status(const struct session *session, int of_verdict)
{
	/* With the links still down there is no verdict, only what became of the changes. */
	if (has_option(session->options, EARLY)) {
		if (has_failed_change(session))
			return EXIT_NOT_READY;
		return session->findings.reboot == REBOOT_NONE ? EXIT_READY : EXIT_REBOOT_REQUIRED;
	}
	return of_verdict == EXIT_READY && has_failed_change(session) ? EXIT_NOT_READY : of_verdict;
}

static int run_apply(const struct options *options, struct error *err)
{
	AUTO(session_close) struct session session = { 0 };
	struct workbench bench;
	AUTO_CLOSE int lock_fd = changing_begin(&session, options, &bench, err);
	bool early = has_option(options, EARLY);
	int r;

	if (lock_fd < 0)
		return lock_fd;
	/* With the links still down there is no fabric to ask. */
	if (early)
		session.wants &= ~(WANT_SLOW | WANT_PROGRAMS);
	r = session_observe(&session, err);
	if (r < 0)
		return r;
	bench.first_of_boot = bench.boot && claim_first_of_boot(&session);
	r = converge(&session, &bench, err);
	if (r < 0)
		return r;
	console_progress("");
	if (!early) {
		session_read_counters(&session);
		session_read_slow_facts(&session);
	}
	note_peermem_failure(&session);
	reboot_if_allowed(&session, &bench);
	r = outcome_conclude(&session, early ? terminal_print_changes : terminal_print_report, err);
	if (r < 0)
		return r;
	return apply_exit_status(&session, r);
}

const struct command apply_command = {
	.name = "apply",
	.summary = "Change what the policy asks for, wait for the links, and check the node.",
	.about = "Changes what the policy asks for, waits for the links, and checks the node. "
		 "railhead saves each old value before it writes the new one. A second run writes "
		 "nothing.",
	.run = run_apply,
	.options = SURVEY_OPTIONS | REPORT_OPTIONS | CHANGING_OPTIONS | OPTION(STRICT) |
		   OPTION(BOOT) | OPTION(EARLY),
	.wants = WANT_HEALTH | WANT_USERS | WANT_FABRIC | WANT_CABLES | WANT_PROGRAMS | WANT_PARTS,
	.keeps_state = true,
	.publishes = true,
	.changes_machine = true,
	.applies_policy = true,
};
