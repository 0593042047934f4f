/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A fact is a value together with how it came to be known, or why it is not. */
#pragma once

#include <errno.h>

#include "probes/base/dir.h"

enum fact_state {
	FACT_UNSEEN, /* this source does not hold it, or nobody asked */
	FACT_KNOWN,
	FACT_ABSENT,	 /* looked for, and the machine has none */
	FACT_UNREADABLE, /* should have been readable; `error` says why it was not */
};

struct fact {
	uint16_t state : 2;
	uint16_t error : 8; /* a positive errno */
	uint16_t lost : 1;  /* unreadable because its reader did not run to its end */
	uint16_t kept : 1;  /* an earlier run read it; this is not stored */
};

/* `value` is zero or empty unless the fact is known. */
struct number {
	struct fact is;
	int64_t value;
};

struct real {
	struct fact is;
	double value; /* finite */
};

struct text {
	struct fact is;
	char value[94]; /* printable ASCII */
};

struct sentence {
	struct fact is;
	char value[382];
};

struct paragraph {
	struct fact is;
	char value[1024];
};

struct byte_list {
	struct fact is;
	uint8_t count;
	uint8_t value[64];
};

struct number_list {
	struct fact is;
	uint8_t count;
	int32_t value[8];
};

#define SPELL_SECONDS 600
#define HOUR_SECONDS 3600
#define DAY_SECONDS 86400

/* A rise over the last `seconds`, which is 0 without a baseline. */
struct period {
	int64_t rise;
	int64_t burst; /* the largest part of it that came at one time */
	int32_t seconds;
	int32_t spells; /* how many times ten minutes had a part in it; a burst has one or two */
};

/* A counter, and its rise over the last `seconds`: about ten minutes, or 0 without a baseline. */
struct counter {
	struct fact is;
	int64_t value;
	int64_t rise;
	int64_t seconds;
	struct period hour, day; /* where its row keeps a day */
};

/* One kind of event, however often it came. */
struct event {
	int32_t code, detail; /* the fact says what they mean */
	int32_t count;
	int32_t seconds; /* since boot, of the latest */
	bool over;	 /* what it told of has since been mended, or cleared */
};

#define MAX_EVENTS 32

/* The latest ones, the oldest first. */
struct event_list {
	struct fact is;
	uint8_t count;
	struct event value[MAX_EVENTS];
};

struct line {
	char s[200]; /* printable ASCII */
};

/* Likewise. */
struct line_list {
	struct fact is;
	uint8_t count;
	struct line value[8];
};

#define for_each_event(it, events) for_each_entry(it, (events)->value, (events)->count)

/* Bounds that keep sums and products of facts from overflowing. */
#define NUMBER_MAX INT32_MAX
#define COUNTER_MAX (INT64_C(1) << 48)

/* The error of a fact that was not asked for, as a call that hangs holds the lock of networking. */
#define NETWORK_LOCKED EDEADLK

#define known(f) ((f).is.state == FACT_KNOWN)
#define absent(f) ((f).is.state == FACT_ABSENT)
#define unreadable(f) ((f).is.state == FACT_UNREADABLE)
#define unseen(f) ((f).is.state == FACT_UNSEEN)

static inline bool is_true(struct number flag)
{
	return known(flag) && flag.value;
}

static inline bool is_false(struct number flag)
{
	return known(flag) && !flag.value;
}

#define set_absent(f) ((f) = (__typeof__(f)){ .is.state = FACT_ABSENT })
#define set_unreadable(f, code) ((f) = (__typeof__(f)){ .is = fact_unreadable(code) })
/* After a failed read: a missing file means `if_missing`, any other errno unreadable. */
#define set_failed(f, code, if_missing) \
	((f) = (__typeof__(f)){ .is = fact_failure(code, if_missing) })
#define set_text(f, text) fact_set_text(&(f).is, (f).value, sizeof((f).value), text)

static inline struct number number_of(int64_t value)
{
	return (struct number){ .is.state = FACT_KNOWN, .value = value };
}

/* Known, and by this run's own reading. */
static inline bool fact_is_fresh(const struct fact *is)
{
	return is->state == FACT_KNOWN && !is->kept;
}

/* `code` is an errno of either sign. */
static inline struct fact fact_unreadable(int code)
{
	return (struct fact){ .state = FACT_UNREADABLE, .error = abs(code) };
}

void events_add(struct event_list *events, struct event event);
void lines_add(struct line_list *lines, const char *text);

struct fact fact_failure(int code, enum fact_state if_missing);
void fact_set_text(struct fact *is, char *value, size_t size, const char *text);

struct number read_number(const struct dir *dir, const char *name, enum fact_state if_missing);
struct text read_text(const struct dir *dir, const char *name, enum fact_state if_missing);
/* The number with which "4: ACTIVE" or "2.5 Gb/sec (1X SDR)" starts, in thousandths / `divisor`. */
struct number read_leading(const struct dir *dir, const char *name, int64_t divisor);

/* A file that the kernel need not have is absent on a live machine; a capture may just omit it. */
static inline enum fact_state absent_if_live(const struct dir *dir)
{
	return dir->live ? FACT_ABSENT : FACT_UNSEEN;
}
