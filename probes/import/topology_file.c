// SPDX-License-Identifier: GPL-2.0-or-later
/* Marks each of a guest's devices with its switch in the topology file that the policy names. */
#include <fcntl.h>

#include "probes/base/file.h"
#include "probes/import/import.h"
#include "probes/machine/reader.h"

/* A captured tree may hold its own copy of the file. */
static int load(const struct reading *reading, struct node *topology, struct error *err)
{
	const char *path = reading->questions->topology_file;
	AUTO_FREE char *text = NULL, *policy = NULL;
	AUTO(dir_close_root) struct dir own_root = { .root_fd = -1 };
	const struct dir *root = reading->root;
	AUTO_CLOSE int fd = -1;
	int r = 0;

	if (!*reading->machine->root_path || !dir_has(root, path)) {
		r = dir_open_root(NULL, &own_root);
		root = &own_root;
	}
	fd = r < 0 ? r : dir_open(root, path, O_RDONLY);
	if (fd < 0)
		return error_errno(err, fd, "cannot read it");
	r = fd_read_text(fd, IMPORT_LIMIT, &text, err);
	if (r < 0)
		return r;
	return import_text(text, topology, &policy, err);
}

static void pair(struct function *function, const struct node *topology)
{
	const struct function *listed = node_find(topology, address_card(function->address));

	if (!listed || !function_parent(listed))
		return;
	function->paired_switch = number_of(function_top(listed)->address);
	if (function->numa.value < 0 || !known(function->numa))
		function->numa = listed->numa;
}

static void read_topology_file(const struct reading *reading)
{
	struct node *topology = node_new();

	if (load(reading, topology, reading->failure) < 0) {
		error_prefix(reading->failure, "rails.topology_file %s",
			     reading->questions->topology_file);
	} else {
		for_each_entry(subject, reading->subjects, reading->subject_count)
			pair(*subject, topology);
	}
	node_free(topology);
}

const struct reader topology_file_reader = {
	.name = "topology_file",
	.what = "rails.topology_file",
	.facts = &pairing_block,
	.pass = PASS_FILES,
	.subject = EACH_FUNCTION,
	.flags = ALL_AT_ONCE | SOS_TOO,
	.applies = is_device,
	.read = read_topology_file,
};
