// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/state/log_digest.h"

#include <inttypes.h>

#include "probes/facts/fact_json.h"
#include "probes/facts/kernel_messages.h"
#include "probes/facts/xids.h"

#define US_PER_SECOND 1000000

void digest_reset(struct digest *digest)
{
	memset(digest, 0, offsetof(struct digest, entries));
}

static bool is_notable(const struct digest_entry *entry)
{
	return entry->kind == KIND_NIC || entry->event.code == XID_RECOVERY_ACTION ||
	       xid_class_of(&entry->event) != XID_HARMLESS;
}

/* Which entries stay when there is no room for all. */
static int worth(const struct digest_entry *entry)
{
	if (entry->event.over)
		return 0;
	return 1 + (int)(entry->kind == KIND_NIC ? XID_WEAR : xid_class_of(&entry->event));
}

static struct digest_entry *lesser(struct digest_entry *a, struct digest_entry *b)
{
	if (!a || worth(b) < worth(a))
		return b;
	return worth(b) == worth(a) && b->sequence < a->sequence ? b : a;
}

/* Only the latest recovery action counts, whichever it is. */
static bool is_same_kind(const struct digest_entry *entry, const struct message *message)
{
	return entry->address == message->address && entry->kind == message->kind &&
	       entry->event.code == message->code &&
	       (entry->event.detail == message->detail || message->code == XID_RECOVERY_ACTION);
}

static struct digest_entry *find(struct digest *digest, const struct message *message)
{
	for_each_digest_entry(entry, digest)
		if (is_same_kind(entry, message))
			return entry;
	return NULL;
}

static struct digest_entry *make_room(struct digest *digest, pci_address address)
{
	struct digest_entry *least = NULL;
	size_t of_device = 0;

	for_each_digest_entry(entry, digest)
		of_device += entry->address == address;
	if (of_device < MAX_EVENTS && digest->count < MAX_DIGEST_ENTRIES)
		return &digest->entries[digest->count++];
	for_each_digest_entry(entry, digest)
		if (of_device < MAX_EVENTS || entry->address == address)
			least = lesser(least, entry);
	return least;
}

/* The device gives "\x0a" where a message goes on in another line. */
static void set_line(struct line *line, const struct kmsg_record *record)
{
	char *mark;

	line->s[0] = '\0';
	text_append(line->s, sizeof(line->s), "[%" PRId64 ".%06" PRId64 "] %s",
		    record->microseconds / US_PER_SECOND, record->microseconds % US_PER_SECOND,
		    record->text);
	while ((mark = strstr(line->s, "\\x0a"))) {
		*mark = ' ';
		memmove(mark + 1, mark + strlen("\\x0a"), strlen(mark + strlen("\\x0a")) + 1);
	}
	text_clean(line->s);
}

static void add_event(struct digest *digest, const struct message *message,
		      const struct kmsg_record *record)
{
	struct digest_entry *entry = find(digest, message);
	int32_t before = entry && !entry->event.over ? entry->event.count : 0;

	if (!entry)
		entry = make_room(digest, message->address);
	entry->address = message->address;
	entry->kind = message->kind;
	entry->sequence = record->sequence;
	entry->event = (struct event){
		.code = message->code,
		.detail = message->detail,
		.count = MIN(before, NUMBER_MAX - 1) + 1,
		.seconds = (int32_t)MIN(record->microseconds / US_PER_SECOND, NUMBER_MAX),
	};
	entry->line.s[0] = '\0';
	if (is_notable(entry))
		set_line(&entry->line, record);
}

/* A flood of cleanups can push their cause out of the log, but each of them names it. */
static void add_lost_cause(struct digest *digest, struct message message,
			   const struct kmsg_record *record)
{
	message.code = message.cause;
	if (message.cause && digest->follows_gap && !find(digest, &message))
		add_event(digest, &message, record);
}

static bool ends(const struct message *message, const struct digest_entry *entry)
{
	if (message->type == MESSAGE_GPU_DRIVER_LOADED)
		return entry->kind != KIND_NIC;
	return entry->address == message->address;
}

