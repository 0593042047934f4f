// SPDX-License-Identifier: GPL-2.0-or-later
/* Our JSON text is jansson's, byte for byte. */
#include "probes/base/json.h"

#include "probes/base/text.h"
#include "tests/unit/unit.h"

static void format_equals_json_dumps(void **state)
{
	AUTO_JSON json_t *value = json_loads(
		"{\"plain\": \"a/b\", \"q\\\"\\n\": [\"\\\\\\t\\u0001\", \"\\u00e9\\u007f\", \"\"],"
		"\"empty\": [{}, []], \"nested\": {\"a\": [[-9007199254740993, 0.1, 2e30]]},"
		"\"words\": [true, false, null]}",
		0, NULL);
	AUTO_FREE char *theirs = must(json_dumps(value, JSON_INDENT(1) | JSON_REAL_PRECISION(15)));
	AUTO_FREE char *ours = json_format(value);

	assert_string_equal(ours + strlen(theirs), "\n");
	assert_memory_equal(ours, theirs, strlen(theirs));
}

int json_tests(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(format_equals_json_dumps) };

	return cmocka_run_group_tests_name("json", tests, NULL, NULL);
}
