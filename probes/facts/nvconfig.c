// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/facts/nvconfig.h"

#include <inttypes.h>

void nvconfig_add(struct sentence *settings, const char *name, int64_t value)
{
	settings->is.state = FACT_KNOWN;
	text_append(settings->value, sizeof(settings->value), "%s%s=%" PRId64,
		    settings->value[0] ? " " : "", name, value);
}

int64_t nvconfig_find(const struct sentence *settings, const char *name)
{
	AUTO_FREE char *spaced = text_format(" %s", settings->value);
	const char *value = text_behind(spaced, str_format(" %s=", name).s);

	return value ? strtoll(value, NULL, 10) : NVCONFIG_NOT_READ;
}
