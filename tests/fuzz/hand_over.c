// SPDX-License-Identifier: GPL-2.0-or-later
/* What `accept` reads from others: perftest's output, and a listener's greeting. */
#include "agent/accept/peer.h"
#include "probes/fabric/perftest.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct program_result result;
	AUTO_FREE char *text = text_of_input(data, size);
	struct greeting greeting;
	struct error err;
	int64_t figure;

	text_copy(result.output, sizeof(result.output), text);
	for (enum test test = 0; test < TEST_COUNT; test++)
		if (perftest_figure(&result, test, &figure, &err) == 0 &&
		    (figure < 0 || figure > NUMBER_MAX))
			abort();
	if (greeting_parse(text, &greeting, &err) == 0 &&
	    (greeting.rail_count > MAX_NICS || greeting.seconds < 1))
		abort();
	return 0;
}
