// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/services.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>

#include "probes/base/worker.h"

#define FILE_LIMIT (1 << 20)
#define UNLIMITED (-1)
#define SYSTEMD_DEFAULT_KIB 8192

/* The lowest precedence first. */
static const char *const systemd_dirs[] = { "lib/systemd", "usr/lib/systemd",
					    "usr/local/lib/systemd", "run/systemd", "etc/systemd" };

static bool is_within(enum unit_scope scope, const char *base)
{
	return scope == UNITS_ALL || !text_after(base, "run/");
}

/* "unlimited", "infinity", or bytes with an optional unit. */
static int64_t limit_in_kib(const char *text)
{
	static const char units[] = "KMGT";
	char *unit;
	unsigned long long value = strtoull(text, &unit, 10);
	const char *power = *unit ? strchr(units, *unit) : NULL;

	if (text_after(text, "unlimited") || text_after(text, "infinity"))
		return UNLIMITED;
	value = power ? MIN(value, NUMBER_MAX) << (10 * (power - units)) : value / 1024;
	/* Two terabytes and more limit nothing. */
	return value >= NUMBER_MAX ? UNLIMITED : (int64_t)value;
}

static struct number process_memlock(const struct dir *process)
{
	AUTO_FREE char *limits = NULL;
	ssize_t length = dir_read_all(process, "limits", FILE_LIMIT, &limits);
	const char *row = limits ? text_behind(limits, "Max locked memory") : NULL;

	if (!row)
		return (struct number){ .is = fact_failure(length < 0 ? (int)length : -EBADMSG,
							   FACT_UNSEEN) };
	return number_of(limit_in_kib(row + strspn(row, " \t")));
}

static void scan_unit_file(const struct dir *dir, const char *name, const char *key,
			   struct number *limit)
{
	AUTO_FREE char *text = NULL;
	ssize_t length = dir_read_all(dir, name, FILE_LIMIT, &text);

	if (length == -EACCES)
		limit->is = fact_failure(-EACCES, FACT_UNREADABLE);
	if (length < 0)
		return;
	for_each_line(line, text) {
		const char *value = text_after(text_trim(line), key);

		if (value && value[strspn(value, " \t")] == '=')
			*limit = number_of(limit_in_kib(value + strspn(value, " \t=")));
	}
}

/* systemd goes by file name across all folders, and of two alike reads the higher folder's. */
static void scan_drop_ins(const struct dir *root, enum unit_scope scope, const char *name,
			  const char *key, struct number *limit)
{
	for (struct str done = { "" }, next;; done = next) {
		struct dir chosen = *root;

		next = (struct str){ "" };
		for_each_row(base, systemd_dirs) {
			struct dir folder = dir_at(root, "%s/%s.d", *base, name);
			AUTO(listing_free) struct listing files = { 0 };

			if (is_within(scope, *base) && dir_list(&folder, ".", &files) == -EACCES)
				limit->is = fact_failure(-EACCES, FACT_UNREADABLE);
			for_each_entry(file, files.names, files.count) {
				if (fnmatch("*.conf", *file, 0) == 0 && strcmp(*file, done.s) > 0 &&
				    (!next.s[0] || strcmp(*file, next.s) <= 0)) {
					next = str_format("%s", *file);
					chosen = folder;
				}
			}
		}
		if (!next.s[0])
			return;
		scan_unit_file(&chosen, next.s, key, limit);
	}
}

int services_find_unit(const struct dir *root, enum unit_scope scope, const char *name,
		       struct str *ret_path)
{
	struct str target;
	int r = -ENOENT;

	*ret_path = (struct str){ "" };
	for_each_row(base, systemd_dirs) {
		struct str path = str_format("%s/system/%s", *base, name);

		if (!is_within(scope, *base))
			continue;
		if (dir_link_name(root, path.s, &target) == 0 && text_equal(target.s, "null")) {
			r = -ERFKILL;
		} else if (dir_has(root, path.s)) {
			*ret_path = path;
			r = 0;
		}
	}
	return r;
}