static bool is_an_end(const struct message *message)
{
	return message->type != MESSAGE_EVENT ||
	       (message->kind == KIND_GPU && message->code == XID_RECOVERY_ACTION &&
		!message->detail);
}

void digest_add(struct digest *digest, const struct kmsg_record *record)
{
	struct message message;

	if (record->sequence < digest->next)
		return;
	if (record->sequence > digest->next) {
		digest->missed = MIN(digest->missed + record->sequence - digest->next, NUMBER_MAX);
		digest->follows_gap = true;
	}
	digest->next = record->sequence + 1;
	if (!record->from_kernel)
		return;
	message = message_parse(record->text);
	if (message.type == MESSAGE_EVENT) {
		add_lost_cause(digest, message, record);
		add_event(digest, &message, record);
	}
	if (message.type == MESSAGE_OF_NO_INTEREST || !is_an_end(&message))
		return;
	for_each_digest_entry(entry, digest)
		entry->event.over |= ends(&message, entry);
}

struct event digest_add_total(struct digest *digest, pci_address address, struct event total)
{
	struct message message = { .kind = KIND_NIC, .address = address, .code = total.code };
	struct digest_entry *entry = find(digest, &message);

	/* A reload of the driver starts the count again. */
	if (entry && (!total.count || total.count == entry->event.count)) {
		entry->event.count = total.count;
		return entry->event;
	}
	if (!entry)
		entry = make_room(digest, address);
	*entry = (struct digest_entry){
		.address = address, .kind = KIND_NIC, .sequence = digest->next, .event = total
	};
	return total;
}

static int compare_entries(const void *a, const void *b)
{
	const struct digest_entry *first = a, *second = b;

	return ORDER(first->sequence, second->sequence);
}

void digest_sort(struct digest *digest)
{
	sort_array(digest->entries, digest->count, compare_entries);
}

void digest_give_facts(const struct digest *digest, struct function *function)
{
	function->kernel_events = (struct event_list){ .is.state = FACT_KNOWN };
	function->kernel_lines = (struct line_list){ .is.state = FACT_KNOWN };
	for_each_digest_entry(entry, digest) {
		if (entry->address != function->address || entry->kind != function->kind.value)
			continue;
		events_add(&function->kernel_events, entry->event);
		if (entry->line.s[0])
			lines_add(&function->kernel_lines, entry->line.s);
	}
}

json_t *digest_to_json(const struct digest *digest)
{
	json_t *entries = json_array();

	for_each_digest_entry(entry, digest) {
		json_t *object = event_to_json(&entry->event);

		json_put(object, "address", json_text(address_text(entry->address).s));
		json_put(object, "kind", json_text(kind_names[entry->kind]));
		json_put(object, "sequence", json_integer(entry->sequence));
		json_put(object, "line", json_text(entry->line.s));
		json_push(entries, object);
	}
	return must(json_pack("{sIsIso}", "next", (json_int_t)digest->next, "missed",
			      (json_int_t)digest->missed, "events", entries));
}

static bool entry_from_json(const json_t *object, struct digest_entry *ret_entry)
{
	int kind = text_index(kind_names, json_get_text(object, "kind"));

	ret_entry->kind = MAX(kind, 0);
	ret_entry->sequence = json_integer_value(json_object_get(object, "sequence"));
	text_copy(ret_entry->line.s, sizeof(ret_entry->line.s), json_get_text(object, "line"));
	return kind >= 0 && address_parse(json_get_text(object, "address"), &ret_entry->address) &&
	       event_from_json(object, &ret_entry->event) == 0;
}

void digest_from_json(const json_t *object, struct digest *ret_digest)
{
	const json_t *entries = json_object_get(object, "events");
	bool sound = json_is_array(entries) && json_array_size(entries) <= MAX_DIGEST_ENTRIES;

	digest_reset(ret_digest);
	for (size_t i = 0; sound && i < json_array_size(entries); i++)
		sound = entry_from_json(json_array_get(entries, i), &ret_digest->entries[i]);
	if (!sound)
		return;
	ret_digest->count = json_array_size(entries);
	ret_digest->next = json_bounded(json_object_get(object, "next"), INT64_MAX);
	ret_digest->missed = json_bounded(json_object_get(object, "missed"), NUMBER_MAX);
}
