// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/host/units.h"

#include "probes/host/drop_ins.h"
#include "probes/host/unit_syntax.h"

#define FILE_LIMIT (1 << 20)
#define UNLIMITED (-1)
#define SYSTEMD_DEFAULT_KIB 8192

/* The highest precedence first. */
static const char *const systemd_dirs[] = { "etc/systemd", "run/systemd", "usr/local/lib/systemd",
					    "usr/lib/systemd", "lib/systemd" };

static bool is_within(enum unit_scope scope, const char *base)
{
	return scope == UNITS_ALL || !text_after(base, "run/");
}

/* A place where the limit is set. */
struct limit_source {
	const char *section, *key;
	const char *drop_in_dirs[3]; /* the highest precedence first; ends with NULL */
};

static const struct limit_source manager_default = {
	.section = "Manager",
	.key = "DefaultLimitMEMLOCK",
	.drop_in_dirs = { "system.conf.d" },
};

static const struct limit_source slurmd_service = {
	.section = "Service",
	.key = "LimitMEMLOCK",
	.drop_in_dirs = { "system/slurmd.service.d", "system/service.d" },
};

static int64_t kib_of(long double bytes)
{
	/* Two terabytes and more limit nothing. */
	return bytes / 1024 >= NUMBER_MAX ? UNLIMITED : (int64_t)(bytes / 1024);
}

int64_t memlock_in_kib(const char *text)
{
	if (text_after(text, "unlimited"))
		return UNLIMITED;
	return kib_of(strtoull(text, NULL, 10));
}

/* systemd too passes over what is missing, or is no file. */
static bool hides_a_limit(ssize_t error)
{
	return error < 0 && error != -ENOENT && error != -ENOTDIR && error != -EISDIR &&
	       error != -ELOOP;
}

static void scan_file(const struct dir *root, const char *path, const struct limit_source *source,
		      struct number *limit)
{
	AUTO_FREE char *text = NULL;
	ssize_t length = dir_read_all(root, path, FILE_LIMIT, &text);
	struct unit_cursor cursor = { .rest = text,
				      .section = source->section,
				      .key = source->key };
	long double bytes;

	if (hides_a_limit(length))
		set_unreadable(*limit, (int)length);
	if (length < 0)
		return;
	for (char *value; (value = unit_next_value(&cursor));)
		if (unit_parse_size_limit(value, &bytes))
			*limit = number_of(kib_of(bytes));
}

static void scan_drop_ins(const struct dir *root, enum unit_scope scope,
			  const struct limit_source *source, struct number *limit)
{
	AUTO(listing_free) struct listing paths = { 0 };
	int failure = 0;

	for (const char *const *name = source->drop_in_dirs; *name; name++) {
		for_each_row(base, systemd_dirs) {
			int r = 0;

			if (is_within(scope, *base))
				r = drop_ins_add(root, str_format("%s/%s", *base, *name).s, &paths);
			if (hides_a_limit(r))
				failure = r;
		}
	}
	for_each_entry(path, paths.names, paths.count)
		scan_file(root, *path, source, limit);
	if (failure)
		set_unreadable(*limit, failure);
}

int units_find(const struct dir *root, enum unit_scope scope, const char *name,
	       struct str *ret_path)
{
	struct str target;

	for_each_row(base, systemd_dirs) {
		*ret_path = str_format("%s/system/%s", *base, name);
		if (!is_within(scope, *base))
			continue;
		if (dir_link_name(root, ret_path->s, &target) == 0 && text_equal(target.s, "null"))
			return -ERFKILL;
		if (dir_has(root, ret_path->s))
			return 0;
	}
	return -ENOENT;
}

/* From the files, since at boot and in a captured tree there is no systemd to ask. */
struct number units_slurmd_memlock(const struct dir *root, enum unit_scope scope)
{
	struct number limit = number_of(SYSTEMD_DEFAULT_KIB);
	struct str unit;

	if (units_find(root, scope, "slurmd.service", &unit) < 0)
		return (struct number){ .is.state = absent_if_live(root) };
	scan_file(root, "etc/systemd/system.conf", &manager_default, &limit);
	scan_drop_ins(root, scope, &manager_default, &limit);
	scan_file(root, unit.s, &slurmd_service, &limit);
	scan_drop_ins(root, scope, &slurmd_service, &limit);
	return limit;
}
