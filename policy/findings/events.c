// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/findings/events.h"

#include "policy/findings/counters.h"

#define RECENT_SECONDS 86400

/* The log's clock is not slewed, so it may be a little ahead. */
static int64_t age_of(const struct host *host, const struct event *event)
{
	return MAX(host->uptime.value - event->seconds, 0);
}

bool event_is_recent(const struct host *host, const struct event *event)
{
	return !event->over && age_of(host, event) < RECENT_SECONDS;
}

struct str event_time_text(const struct host *host, const struct event *event)
{
	struct str text = { "" };

	if (event->count > 1)
		text = str_format(" %d times%s", event->count,
				  known(host->uptime) ? ", the last" : "");
	if (known(host->uptime))
		text_append(text.s, sizeof(text.s), " %s ago", span_text(age_of(host, event)).s);
	return text;
}

void advise_on_expiry(struct finding *finding)
{
	advise(finding, "This warning ends after a day, or with `railhead clear %s`.",
	       address_text(finding->subject->address).s);
}
