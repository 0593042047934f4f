// SPDX-License-Identifier: GPL-2.0-or-later
/* Each type of fact through JSON and back. */
#include "probes/facts/fact_json.h"
#include "tests/unit/unit.h"

#define SAMPLE_FACTS(X)        \
	X(signed, temperature) \
	X(real, error_rate)    \
	X(numbers, power)      \
	X(events, faults)      \
	X(lines, log)

struct sample {
	SAMPLE_FACTS(FACT_MEMBER)
};

#define SAMPLE_ROW(...) FACT_ROW_OF(struct sample, __VA_ARGS__)
static const struct fact_row sample_rows[] = { SAMPLE_FACTS(SAMPLE_ROW) };
static const struct block sample_block = { .rows = sample_rows, .count = ARRAY_SIZE(sample_rows) };
static const struct block *const sample_blocks[] = { &sample_block, NULL };

static int parse(const char *text, struct sample *ret_sample)
{
	AUTO_JSON json_t *object = json_loads(text, 0, NULL);
	struct error err;

	*ret_sample = (struct sample){ 0 };
	return facts_from_json(object, sample_blocks, ret_sample, &err);
}

static void values_come_back_as_they_were(void **state)
{
	struct sample sample = { .temperature = number_of(-40),
				 .error_rate = { .is.state = FACT_KNOWN, .value = 1.5e-15 } };
	const size_t room = ARRAY_SIZE(sample.faults.value);
	AUTO_JSON json_t *again = NULL;
	struct sample back;

	for (int i = 0; i < (int)room + 3; i++) {
		events_add(&sample.faults, (struct event){ .seconds = i, .code = 79, .count = 2 });
		lines_add(&sample.log, str_format("line\t%d", i).s);
	}
	events_add(&sample.faults, (struct event){ .code = 154, .detail = 4, .over = true });
	AUTO_JSON json_t *object = facts_to_json(json_object(), sample_blocks, &sample);
	AUTO_FREE char *text = json_dumps(object, 0);

	assert_int_equal(parse(text, &back), 0);
	assert_int_equal(back.temperature.value, -40);
	assert_true(known(back.error_rate) && back.error_rate.value == 1.5e-15);
	assert_true(unseen(back.power));
	assert_int_equal(back.faults.count, room);
	assert_int_equal(back.faults.value[0].seconds, 4);
	again = facts_to_json(json_object(), sample_blocks, &back);
	assert_true(json_equal(object, again));
	assert_true(back.faults.value[room - 1].over && back.faults.value[room - 1].detail == 4);
	assert_int_equal(back.log.count, ARRAY_SIZE(back.log.value));
	assert_string_equal(back.log.value[back.log.count - 1].s, "line 34");
}

static void a_value_that_does_not_fit_costs_that_fact_alone(void **state)
{
	struct sample sample;

	assert_int_equal(parse("{\"power\": [1, 9999999999], \"temperature\": -5}", &sample), 0);
	assert_true(unreadable(sample.power));
	assert_int_equal(sample.power.count, 0);
	assert_int_equal(sample.temperature.value, -5);
}

static void a_wrong_type_is_refused(void **state)
{
	struct sample sample;

	assert_int_equal(parse("{\"error_rate\": \"low\"}", &sample), -EBADMSG);
	assert_int_equal(parse("{\"temperature\": 1.5}", &sample), -EBADMSG);
	assert_int_equal(parse("{\"faults\": {}}", &sample), -EBADMSG);
	assert_int_equal(parse("{\"log\": [1]}", &sample), -EBADMSG);
}

int facts_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_come_back_as_they_were),
		cmocka_unit_test(a_value_that_does_not_fit_costs_that_fact_alone),
		cmocka_unit_test(a_wrong_type_is_refused),
	};

	return cmocka_run_group_tests_name("facts", tests, NULL, NULL);
}
