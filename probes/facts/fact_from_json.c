// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/facts/fact_json.h"

/* These return 0, -ERANGE for a value that does not fit, or -EBADMSG for the wrong type. */

static int integer_from_json(const json_t *value, int64_t least, int64_t most, int64_t *ret_value)
{
	if (!json_is_integer(value))
		return -EBADMSG;
	*ret_value = json_integer_value(value);
	return *ret_value < least || *ret_value > most ? -ERANGE : 0;
}

static int member_from_json(const json_t *object, const char *key, int64_t most, int64_t *ret_value)
{
	return integer_from_json(json_object_get(object, key), 0, most, ret_value);
}

static int check_list(const json_t *array, size_t room)
{
	if (!json_is_array(array))
		return -EBADMSG;
	return json_array_size(array) > room ? -ERANGE : 0;
}

static int bytes_from_json(const json_t *array, struct byte_list *list)
{
	int r = check_list(array, ARRAY_SIZE(list->value));
	int64_t byte = 0;

	while (r == 0 && list->count < json_array_size(array)) {
		r = integer_from_json(json_array_get(array, list->count), 0, UINT8_MAX, &byte);
		list->value[list->count++] = (uint8_t)byte;
	}
	return r;
}

static int numbers_from_json(const json_t *array, struct number_list *list)
{
	int r = check_list(array, ARRAY_SIZE(list->value));
	int64_t number = 0;

	while (r == 0 && list->count < json_array_size(array)) {
		r = integer_from_json(json_array_get(array, list->count), 0, NUMBER_MAX, &number);
		list->value[list->count++] = (int32_t)number;
	}
	return r;
}

static int period_from_json(const json_t *object, struct period *period)
{
	int64_t seconds = 0, spells = 0;
	int r;

	if (!object)
		return 0;
	r = member_from_json(object, "rise", COUNTER_MAX, &period->rise);
	if (r == 0 && json_object_get(object, "burst"))
		r = member_from_json(object, "burst", COUNTER_MAX, &period->burst);
	if (r == 0)
		r = member_from_json(object, "seconds", NUMBER_MAX, &seconds);
	if (r == 0)
		r = member_from_json(object, "spells", NUMBER_MAX, &spells);
	period->seconds = (int32_t)seconds;
	period->spells = (int32_t)spells;
	return r;
}

static int counter_from_json(const json_t *value, struct counter *counter)
{
	int r;

	if (!json_is_object(value))
		return integer_from_json(value, 0, COUNTER_MAX, &counter->value);
	r = member_from_json(value, "value", COUNTER_MAX, &counter->value);
	if (r == 0)
		r = member_from_json(value, "rise", COUNTER_MAX, &counter->rise);
	if (r == 0)
		r = member_from_json(value, "seconds", NUMBER_MAX, &counter->seconds);
	if (r == 0)
		r = period_from_json(json_object_get(value, "hour"), &counter->hour);
	if (r == 0)
		r = period_from_json(json_object_get(value, "day"), &counter->day);
	return r;
}

int event_from_json(const json_t *object, struct event *ret_event)
{
	const struct {
		const char *key;
		int32_t *value;
	} members[] = { { "code", &ret_event->code },
			{ "detail", &ret_event->detail },
			{ "count", &ret_event->count },
			{ "seconds", &ret_event->seconds } };

	for_each_row(member, members) {
		int64_t value;
		int r = member_from_json(object, member->key, NUMBER_MAX, &value);

		if (r < 0)
			return r;
		*member->value = (int32_t)value;
	}
	ret_event->over = json_is_true(json_object_get(object, "over"));
	return 0;
}

static int events_from_json(const json_t *array, struct event_list *events)
{
	int r = check_list(array, ARRAY_SIZE(events->value));

	for (; r == 0 && events->count < json_array_size(array); events->count++)
		r = event_from_json(json_array_get(array, events->count),
				    &events->value[events->count]);
	return r;
}

