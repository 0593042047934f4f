// SPDX-License-Identifier: GPL-2.0-or-later
/* The daemons that matter: slurmd and its limit, Fabric Manager, lldpad. */
#include <ctype.h>
#include <errno.h>

#include "probes/base/worker.h"
#include "probes/host/units.h"
#include "probes/machine/reader.h"

#define FILE_LIMIT (1 << 20)

static struct number process_memlock(const struct dir *process)
{
	AUTO_FREE char *limits = NULL;
	ssize_t length = dir_read_all(process, "limits", FILE_LIMIT, &limits);
	const char *row = limits ? text_behind(limits, "Max locked memory") : NULL;

	if (!row)
		return (struct number){ .is = fact_failure(length < 0 ? (int)length : -EBADMSG,
							   FACT_UNSEEN) };
	return number_of(memlock_in_kib(row + strspn(row, " \t")));
}

struct pids {
	long *list; /* ascending */
	size_t count;
};

static int compare_pids(const void *a, const void *b)
{
	return ORDER(*(const long *)a, *(const long *)b);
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
	for (char *next = children; (pid = strtol(next, &next, 10)) > 0;)
		append(threads.list, threads.count, pid);
	sort_array(threads.list, threads.count, compare_pids);
	return threads;
}

static bool is_user_process(const char *entry, const struct pids *kernel_threads)
{
	long pid = strtol(entry, NULL, 10);

	return isdigit((unsigned char)*entry) &&
	       !(kernel_threads->count && bsearch(&pid, kernel_threads->list, kernel_threads->count,
						  sizeof(pid), compare_pids));
}

/* Ubuntu's unit starts the daemon with this option, which leaves the GPUs asleep. */
static bool keeps_gpus_started(const struct dir *process)
{
	static const char option[] = "--no-persistence-mode";
	char arguments[1024];
	ssize_t length = dir_read_bytes(process, "cmdline", arguments, sizeof(arguments));

	return length <= 0 || !memmem(arguments, (size_t)length, option, strlen(option));
}

static void note_process(const struct dir *process, const char *name, struct host *host)
{
	/* The kernel cuts the name at 15 characters. */
	if (text_after(name, "nv-fabricmanage"))
		host->fabric_manager = number_of(true);
	if (text_equal(name, "slurmd") || text_equal(name, "slurmstepd") ||
	    text_equal(name, "kubelet"))
		host->jobs_possible = number_of(true);
	if (text_after(name, "nvidia-persiste"))
		host->persistenced = number_of(keeps_gpus_started(process));
	if (text_equal(name, "lldpad"))
		host->lldpad = number_of(true);
	if (text_equal(name, "slurmd") && !known(host->slurmd_memlock)) {
		host->slurmd_running = number_of(true);
		host->slurmd_memlock = process_memlock(process);
	}
}

/* A process may end at any moment, and a security module may hide some. */
static bool is_ordinary(ssize_t error)
{
	return error == -ENOENT || error == -ESRCH || error == -EACCES || error == -EPERM;
}

/* Returns what may be said of a daemon that was not found. */
static struct number scan_processes(const struct dir *root, struct host *host)
{
	AUTO(listing_free) struct listing processes = { 0 };
	struct pids kernel_threads = list_kernel_threads(root);
	int r = dir_list(root, "proc", &processes);
	struct number not_found = { 0 };

	/* Without process 1 in sight (hidepid, a partial capture), a missing one proves nothing. */
	if (dir_has(root, "proc/1/comm"))
		not_found = number_of(false);
	if (r < 0)
		set_failed(not_found, r, FACT_UNSEEN);
	for_each_entry(pid, processes.names, processes.count) {
		struct dir process = dir_at(root, "proc/%s", *pid);
		char name[32];
		ssize_t length;

		if (!is_user_process(*pid, &kernel_threads))
			continue;
		length = dir_read_text(&process, "comm", name, sizeof(name));
		worker_heartbeat();
		if (length >= 0)
			note_process(&process, name, host);
		else if (!is_ordinary(length))
			set_unreadable(not_found, (int)length);
	}
	free(kernel_threads.list);
	return not_found;
}

static void read_services(const struct reading *reading)
{
	struct host *host = &reading->node->host;
	struct number *flags[] = { &host->jobs_possible, &host->slurmd_running,
				   &host->fabric_manager, &host->persistenced, &host->lldpad };
	struct number not_found = scan_processes(reading->root, host);

	for_each_row(flag, flags)
		if (unseen(**flag))
			**flag = not_found;
	if (unreadable(host->slurmd_running))
		host->slurmd_memlock = not_found;
	else if (unseen(host->slurmd_memlock))
		host->slurmd_memlock = units_slurmd_memlock(reading->root, UNITS_ALL);
}

const struct reader services_reader = {
	.name = "services",
	.what = "the running processes",
	.facts = &services_block,
	.pass = PASS_INVENTORY,
	.subject = THE_NODE,
	.read = read_services,
};
