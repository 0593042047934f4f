// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/facts/fact_json.h"

#include <inttypes.h>

static json_t *bytes_to_json(const struct byte_list *list)
{
	json_t *array = json_array();

	for (size_t i = 0; i < list->count; i++)
		json_push(array, json_integer(list->value[i]));
	return array;
}

static json_t *numbers_to_json(const struct number_list *list)
{
	json_t *array = json_array();

	for_each_entry(number, list->value, list->count)
		json_push(array, json_integer(*number));
	return array;
}

static json_t *period_to_json(struct period period)
{
	return json_pack("{sIsIsisi}", "rise", (json_int_t)period.rise, "burst",
			 (json_int_t)period.burst, "seconds", period.seconds, "spells",
			 period.spells);
}

static json_t *counter_to_json(const struct counter *counter)
{
	json_t *object;

	if (!counter->seconds && !counter->day.seconds)
		return json_integer(counter->value);
	object = json_pack("{sIsIsI}", "value", (json_int_t)counter->value, "rise",
			   (json_int_t)counter->rise, "seconds", (json_int_t)counter->seconds);
	if (counter->hour.rise)
		json_put(object, "hour", period_to_json(counter->hour));
	if (counter->day.seconds)
		json_put(object, "day", period_to_json(counter->day));
	return object;
}

json_t *event_to_json(const struct event *event)
{
	return must(json_pack("{sisisisisb}", "code", event->code, "detail", event->detail, "count",
			      event->count, "seconds", event->seconds, "over", event->over));
}

static json_t *events_to_json(const struct event_list *events)
{
	json_t *array = json_array();

	for_each_event(event, events)
		json_push(array, event_to_json(event));
	return array;
}

static json_t *lines_to_json(const struct line_list *lines)
{
	json_t *array = json_array();

	for_each_entry(line, lines->value, lines->count)
		json_push(array, json_text(line->s));
	return array;
}

static json_t *value_to_json(const struct fact_row *row, const void *fact)
{
	const struct number *number = fact;

	switch (row->type) {
	case TYPE_number:
	case TYPE_signed:
		return json_integer(number->value);
	case TYPE_flag:
		return json_boolean(number->value);
	case TYPE_hex:
		return json_text(str_format("0x%04" PRIx64, number->value).s);
	case TYPE_address:
		return json_text(address_text(number->value).s);
	case TYPE_word:
		return json_text(row->words[number->value]);
	case TYPE_real:
		return json_real(((const struct real *)fact)->value);
	case TYPE_text:
		return json_text(((const struct text *)fact)->value);
	case TYPE_sentence:
		return json_text(((const struct sentence *)fact)->value);
	case TYPE_paragraph:
		return json_text(((const struct paragraph *)fact)->value);
	case TYPE_bytes:
		return bytes_to_json(fact);
	case TYPE_numbers:
		return numbers_to_json(fact);
	case TYPE_counter:
		return counter_to_json(fact);
	case TYPE_events:
		return events_to_json(fact);
	case TYPE_lines:
		return lines_to_json(fact);
	}
	return NULL;
}

static json_t *failure_to_json(const struct fact *fact)
{
	json_t *failure =
		json_pack("{sssi}", "unreadable", strerror(fact->error), "errno", fact->error);

	if (fact->lost)
		json_put(failure, "lost", json_true());
	return failure;
}

json_t *facts_to_json(json_t *object, const struct block *const *blocks, const void *owner)
{
	for_each_fact(row, blocks) {
		const struct fact *fact = fact_at(owner, row);

		if (fact->state == FACT_KNOWN)
			json_put(object, row->name, value_to_json(row, fact));
		else if (fact->state == FACT_ABSENT)
			json_put(object, row->name, json_null());
		else if (fact->state == FACT_UNREADABLE)
			json_put(object, row->name, failure_to_json(fact));
	}
	return object;
}
