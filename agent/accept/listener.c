// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The side that waits. When somebody connects it starts a perftest server for every test of every
 * sound rail, with options of its own choosing, and then only collects their results.
 */
#include "agent/accept/trial.h"
#include "agent/cli/console.h"
#include "probes/base/clock.h"

#define POLL_MS 100

struct server {
	struct program program;
	struct trial_rail *rail;
	enum test test; /* as the client sees it */
	bool awaited;
};

struct service {
	struct trial *trial;
	struct server *servers; /* rail after rail, in the order of the tests */
	size_t count, awaited, ended;
};

static enum test own_view(enum test test)
{
	if (test == TEST_SEND)
		return TEST_RECEIVE;
	return test == TEST_RECEIVE ? TEST_SEND : test;
}

/* The client does not go on with a rail after one of its tests has failed. */
static void give_up_rail(struct service *service, const struct trial_rail *rail)
{
	for_each_entry(server, service->servers, service->count) {
		if (server->rail != rail || !server->awaited)
			continue;
		program_stop(&server->program);
		server->awaited = false;
		service->awaited--;
	}
}

static void list_servers(struct service *service)
{
	struct trial *trial = service->trial;

	service->servers = alloc_zeroed(trial->count * TEST_COUNT * sizeof(*service->servers));
	for_each_sound_rail(rail, trial)
		for (enum test test = 0; test < TEST_COUNT; test++)
			service->servers[service->count++] =
				(struct server){ .rail = rail, .test = test, .awaited = true };
	service->awaited = service->count;
}

/* Also again, since a server ends at the first connection, even a port scan's. */
static void start_servers(struct service *service)
{
	struct error cause;

	for_each_entry(server, service->servers, service->count) {
		if (!server->awaited || !program_wait(&server->program, 0) ||
		    trial_start(service->trial, server->rail, server->test, NULL, &server->program,
				&cause) == 0)
			continue;
		trial_record_failure(server->rail, own_view(server->test), -ENOTCONN,
				     cause.message);
		give_up_rail(service, server->rail);
	}
}

/* Returns whether any test has ended. */
static bool collect(struct service *service)
{
	size_t before = service->awaited;

	if (service->trial->peer.fd < 0 ||
	    (!service->ended && peer_has_left(&service->trial->peer, 0)))
		return false;
	for_each_entry(server, service->servers, service->count) {
		if (!server->awaited || !program_wait(&server->program, 0))
			continue;
		server->awaited = false;
		service->awaited--;
		service->ended++;
		if (!trial_record(server->rail, own_view(server->test), &server->program.result))
			give_up_rail(service, server->rail);
	}
	return service->awaited < before;
}

static void greet(const struct trial *trial, const struct peer *peer)
{
	struct greeting greeting = {
		.host = trial->session->node->host.name,
		.seconds = trial->seconds,
		.rail_count = trial->count,
	};

	for (size_t i = 0; i < trial->count; i++) {
		greeting.rails[i].address = trial->rails[i].function->address;
		greeting.rails[i].served = trial->rails[i].sound;
	}
	peer_greet(peer, &greeting);
}

/* A port scan or a monitor connects too, so the newest caller counts until a test has run. */
static bool take_caller(struct service *service, int listening_fd)
{
	struct trial *trial = service->trial;
	AUTO(peer_close) struct peer caller = { .fd = -1 };

	if (!peer_accept(listening_fd, POLL_MS, &caller) || service->ended)
		return false;
	if (!trial->counters)
		trial_begin(trial);
	start_servers(service);
	console_log("%s has connected", caller.address);
	greet(trial, &caller);
	peer_close(&trial->peer);
	trial->peer = caller;
	caller.fd = -1;
	return true;
}

/* Half of a rail's tests are no measurement of it. */
static void give_up_the_rest(struct service *service)
{
	const char *why = "the peer did not run this test";

	for_each_entry(server, service->servers, service->count) {
		if (!server->awaited)
			continue;
		if (server->test == TEST_SEND)
			set_text(server->rail->function->nic.traffic_failure, why);
		else
			trial_record_failure(server->rail, own_view(server->test), -ENOTCONN, why);
		give_up_rail(service, server->rail);
	}
}

static void serve(struct service *service, int listening_fd)
{
	struct trial *trial = service->trial;
	int64_t last_call = clock_now_ms() + trial->limits->peer_ms, deadline = last_call;

	while (clock_now_ms() < deadline && service->awaited) {
		bool called = take_caller(service, listening_fd) && clock_now_ms() < last_call;

		if (collect(service) || called)
			deadline = MAX(deadline, clock_now_ms() + 2 * trial_test_ms(trial));
		/* The last server ends a moment after its client. */
		if (service->ended && peer_has_left(&trial->peer, 0))
			deadline = MIN(deadline, clock_now_ms() + PROGRAM_STOP_MS);
		/* Nobody who left without a test is worth more than the wait that was asked for. */
		if (!service->ended && peer_has_left(&trial->peer, 0))
			deadline = last_call;
	}
}

int trial_serve(struct trial *trial, int listening_fd, struct error *err)
{
	int seconds = (int)howmany(trial->limits->peer_ms, MS_PER_SECOND);
	struct service service = { .trial = trial };

	console_log("Waiting up to %d s for a peer on port %d", seconds, trial->port);
	list_servers(&service);
	serve(&service, listening_fd);
	give_up_the_rest(&service);
	free(service.servers);
	if (service.ended) {
		set_text(trial->session->node->host.traffic_peer, trial->peer.address);
		return 0;
	}
	if (trial->peer.fd >= 0)
		return error_set(err, -ETIMEDOUT,
				 "timed out after %d s: %s connected and ran no test", seconds,
				 trial->peer.address);
	return error_set(err, -ETIMEDOUT, "timed out after %d s: no peer came to port %d", seconds,
			 trial->port);
}