/* From the files, since at boot and in a captured tree there is no systemd to ask. */
struct number services_unit_memlock(const struct dir *root, enum unit_scope scope)
{
	struct number limit = number_of(SYSTEMD_DEFAULT_KIB);
	struct str unit;

	if (services_find_unit(root, scope, "slurmd.service", &unit) < 0)
		return (struct number){ .is.state = absent_if_live(root) };
	scan_unit_file(root, "etc/systemd/system.conf", "DefaultLimitMEMLOCK", &limit);
	scan_drop_ins(root, scope, "system.conf", "DefaultLimitMEMLOCK", &limit);
	scan_unit_file(root, unit.s, "LimitMEMLOCK", &limit);
	scan_drop_ins(root, scope, "system/service", "LimitMEMLOCK", &limit);
	scan_drop_ins(root, scope, "system/slurmd.service", "LimitMEMLOCK", &limit);
	return limit;
}

struct pids {
	long *list; /* ascending */
	size_t count;
};

static int compare_pids(const void *a, const void *b)
{
	long left = *(const long *)a, right = *(const long *)b;

	return (left > right) - (left < right);
}

/* They are most of a server's processes, several for each CPU, and their names need not be read. */
static struct pids list_kernel_threads(const struct dir *root)
{
	AUTO_FREE char *children = NULL;
	struct pids threads = { 0 };
	long pid;

	if (!text_equal(read_text(root, "proc/2/comm", FACT_UNSEEN).value, "kthreadd") ||
	    dir_read_all(root, "proc/2/task/2/children", FILE_LIMIT, &children) < 0)
		return threads;
	for (char *next = children; (pid = strtol(next, &next, 10)) > 0;) {
		threads.list = array_grow(threads.list, threads.count, sizeof(pid));
		threads.list[threads.count++] = pid;
	}
	if (threads.count)
		qsort(threads.list, threads.count, sizeof(pid), compare_pids);
	return threads;
}

static bool is_user_process(const char *entry, const struct pids *kernel_threads)
{
	long pid = strtol(entry, NULL, 10);

	return isdigit((unsigned char)*entry) &&
	       !(kernel_threads->count && bsearch(&pid, kernel_threads->list, kernel_threads->count,
						  sizeof(pid), compare_pids));
}

void services_read(const struct dir *root, struct host *host)
{
	AUTO(listing_free) struct listing processes = { 0 };
	struct pids kernel_threads = list_kernel_threads(root);

	/* Without process 1 in sight (hidepid, a partial capture), a missing one proves nothing. */
	if (dir_has(root, "proc/1/comm"))
		host->jobs_possible = host->slurmd_running = host->fabric_manager = host->lldpad =
			number_of(false);
	dir_list(root, "proc", &processes);
	for_each_entry(pid, processes.names, processes.count) {
		struct dir process = dir_at(root, "proc/%s", *pid);
		char name[32];

		if (!is_user_process(*pid, &kernel_threads) ||
		    dir_read_text(&process, "comm", name, sizeof(name)) < 0)
			continue;
		worker_heartbeat();
		/* The kernel cuts the name at 15 characters. */
		if (text_after(name, "nv-fabricmanage"))
			host->fabric_manager = number_of(true);
		if (text_equal(name, "slurmd") || text_equal(name, "slurmstepd") ||
		    text_equal(name, "kubelet"))
			host->jobs_possible = number_of(true);
		if (text_equal(name, "lldpad"))
			host->lldpad = number_of(true);
		if (text_equal(name, "slurmd") && !known(host->slurmd_memlock)) {
			host->slurmd_running = number_of(true);
			host->slurmd_memlock = process_memlock(&process);
		}
	}
	free(kernel_threads.list);
	if (unseen(host->slurmd_memlock))
		host->slurmd_memlock = services_unit_memlock(root, UNITS_ALL);
}
