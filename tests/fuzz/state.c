// SPDX-License-Identifier: GPL-2.0-or-later
/* The small files that railhead reads back: its own state, and text in a captured tree. */
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>

#include "fixups/journal.h"
#include "probes/base/file.h"
#include "probes/baseline.h"
#include "probes/nccl_conf.h"
#include "probes/pending.h"
#include "probes/routes.h"
#include "probes/services.h"
#include "tests/fuzz/fuzz.h"

#define OPEN_FOLDERS 8

static char folder[] = "/tmp/railhead-fuzz-XXXXXX";
static const char *const names[] = { "journal",	       PENDING_FILE,
				     "counters.json",  "etc/nccl.conf",
				     "proc/net/route", "etc/systemd/system/slurmd.service" };

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
	return remove(path);
}

static void remove_folder(void)
{
	nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* Every name is a link to one file, which is returned open. */
static int set_up(struct machine *machine)
{
	struct error err;
	int fd;

	if (!mkdtemp(folder) || atexit(remove_folder) != 0 ||
	    dir_open_root(folder, &machine->root) < 0)
		abort();
	machine->run_dir = machine->durable_dir = folder;
	fd = openat(machine->root.root_fd, "input", O_RDWR | O_CREAT, 0600);
	for_each_row(name, names)
		if (file_make_dirs(dirname(str_format("%s/%s", folder, *name).s), &err) < 0 ||
		    linkat(machine->root.root_fd, "input", machine->root.root_fd, *name, 0) < 0)
			abort();
	return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(journal_free) struct journal journal = { 0 };
	static struct machine machine;
	static int fd = -1;
	struct node *node = blank_node();
	struct uplinks uplinks = { 0 };
	struct error err;
	struct function *nic = node_add(node, address_make(0, 0x1a, 0, 0), &err);

	if (fd < 0)
		fd = set_up(&machine);
	if (ftruncate(fd, 0) < 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	node->host.uptime = number_of(1000);
	nic->nic.link_downed = (struct counter){ { FACT_KNOWN }, 7 };
	set_text(nic->nic.netdev, "eth0");

	journal_load(&machine, node, &journal, &err);
	for_each_change(entry, &journal.entries)
		settings[entry->setting].text(&entry->from);
	pending_read_facts(&machine, node);
	baseline_update(&machine, node);
	nccl_conf_read(&machine.root, &node->host);
	services_read(&machine.root, &node->host);
	routes_find_uplinks(&machine.root, &uplinks);
	routes_read_subnet(&machine.root, &nic->nic);
	return 0;
}
