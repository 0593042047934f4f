/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the checks of error counters share. */
#pragma once

#include "policy/findings/findings.h"

/* A burst can straddle two spells, so it takes this many to show that errors keep coming. */
#define RECURRING_SPELLS 3
/* Runs that lie closer together are taken as this far apart, so that a blip is no rate. */
#define LEAST_RATE_SECONDS 60
/* With less RDMA in ten minutes a port was idle, and its few packets say nothing. */
#define BUSY_MIB 256
#define BUSY_PACKETS 65536

/* Whether it rose by `limit` or more, both in all and at the pace of so many in `seconds`. */
bool period_reaches(struct period period, int64_t limit, int64_t seconds);
/* The period with each of its spells as one step, however much rose in it. */
struct period spells_of(struct period period);
/* The last ten minutes or so. */
struct period counter_recent(const struct counter *counter);
/* Whether those reach `limit` an hour. */
bool counter_is_rising(const struct counter *counter, int limit);
/* "90 s", "10 min" */
struct str span_text(int64_t seconds);
/* " (read 4 min ago)" for a kept reading; else nothing. */
struct str age_text(struct number age);
/* Ends the message with that. */
void tell_age(struct finding *finding, struct number age);

/* The share of the line's bits that this counter of bits took lately. Unseen if not measured. */
struct real bit_error_rate(const struct nic *nic, const struct counter *bits);

/* RDMA packets, sent and received. */
int64_t nic_recent_packets(const struct nic *nic);
bool nic_is_busy(const struct nic *nic);
