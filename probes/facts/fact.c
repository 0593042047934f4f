// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/facts/fact.h"

#include <errno.h>

struct fact fact_failure(int code, enum fact_state if_missing)
{
	if ((code == -ENOENT || code == -ENOTDIR) && if_missing != FACT_UNREADABLE)
		return (struct fact){ .state = if_missing };
	return fact_unreadable(code);
}

void fact_set_text(struct fact *is, char *value, size_t size, const char *text)
{
	text_copy(value, size, text);
	text_clean(value);
	*is = (struct fact){ .state = FACT_KNOWN };
}

void events_add(struct event_list *events, struct event event)
{
	if (events->count == ARRAY_SIZE(events->value)) {
		events->count--;
		memmove(events->value, events->value + 1, events->count * sizeof(event));
	}
	events->value[events->count++] = event;
	events->is = (struct fact){ .state = FACT_KNOWN };
}

void lines_add(struct line_list *lines, const char *text)
{
	if (lines->count == ARRAY_SIZE(lines->value)) {
		lines->count--;
		memmove(lines->value, lines->value + 1, lines->count * sizeof(struct line));
	}
	fact_set_text(&lines->is, lines->value[lines->count++].s, sizeof(struct line), text);
}

struct number read_number(const struct dir *dir, const char *name, enum fact_state if_missing)
{
	int64_t value = 0;
	int r = dir_read_integer(dir, name, &value);

	if (r == 0 && (value < -1 || value > NUMBER_MAX))
		r = -ERANGE;
	return r < 0 ? (struct number){ .is = fact_failure(r, if_missing) } : number_of(value);
}

struct text read_text(const struct dir *dir, const char *name, enum fact_state if_missing)
{
	struct text fact = { 0 };
	char value[sizeof(fact.value)];
	ssize_t length = dir_read_text(dir, name, value, sizeof(value));

	if (length < 0)
		set_failed(fact, (int)length, if_missing);
	else
		set_text(fact, value);
	return fact;
}

struct number read_leading(const struct dir *dir, const char *name, int64_t divisor)
{
	struct text text = read_text(dir, name, FACT_UNREADABLE);
	int64_t value = text_leading_thousandths(text.value);

	if (value >= 0)
		return number_of(MIN(value / divisor, NUMBER_MAX));
	return (struct number){ .is = known(text) ? fact_failure(-EBADMSG, FACT_UNREADABLE)
						  : text.is };
}
