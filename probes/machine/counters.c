// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/machine/counters.h"

/* One that stood still at the bound would look sound for good; one that wraps loses one rise. */
struct counter counter_of(uint64_t value)
{
	return (struct counter){ .is.state = FACT_KNOWN, .value = (int64_t)(value % COUNTER_MAX) };
}

struct counter counter_read_file(const struct dir *dir, const char *path)
{
	return counter_read_scaled(dir, path, 1);
}

struct counter counter_read_scaled(const struct dir *dir, const char *path, int64_t unit)
{
	int64_t value = 0;
	int r = dir_read_integer(dir, path, &value);

	/* "N/A (no PMA)", EINVAL and EOPNOTSUPP are a driver's ways to say that it has none. */
	if (r == -EBADMSG || r == -EINVAL || r == -EOPNOTSUPP || r == -ENOENT || value < 0)
		return (struct counter){ 0 };
	return r < 0 ? (struct counter){ .is = fact_unreadable(r) } : counter_of(value / unit);
}

struct counter counter_read_aer(const struct dir *dir, const char *name)
{
	char text[4096];
	ssize_t length = dir_read_text(dir, name, text, sizeof(text));
	const char *total;

	if (length < 0)
		return (struct counter){ .is = fact_failure((int)length, FACT_UNSEEN) };
	total = text_behind(text, "TOTAL_ERR_");
	if (!total || !strchr(total, ' '))
		return (struct counter){ 0 };
	return counter_of(strtoull(strchr(total, ' '), NULL, 10));
}

int counters_read_statistics(const struct function *function, struct statistics *ret_statistics)
{
	int r;

	/* A VF lists the port's counters too, and may not read them. */
	if (function_carrier_shows_flaps(function) || is_true(function->vf))
		return -EOPNOTSUPP;
	r = statistics_read(function->nic.netdev_key.s, ret_statistics);
	/* A container can have the host's /sys without the host's interfaces. */
	return r == -ENODEV ? -EOPNOTSUPP : r;
}

struct counter counter_in(const struct statistics *statistics, const char *name)
{
	uint64_t value;

	return statistics_find(statistics, name, &value) ? counter_of(value)
							 : (struct counter){ 0 };
}

struct counter counter_read_link_losses(const struct function *function)
{
	AUTO(statistics_free) struct statistics statistics = { 0 };
	int r = counters_read_statistics(function, &statistics);

	if (r == -EOPNOTSUPP)
		return (struct counter){ 0 };
	if (r < 0)
		return (struct counter){ .is = fact_unreadable(r) };
	return counter_in(&statistics, LINK_LOSSES_STATISTIC);
}

struct name_key netdev_link_life(const struct dir *netdev, struct number carrier_changes)
{
	struct name_key life = { "" };
	struct number index;

	if (!known(carrier_changes) || !netdev->live)
		return life;
	index = read_number(netdev, "ifindex", FACT_UNSEEN);
	if (known(index))
		text_copy(life.s, sizeof(life.s),
			  str_format("%d/%d", (int)index.value, (int)carrier_changes.value).s);
	return life;
}