static int lines_from_json(const json_t *array, struct line_list *lines)
{
	int r = check_list(array, ARRAY_SIZE(lines->value));

	while (r == 0 && lines->count < json_array_size(array)) {
		const char *text = json_string_value(json_array_get(array, lines->count));

		if (!text)
			return -EBADMSG;
		lines_add(lines, text);
	}
	return r;
}

static int hex_from_text(const char *text, int64_t *ret_value)
{
	int r = text_to_integer(text, 16, ret_value);

	if (r == -EINVAL)
		return -EBADMSG;
	return r < 0 || *ret_value < 0 || *ret_value > UINT16_MAX ? -ERANGE : 0;
}

static int value_from_text(const struct fact_row *row, const char *text, void *fact)
{
	struct number *number = fact;

	switch (row->type) {
	case TYPE_hex:
		return hex_from_text(text, &number->value);
	case TYPE_address:
		return address_parse(text, &number->value) ? 0 : -EBADMSG;
	case TYPE_word:
		number->value = text_index(row->words, text);
		return number->value < 0 ? -ERANGE : 0;
	case TYPE_text:
		set_text(*(struct text *)fact, text);
		return 0;
	case TYPE_sentence:
		set_text(*(struct sentence *)fact, text);
		return 0;
	case TYPE_paragraph:
		set_text(*(struct paragraph *)fact, text);
		return 0;
	default:
		return -EBADMSG;
	}
}

static int value_from_json(const struct fact_row *row, const json_t *value, void *fact)
{
	struct number *number = fact;

	if (json_is_string(value))
		return value_from_text(row, json_string_value(value), fact);
	switch (row->type) {
	case TYPE_number:
		return integer_from_json(value, -1, NUMBER_MAX, &number->value);
	case TYPE_signed:
		return integer_from_json(value, -NUMBER_MAX, NUMBER_MAX, &number->value);
	case TYPE_flag:
		number->value = json_is_true(value);
		return json_is_boolean(value) ? 0 : -EBADMSG;
	case TYPE_real:
		((struct real *)fact)->value = json_number_value(value);
		return json_is_number(value) ? 0 : -EBADMSG;
	case TYPE_bytes:
		return bytes_from_json(value, fact);
	case TYPE_numbers:
		return numbers_from_json(value, fact);
	case TYPE_counter:
		return counter_from_json(value, fact);
	case TYPE_events:
		return events_from_json(value, fact);
	case TYPE_lines:
		return lines_from_json(value, fact);
	default:
		return -EBADMSG;
	}
}

static struct fact failure_from_json(const json_t *object)
{
	struct fact failure = fact_unreadable(EIO);
	int64_t code;

	if (integer_from_json(json_object_get(object, "errno"), 1, UINT8_MAX, &code) == 0)
		failure.error = (uint8_t)code;
	failure.lost = json_is_true(json_object_get(object, "lost"));
	return failure;
}

static int fact_from_json(const struct fact_row *row, const json_t *value, void *owner)
{
	struct fact *fact = fact_at(owner, row);
	int r = 0;

	if (json_is_null(value)) {
		fact->state = FACT_ABSENT;
	} else if (json_object_get(value, "unreadable")) {
		*fact = failure_from_json(value);
	} else {
		r = value_from_json(row, value, fact);
		fact->state = FACT_KNOWN;
	}
	if (r != -ERANGE)
		return r;
	fact_reset(owner, row, fact_unreadable(r));
	return 0;
}

int facts_from_json(const json_t *object, const struct block *const *blocks, void *owner,
		    struct error *err)
{
	if (!json_is_object(object))
		return error_set(err, -EBADMSG, "missing, or not an object");
	for_each_fact(row, blocks) {
		const json_t *value = json_object_get(object, row->name);

		if (value && fact_from_json(row, value, owner) < 0)
			return error_set(err, -EBADMSG, "\"%s\" has an impossible value",
					 row->name);
	}
	return 0;
}
