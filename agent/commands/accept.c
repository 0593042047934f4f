// SPDX-License-Identifier: GPL-2.0-or-later
/* The hand-over test: the checks, then traffic on each rail that passed them. */
#include "agent/accept/trial.h"
#include "agent/cli/console.h"
#include "agent/commands/commands.h"
#include "agent/publish/outcome.h"
#include "agent/terminal/terminal.h"
#include "policy/findings/acceptance.h"
#include "policy/findings/check.h"
#include "probes/base/clock.h"

static void release_trial(struct trial **trial)
{
	peer_close(&(*trial)->peer);
	free(*trial);
}

static int read_options(const struct options *options, struct trial *trial, struct error *err)
{
	trial->peer.fd = -1;
	trial->port = (int)options->port;
	trial->limits = &options->limits;
	trial->seconds = (int)howmany(options->duration_ms, MS_PER_SECOND);
	if (trial->seconds > LONGEST_TEST_SECONDS)
		return error_set(err, -EINVAL, "--duration can be at most %d seconds",
				 LONGEST_TEST_SECONDS);
	if (!options->peer)
		return 0;
	return peer_resolve(options->peer, &trial->peer, err);
}

/* The limits are facts, so that the report gives the same findings anywhere. */
static void note_terms(const struct options *options, struct host *host)
{
	host->acceptance = number_of(true);
	if (options->least_bandwidth.rate)
		host->least_bandwidth = number_of(options->least_bandwidth.rate);
	else if (options->least_bandwidth.share)
		host->least_share = number_of(options->least_bandwidth.share);
	else
		host->least_share = number_of(DEFAULT_LEAST_SHARE);
	if (options->most_latency_ns)
		host->most_latency = number_of(options->most_latency_ns);
	if (options->peer)
		set_text(host->traffic_peer, options->peer);
	else if (!has_option(options, LISTEN))
		set_absent(host->traffic_peer);
}

static int send_traffic(struct trial *trial, int listening_fd, struct error *err)
{
	int r = perftest_find(&trial->perftest, trial_test_ms(trial), err);

	if (r < 0)
		return r;
	trial_choose_memory(trial);
	if (listening_fd >= 0)
		r = trial_serve(trial, listening_fd, err);
	else if (trial->session->options->peer)
		r = trial_run_with_peer(trial, err);
	else
		trial_run_in_loopback(trial);
	if (r == 0 && trial->peer.fd >= 0)
		trial->session->node->host.traffic_with_self =
			number_of(peer_is_this_node(&trial->peer));
	peer_close(&trial->peer);
	trial_end(trial);
	return r;
}

static void measure(struct trial *trial, int listening_fd)
{
	struct error cause;
	size_t sound = 0;

	trial_plan(trial);
	for_each_sound_rail(rail, trial)
		sound++;
	console_log("%zu of %zu rail%s can be measured", sound, trial->count, plural(trial->count));
	if (sound && send_traffic(trial, listening_fd, &cause) < 0)
		set_text(trial->session->node->host.traffic_failure, cause.message);
	console_progress("");
}

static int run_accept(const struct options *options, struct error *err)
{
	AUTO(session_close) struct session session = { 0 };
	AUTO(release_trial) struct trial *trial = alloc_zeroed(sizeof(*trial));
	AUTO_CLOSE int listening_fd = -1;
	int64_t deadline = clock_now_ms() + options->wait_ms;
	int r = read_options(options, trial, err);

	if (r < 0)
		return r;
	r = session_open(&session, options, err);
	if (r == 0)
		r = session_observe(&session, err);
	if (r == 0)
		r = session_wait(&session, deadline, &all_checks, err);
	if (r == 0 && has_option(options, LISTEN))
		r = listening_fd = peer_listen(trial->port, err);
	if (r < 0)
		return r;
	trial->session = &session;
	note_terms(options, &session.node->host);
	session_read_slow_facts(&session);
	measure(trial, listening_fd);
	session_judge(&session);
	return outcome_conclude(&session, terminal_print_report, err);
}

/* It does not publish: its verdict may rest on another node. */
const struct command accept_command = {
	.name = "accept",
	.summary = "Test the rails with real traffic, in loopback or with another node.",
	.about = "Tests a node before you take it into service. It checks the node, measures the "
		 "bandwidth and latency of each healthy rail with perftest, and makes sure that "
		 "no error counter rose. The traffic loops back inside each card, unless one node "
		 "runs with `--listen` and another with `--peer`. It publishes nothing.",
	.run = run_accept,
	.options = SURVEY_OPTIONS | REPORT_OPTIONS | OPTION(STRICT) | OPTION(WAIT) |
		   OPTION(LISTEN) | OPTION(PEER) | OPTION(PORT) | OPTION(DURATION) |
		   OPTION(MIN_BANDWIDTH) | OPTION(MAX_LATENCY) | OPTION(TOOL_TIMEOUT) |
		   OPTION(PEER_TIMEOUT),
	.wants = WANT_VERDICT | WANT_SLOW | WANT_PROGRAMS | WANT_GPUS_AWAKE,
};
