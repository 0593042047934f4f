// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/cli/option_values.h"

#include "agent/cli/options.h"
#include "policy/findings/check.h"
#include "probes/base/clock.h"

#define LONGEST_MS (INT64_C(366) * 86400 * MS_PER_SECOND)
#define HIGHEST_FIRST_PORT 64000 /* each rail takes a few more */

/* The thousandths of a plain decimal number that `unit` follows, or -1. */
static int64_t thousandths_of(const char *text, const char *unit)
{
	if (!text_equal(text + strspn(text, "0123456789."), unit) ||
	    strchr(text, '.') != strrchr(text, '.'))
		return -1;
	return text_leading_thousandths(text);
}

int option_parse_seconds(const char *name, const char *text, void *place, struct error *err)
{
	int64_t *ms = place;

	*ms = thousandths_of(text, "");
	if (*ms >= 0 && *ms <= LONGEST_MS)
		return 0;
	return error_set(err, -EINVAL, "%s needs a number of seconds, not \"%s\"", name, text);
}

int option_parse_positive_seconds(const char *name, const char *text, void *place,
				  struct error *err)
{
	const int64_t *ms = place;

	if (option_parse_seconds(name, text, place, err) == 0 && *ms > 0)
		return 0;
	return error_set(err, -EINVAL, "%s needs a number of seconds above zero, not \"%s\"", name,
			 text);
}

int option_parse_age(const char *name, const char *text, void *place, struct error *err)
{
	static const struct {
		const char *name;
		int64_t seconds;
	} units[] = { { "", 1 },     { "s", 1 },     { "m", 60 },
		      { "h", 3600 }, { "d", 86400 }, { "w", 604800 } };
	int64_t *ms = place;

	for_each_row(unit, units) {
		int64_t count = thousandths_of(text, unit->name);

		if (count < 0 || count > 100 * LONGEST_MS / unit->seconds)
			continue;
		*ms = count * unit->seconds;
		return 0;
	}
	return error_set(err, -EINVAL,
			 "%s needs seconds, or a time such as 90m, 12h or 7d; not \"%s\"", name,
			 text);
}

int option_parse_bandwidth(const char *name, const char *text, void *place, struct error *err)
{
	int64_t rate = thousandths_of(text, ""), share = thousandths_of(text, "%") / 100;
	struct bandwidth_limit *limit = place;

	*limit = (struct bandwidth_limit){ .rate = MAX(rate, 0), .share = share };
	if ((rate > 0 && rate <= NUMBER_MAX) || (share > 0 && share <= 1000))
		return 0;
	return error_set(err, -EINVAL,
			 "%s needs Gb/s, such as 380, or a share, such as 95%%; not \"%s\"", name,
			 text);
}

int option_parse_latency(const char *name, const char *text, void *place, struct error *err)
{
	int64_t *ns = place;

	*ns = thousandths_of(text, "");
	if (*ns > 0 && *ns <= NUMBER_MAX)
		return 0;
	return error_set(err, -EINVAL, "%s needs microseconds, such as 3.5, not \"%s\"", name,
			 text);
}

int option_parse_port(const char *name, const char *text, void *place, struct error *err)
{
	int64_t *port = place;

	if (text_to_integer(text, 10, port) == 0 && *port > 0 && *port <= HIGHEST_FIRST_PORT)
		return 0;
	return error_set(err, -EINVAL, "%s needs a number from 1 to %d, not \"%s\"", name,
			 HIGHEST_FIRST_PORT, text);
}

int option_parse_checks(const char *name, const char *text, void *place, struct error *err)
{
	AUTO_FREE char *copy = must(strdup(text));
	struct check_set *set = place;
	char *rest = copy;

	for (char *id; (id = strsep(&rest, ","));) {
		int index = check_find(text_trim(id), err);

		if (index < 0)
			return error_wrap(err, -EINVAL, "%s", name);
		if (index >= FIRST_IMAGE_CHECK)
			return error_set(err, -EINVAL, "%s: %s is a check of `railhead image`",
					 name, check_names[index]);
		set->has[index] = true;
	}
	return 0;
}

int option_parse_format(const char *name, const char *text, void *place, struct error *err)
{
	static const char *const format_names[] = { "tree", "matrix", "dot", NULL };
	int index = text_index(format_names, text);
	enum topo_format *format = place;

	if (index < 0)
		return error_set(err, -EINVAL, "%s must be %s, not \"%s\"", name,
				 text_alternatives(format_names).s, text);
	*format = index;
	return 0;
}

int option_parse_status_format(const char *name, const char *text, void *place, struct error *err)
{
	if (!text_equal(text, "npd"))
		return error_set(err, -EINVAL, "%s must be npd, not \"%s\"", name, text);
	return 0;
}

int option_parse_list(const char *name, const char *text, void *place, struct error *err)
{
	const char **stored = place;

	if (*stored)
		return error_set(err, -EINVAL, "%s is given twice", name);
	*stored = text;
	return 0;
}

int option_parse_text(const char *name, const char *text, void *place, struct error *err)
{
	if (strlen(text) >= PATH_MAX - 64)
		return error_set(err, -EINVAL, "the path after %s is too long", name);
	return option_parse_list(name, text, place, err);
}
