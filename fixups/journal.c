// SPDX-License-Identifier: GPL-2.0-or-later
#include "fixups/journal.h"

#include <fcntl.h>
#include <stdio.h>

#include "probes/base/file.h"
#include "probes/base/json.h"

#define JOURNAL_FORMAT 1
#define JOURNAL_LIMIT (8 << 20)

static bool has_bytes(enum setting_id setting)
{
	return setting == SETTING_DSCP_MAP || setting == SETTING_ETS;
}

static bool holds(const struct journal *journal, enum setting_id setting, pci_address address)
{
	for_each_change(entry, &journal->entries)
		if (entry->setting == setting && entry->address == address)
			return true;
	return false;
}

static bool value_from_json(enum setting_id setting, const json_t *old, struct value *ret_value)
{
	*ret_value = (struct value){ json_integer_value(old) };
	if (!has_bytes(setting))
		return json_is_integer(old) && ret_value->number >= UNSET &&
		       ret_value->number <= NUMBER_MAX;
	for (size_t i = 0; i < sizeof(ret_value->bytes); i++)
		ret_value->bytes[i] = json_integer_value(json_array_get(old, i));
	return json_array_size(old) == sizeof(ret_value->bytes);
}

static bool read_line(const char *line, const char *boot_id, struct journal *journal)
{
	AUTO_JSON json_t *object = json_loads(line, 0, NULL);
	const char *subject = json_get_text(object, "subject");
	enum setting_id setting = 0;
	pci_address address = UNSET;
	struct value old;

	while (setting < SETTING_COUNT &&
	       !text_equal(settings[setting].name, json_get_text(object, "setting")))
		setting++;
	if (setting == SETTING_COUNT || setting == SETTING_LINK_TYPE ||
	    !value_from_json(setting, json_object_get(object, "old"), &old) ||
	    (!text_equal(subject, "node") && !address_parse(subject, &address)))
		return false;
	/* A --state-dir may outlive the boot, and the settings do not. */
	if (text_equal(json_get_text(object, "boot_id"), boot_id) &&
	    !holds(journal, setting, address))
		changes_add(&journal->entries, setting, address, &old, &old);
	return true;
}

int journal_load(const struct machine *machine, const struct node *node,
		 struct journal *ret_journal, struct error *err)
{
	AUTO_FREE char *text = NULL;
	struct path path = path_in(machine->run_dir, "journal");
	AUTO_CLOSE int fd = open(path.s, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -errno : fd_read_all(fd, JOURNAL_LIMIT, &text);

	if (!text)
		return size == -ENOENT ? 0 : error_errno(err, (int)size, "cannot read %s", path.s);
	/* A torn file may have a hole of zeros, with good lines after it. */
	for (ssize_t i = 0; i < size; i++)
		if (!text[i])
			text[i] = '\n';
	for_each_line(line, text)
		ret_journal->damaged_lines +=
			*line && !read_line(line, node->host.boot_id.value, ret_journal);
	return 0;
}

static void write_line(const struct change *entry, const char *boot_id, FILE *stream)
{
	json_t *old = has_bytes(entry->setting) ? json_array() : json_integer(entry->from.number);
	AUTO_JSON json_t *object = must(json_pack(
		"{sisssssssO}", "format", JOURNAL_FORMAT, "boot_id", boot_id, "subject",
		change_subject(entry).s, "setting", settings[entry->setting].name, "old", old));

	for (size_t i = 0; has_bytes(entry->setting) && i < sizeof(entry->from.bytes); i++)
		json_push(old, json_integer(entry->from.bytes[i]));
	json_decref(old);
	json_dumpf(object, stream, JSON_COMPACT);
	fputc('\n', stream);
}

int journal_save(const struct machine *machine, const struct node *node,
		 const struct journal *journal, struct error *err)
{
	AUTO_FREE char *text = NULL;
	size_t size;
	FILE *stream = must(open_memstream(&text, &size));

	for_each_change(entry, &journal->entries)
		write_line(entry, node->host.boot_id.value, stream);
	/* So that a later revert still says that something was lost. */
	for (size_t i = 0; i < journal->damaged_lines; i++)
		fputs("damaged\n", stream);
	must(fclose(stream) == 0 ? text : NULL);
	struct path path = path_in(machine->run_dir, "journal");

	if (size == 0 && (unlink(path.s) == 0 || errno == ENOENT))
		return 0;
	return file_replace(path.s, text, FILE_VOLATILE, err);
}

int journal_record(const struct machine *machine, const struct node *node,
		   const struct changes *changes, struct error *err)
{
	AUTO(journal_free) struct journal journal = { 0 };
	int r = journal_load(machine, node, &journal, err);
	size_t before = journal.entries.count;

	for_each_change(change, changes)
		if (change->result == RESULT_PLANNED && change->setting != SETTING_LINK_TYPE &&
		    !holds(&journal, change->setting, change->address))
			changes_add(&journal.entries, change->setting, change->address,
				    &change->from, &change->from);
	return r < 0 || journal.entries.count == before
		       ? r
		       : journal_save(machine, node, &journal, err);
}

void journal_free(struct journal *journal)
{
	changes_free(&journal->entries);
}
