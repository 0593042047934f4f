/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One run's source, policy, facts, findings and changes. */
#pragma once

#include "agent/cli/command.h"
#include "agent/report/result.h"
#include "probes/facts/wants.h"
#include "probes/machine/machine.h"

/* In the run folder: the last published verdict, and its causes. */
#define VERDICT_FILE "verdict"

struct session {
	const struct options *options;
	unsigned int wants; /* of enum want; at first the command's */
	struct machine machine;
	char *policy_text;
	const char *policy_name;
	struct error policy_fault; /* why the last good policy stands in, or empty */
	struct policy *policy;
	struct node *node;
	struct layout *layout;
	struct findings findings;
	struct changes changes;
	int64_t started_ms;	/* of the last probe, since the boot of the machine that it read */
	int64_t survey_left_ms; /* of its time limit, which the fabric may use */
	bool rebooting;
};

/* Checks the source, the policy and the output paths, before anything is read or changed. */
int session_open(struct session *session, const struct options *options, struct error *err);
void session_close(struct session *session);

/* Probes the source, or takes the file's facts, and judges them. */
int session_observe(struct session *session, struct error *err);
void session_judge(struct session *session);
/*
 * Reads the cables' modules, asks the fabric and other programs, as far as the session wants that,
 * and judges again. It is done once a run, after any wait, and never for a job's prolog.
 */
void session_read_slow_facts(struct session *session);
/* For `apply`, which observes many times, and needs these costly counters only at its end. */
void session_read_counters(struct session *session);
/* How much of a port is to be read. */
enum interest session_interest_in(const struct session *session, const struct fabric_port *port);
/* Observes again, until the deadline, while a check in `only` may yet come right. */
int session_wait(struct session *session, int64_t deadline_ms, const struct check_set *only,
		 struct error *err);

/* Seconds since the boot of the machine that it reads. */
int session_uptime(const struct session *session);
/* Reads the boot ID and the uptime without a worker. */
void session_read_clock(struct session *session);
/* Whether its source and policy are those of the node whose state it keeps, and no trial. */
bool session_speaks_for_node(const struct session *session);

/* It points into the session. */
struct run_result session_result(const struct session *session);

static inline bool session_is_live(const struct session *session)
{
	return !session->options->root && !session->options->from;
}
