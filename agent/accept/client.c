// SPDX-License-Identifier: GPL-2.0-or-later
/* The side that drives the tests, one after the other: against itself, or against a listener. */
#include "agent/accept/trial.h"
#include "agent/cli/console.h"
#include "probes/base/clock.h"

#define RETRY_MS 100
#define SERVER_START_MS 20000
#define FAREWELL_MS 1000
#define LOOPBACK "127.0.0.1"

static const char *const test_names[] = { "sending", "receiving", "latency" };

/* perftest gives up at once on a server that does not listen yet. `server` is NULL on a peer. */
static int run_client(const struct trial *trial, struct trial_rail *rail, enum test test,
		      const char *address, struct program *server, struct program *client,
		      struct error *err)
{
	int64_t limit = trial_test_ms(trial);
	int64_t deadline = clock_now_ms() + MIN(trial->limits->tool_ms, SERVER_START_MS);

	for (;;) {
		int r = trial_start(trial, rail, test, address, client, err);

		if (r < 0)
			return r;
		if (!program_wait(client, limit))
			return error_set(err, -ETIMEDOUT, "perftest did not finish within %d s",
					 (int)(limit / MS_PER_SECOND));
		if (!perftest_found_no_server(&client->result) || clock_now_ms() >= deadline ||
		    (server ? program_wait(server, 0) : peer_has_left(&trial->peer, 0)))
			return 0;
		clock_sleep_ms(RETRY_MS);
	}
}

static bool run_test(const struct trial *trial, struct trial_rail *rail, enum test test)
{
	AUTO(program_stop) struct program server = { 0 };
	AUTO(program_stop) struct program client = { 0 };
	bool loopback = rail->end.loopback;
	struct error cause;
	int r;

	console_progress(str_format("Rail %d of %zu, %s: %s", (int)(rail - trial->rails) + 1,
				    trial->count, rail->function->nic.rdma.value, test_names[test])
				 .s);
	if (loopback) {
		r = trial_start(trial, rail, test, NULL, &server, &cause);
		if (r == 0)
			r = run_client(trial, rail, test, LOOPBACK, &server, &client, &cause);
	} else {
		r = run_client(trial, rail, test, trial->peer.address, NULL, &client, &cause);
	}
	if (r < 0)
		return trial_record_failure(rail, test, r, cause.message);
	/* A server that could not start has the cause; and its client may have met another's. */
	if (loopback && program_wait(&server, PROGRAM_STOP_MS) && server.result.exit_status &&
	    (!client.result.exit_status || perftest_found_no_server(&client.result)))
		return trial_record(rail, test, &server.result);
	return trial_record(rail, test, &client.result);
}

void trial_run_in_loopback(struct trial *trial)
{
	trial_begin(trial);
	for_each_sound_rail(rail, trial) {
		rail->end.loopback = true;
		if (run_test(trial, rail, TEST_SEND))
			run_test(trial, rail, TEST_LATENCY);
	}
}

/* Where one node has lost a rail, the others' numbers have shifted and their addresses have not. */
static size_t counterpart_of(const struct trial *trial, const struct trial_rail *rail,
			     const struct greeting *greeting)
{
	size_t number = 0;

	if (greeting->rail_count == trial->count)
		return rail - trial->rails;
	while (number < greeting->rail_count &&
	       greeting->rails[number].address != rail->function->address)
		number++;
	return number;
}

static void run_against(struct trial *trial, struct trial_rail *rail,
			const struct greeting *greeting)
{
	size_t number = counterpart_of(trial, rail, greeting);
	struct nic *nic = &rail->function->nic;

	if (number == greeting->rail_count) {
		set_text(nic->traffic_failure,
			 str_format("the peer has %zu rail%s, and none at this address",
				    greeting->rail_count, plural(greeting->rail_count))
				 .s);
	} else if (!greeting->rails[number].served) {
		set_text(nic->traffic_failure, "the peer's rail failed an earlier step");
	} else if (peer_has_left(&trial->peer, 0)) {
		set_text(nic->traffic_failure, "the peer has left");
	} else {
		rail->end.first_tcp_port = trial_tcp_port(trial, number);
		rail->end.seconds = greeting->seconds;
		for (enum test test = 0; test < TEST_COUNT; test++)
			if (!run_test(trial, rail, test))
				break;
	}
}

int trial_run_with_peer(struct trial *trial, struct error *err)
{
	const char *name = trial->session->options->peer;
	int seconds = (int)howmany(trial->limits->peer_ms, MS_PER_SECOND);
	struct greeting greeting;
	int r;

	console_log("Waiting up to %d s for %s to listen on port %d", seconds, name, trial->port);
	r = peer_meet(&trial->peer, trial->port, clock_now_ms() + trial->limits->peer_ms, &greeting,
		      err);
	if (r < 0)
		return error_wrap(err, r, "the peer %.128s, port %d, within %d s", name,
				  trial->port, seconds);
	trial->seconds = greeting.seconds;
	console_log("Met %s, which has %zu rail%s", greeting.host.value, greeting.rail_count,
		    plural(greeting.rail_count));
	trial_begin(trial);
	for_each_sound_rail(rail, trial)
		run_against(trial, rail, &greeting);
	/* The listener believes a test's end only while its caller is there. */
	peer_has_left(&trial->peer, FAREWELL_MS);
	return 0;
}
