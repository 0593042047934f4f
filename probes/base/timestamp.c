// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/base/timestamp.h"

#include <time.h>

#include "probes/base/memory.h"

struct str timestamp_text(int64_t instant)
{
	time_t seconds = instant;
	struct str text;
	struct tm parts;

	strftime(text.s, sizeof(text.s), "%FT%TZ", gmtime_r(&seconds, &parts));
	return text;
}

struct str timestamp_now(void)
{
	return timestamp_text(time(NULL));
}

int64_t timestamp_parse(const char *text)
{
	struct tm parts = { 0 };
	const char *rest = strptime(text, "%F", &parts);
	int64_t offset;

	if (rest)
		rest = strptime(rest + strspn(rest, "T "), "%T", &parts);
	if (!rest || !strptime(rest + strspn(rest, ".0123456789"), "%z", &parts))
		return -1;
	/* timegm() clears the offset. */
	offset = parts.tm_gmtoff;
	return MAX(timegm(&parts) - offset, 0);
}
