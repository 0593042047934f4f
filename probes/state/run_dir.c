// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/state/run_dir.h"

#include "probes/base/file.h"

int run_dir_lock(const struct machine *machine, const char *name, int64_t wait_ms)
{
	struct error ignored;

	if (!machine->keeps_state || file_make_dirs(machine->run_dir, &ignored) < 0)
		return -EROFS;
	return file_lock(path_in(machine->run_dir, name).s, wait_ms);
}

json_t *run_dir_load_any_boot(const struct machine *machine, const char *name)
{
	json_t *record = NULL;
	struct error ignored;

	if (machine->run_dir)
		json_read_file(path_in(machine->run_dir, name).s, &record, &ignored);
	return record;
}

json_t *run_dir_load(const struct machine *machine, const char *name, const struct text *boot_id)
{
	AUTO_JSON json_t *record = run_dir_load_any_boot(machine, name);

	if (!text_equal(json_get_text(record, "boot_id"), boot_id->value))
		return NULL;
	return json_incref(record);
}

int run_dir_save(const struct machine *machine, const char *name, const json_t *record,
		 struct error *err)
{
	AUTO_FREE char *text = json_format(record);

	return file_replace(path_in(machine->run_dir, name).s, text, FILE_VOLATILE, err);
}

int run_dir_save_compact(const struct machine *machine, const char *name, const json_t *record,
			 struct error *err)
{
	AUTO_FREE char *text = must(json_dumps(record, JSON_COMPACT));

	return file_replace(path_in(machine->run_dir, name).s, text, FILE_VOLATILE, err);
}
