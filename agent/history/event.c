// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/history/event.h"

#include <stdarg.h>

#include "probes/base/clock.h"

struct str time_text_short(const char *time)
{
	struct str text = str_format("%.16s", time);
	char *separator = strchr(text.s, 'T');

	if (separator)
		*separator = ' ';
	text_clean(text.s);
	return text;
}

json_t *event_add(json_t *events, const char *kind, const char *format, ...)
{
	char text[EVENT_TEXT_SIZE];
	json_t *event;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	/* The wall clock is too coarse to tell two like events apart. */
	event = must(json_pack("{ss sI ss so}", "time", timestamp_now().s, "uptime_us",
			       (json_int_t)clock_now_us(), "kind", kind, "text", json_text(text)));
	json_push(events, event);
	return event;
}

json_t *faults_find(const json_t *faults, const char *check, const char *subject)
{
	for_each_element(fault, faults)
		if (text_equal(json_get_text(fault, "check"), check) &&
		    text_equal(json_get_text(fault, "subject"), subject))
			return fault;
	return NULL;
}
