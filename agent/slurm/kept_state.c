// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/slurm/kept_state.h"

#include "agent/publish/doubts_json.h"
#include "agent/slurm/standing.h"
#include "probes/state/errand.h"
#include "probes/state/run_dir.h"

#define RECORD_FILE "slurm.json"
#define LEDGER_FILE "drains.json"
#define LEDGER_FORMAT 1
#define LEDGER_LIMIT (1 << 20)

int kept_state_lock(const struct machine *machine, int64_t wait_ms)
{
	return run_dir_lock(machine, "slurm.lock", wait_ms);
}

static bool get_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

/* Without a file it is of no boot, so the next decision starts afresh. */
static struct record record_load(const struct machine *machine)
{
	struct record record = record_of_new_boot("none", true);
	AUTO_JSON json_t *object = run_dir_load_any_boot(machine, RECORD_FILE);

	if (!json_is_boolean(json_object_get(object, "maybe_drained")))
		return record;
	record = record_of_new_boot(json_get_text(object, "boot_id"),
				    get_flag(object, "maybe_drained"));
	record.prolog_error = get_flag(object, "prolog_error");
	record.provisional = get_flag(object, "provisional");
	record.relapses = MIN(kept_number(object, "relapses", 0), MOST_DOUBLINGS);
	record.clean_since = kept_number(object, "clean_since", UNSET);
	record.resumed_at = kept_number(object, "resumed_at", UNSET);
	record.doubts = doubts_from_json(object);
	record.has_standing = json_object_get(object, "standing");
	record.standing = standing_find(json_get_text(object, "standing"));
	record.until = kept_number(object, "until", UNSET);
	return record;
}

int record_save(const struct machine *machine, const struct record *record, struct error *err)
{
	struct path path = path_in(machine->run_dir, RECORD_FILE);
	AUTO_JSON json_t *object = must(json_pack(
		"{so sb sb sb si si si ss si}", "boot_id", json_text(record->boot_id),
		"maybe_drained", record->maybe_drained, "prolog_error", record->prolog_error,
		"provisional", record->provisional, "relapses", record->relapses, "clean_since",
		record->clean_since, "resumed_at", record->resumed_at, "standing",
		standing_name(record->standing), "until", record->until));
	AUTO_FREE char *text = NULL;

	doubts_put(object, &record->doubts);
	text = json_format(object);
	if (file_update(path.s, text, FILE_VOLATILE, err) >= 0)
		return 0;
	/* An old record could say that there is no drain to clear. */
	unlink(path.s);
	return -EIO;
}

static bool entry_from_json(const json_t *object, struct ledger_entry *ret_entry)
{
	*ret_entry = (struct ledger_entry){
		.open = get_flag(object, "open"),
		.held = get_flag(object, "held"),
		.fatal = get_flag(object, "fatal"),
		.drains = kept_number(object, "drains", 0),
		.quiet = kept_number(object, "quiet", 0),
	};
	text_copy(ret_entry->label, sizeof(ret_entry->label), json_get_text(object, "label"));
	scontrol_clean_reason(ret_entry->label);
	return site_from_json(object, &ret_entry->site);
}

static bool ledger_from_json(const json_t *object, struct ledger *ledger)
{
	const json_t *entries = json_object_get(object, "faults");

	if (kept_number(object, "format", 0) != LEDGER_FORMAT || !json_is_array(entries) ||
	    json_array_size(entries) > MAX_ENTRIES)
		return false;
	ledger->drained = get_flag(object, "drained");
	ledger->under_jobs = get_flag(object, "under_jobs");
	ledger->devices = kept_number(object, "devices", 0);
	ledger->rate = kept_number(object, "rate", 0);
	ledger->reason = str_format("%s", json_get_text(object, "reason"));
	text_clean(ledger->reason.s);
	text_copy(ledger->boot_id, sizeof(ledger->boot_id), json_get_text(object, "boot_id"));
	ledger->counted_at = kept_number(object, "counted_at", 0);
	for (; ledger->count < json_array_size(entries); ledger->count++)
		if (!entry_from_json(json_array_get(entries, ledger->count),
				     &ledger->entries[ledger->count]))
			return false;
	return true;
}

static char *ledger_text(const struct ledger *ledger)
{
	json_t *entries = must(json_array());
	AUTO_JSON json_t *object = must(json_pack(
		"{si sb sb si si so so}", "format", LEDGER_FORMAT, "drained", ledger->drained,
		"under_jobs", ledger->under_jobs, "devices", ledger->devices, "rate", ledger->rate,
		"reason", json_text(ledger->reason.s), "faults", entries));

	if (ledger->count) {
		json_put(object, "boot_id", json_text(ledger->boot_id));
		json_put(object, "counted_at", json_integer(ledger->counted_at));
	}
	for_each_ledger_entry(entry, ledger) {
		json_t *fault = site_to_json(entry->site);

		json_put(fault, "label", json_text(entry->label));
		json_put(fault, "open", json_boolean(entry->open));
		json_put(fault, "held", json_boolean(entry->held));
		json_put(fault, "fatal", json_boolean(entry->fatal));
		json_put(fault, "drains", json_integer(entry->drains));
		json_put(fault, "quiet", json_integer(entry->quiet));
		json_push(entries, fault);
	}
	return json_format(object);
}

/* The run folder's copy is the newer one where the disk is full, read-only or frozen. */
static struct path ledger_copy(const struct machine *machine)
{
	return path_in(machine->run_dir, LEDGER_FILE);
}

static bool keeps_copy(const struct machine *machine)
{
	return !text_equal(machine->run_dir, machine->durable_dir);
}

int kept_state_load(const struct machine *machine, struct kept_state *ret_kept, struct error *err)
{
	struct path path = ledger_copy(machine);
	AUTO_JSON json_t *object = NULL;
	AUTO_FREE char *text = NULL;
	int r = -ENOENT;

	*ret_kept = (struct kept_state){ .record = record_load(machine) };
	if (keeps_copy(machine))
		r = file_read_text(path.s, LEDGER_LIMIT, &text, err);
	if (r == -ENOENT) {
		path = path_in(machine->durable_dir, LEDGER_FILE);
		r = errand_read(machine, path.s, LEDGER_LIMIT, &text, err);
	}
	if (r == -ENOENT || r == -ENOTDIR)
		return 0;
	if (r == 0 &&
	    (json_parse(text, &object, err) < 0 || !ledger_from_json(object, &ret_kept->ledger)))
		r = error_set(err, -EBADMSG,
			      "%s is damaged or of a later version; `railhead clear` replaces it",
			      path.s);
	if (r < 0) {
		ret_kept->ledger = (struct ledger){ 0 };
		ret_kept->ledger_is_lost = true;
	}
	ret_kept->ledger_is_stored = r == 0;
	return r;
}

int ledger_save(const struct machine *machine, const struct ledger *ledger, struct error *err)
{
	AUTO_FREE char *text = ledger_text(ledger);

	if (keeps_copy(machine) &&
	    file_update(ledger_copy(machine).s, text, FILE_VOLATILE, err) < 0)
		unlink(ledger_copy(machine).s);
	return errand_write(machine, LEDGER_FILE, text, FILE_DURABLE, err);
}
