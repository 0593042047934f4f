// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/state/slowdowns.h"

#include "probes/base/file.h"

/* A file for each GPU that is slowed holds the boot's ID and the reasons. */
static struct path record_path(const struct machine *machine, const struct function *gpu)
{
	return path_in(machine->run_dir, str_format("slowdown-%s", address_text(gpu->address).s).s);
}

static struct number recall(const struct machine *machine, const char *boot_id,
			    const struct function *gpu)
{
	AUTO_FREE char *record = NULL;
	const char *reasons = NULL;
	struct error ignored;

	if (file_read_text(record_path(machine, gpu).s, sizeof(struct str), &record, &ignored) == 0)
		reasons = text_after(record, boot_id);
	return reasons ? number_of(strtol(reasons, NULL, 10) & SLOWDOWNS) : (struct number){ 0 };
}

/* Returns whether the next run will find it. */
static bool store(const struct machine *machine, const char *boot_id, const struct function *gpu)
{
	int reasons = (int)(gpu->clock_reasons.value & SLOWDOWNS);
	struct path path = record_path(machine, gpu);
	struct error ignored;

	if (!reasons) {
		unlink(path.s);
		return true;
	}
	return file_make_dirs(machine->run_dir, &ignored) == 0 &&
	       file_update(path.s, str_format("%s %d\n", boot_id, reasons).s, FILE_VOLATILE,
			   &ignored) >= 0;
}

void slowdowns_update(const struct machine *machine, struct node *node)
{
	const char *boot_id = node->host.boot_id.value;

	for_each_function(gpu, node) {
		if (!machine->run_dir || !known(gpu->clock_reasons))
			continue;
		gpu->earlier_slowdowns = recall(machine, boot_id, gpu);
		/* A missing record means "none" only where one could have been kept. */
		if (machine->keeps_state && store(machine, boot_id, gpu))
			gpu->earlier_slowdowns = number_of(gpu->earlier_slowdowns.value);
	}
}
