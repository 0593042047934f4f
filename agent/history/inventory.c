// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/history/inventory.h"

#include "agent/history/event.h"
#include "agent/report/parts.h"
#include "probes/facts/block.h"

#define MOST_GONE 64

struct stocktaking {
	json_t *kept, *events;
	json_t *found; /* the parts that are here now, and have not been recognized yet */
	bool *claimed; /* by place in `kept` */
	size_t kept_count;
};

typedef bool likeness(const json_t *kept, const json_t *found);

static bool agree(const json_t *a, const json_t *b, const char *key)
{
	return text_equal(json_get_text(a, key), json_get_text(b, key));
}

static bool conflict(const char *a, const char *b)
{
	return *a && *b && !text_equal(a, b);
}

static bool is_same_function(const json_t *kept, const json_t *found)
{
	return agree(kept, found, "kind") &&
	       address_function(part_address(kept)) == address_function(part_address(found));
}

static bool has_serial(const json_t *kept, const json_t *found)
{
	return *part_serial(kept) && text_equal(part_serial(kept), part_serial(found)) &&
	       is_same_function(kept, found);
}

/* The halves of a card, and the cards of a baseboard, share a serial number. */
static bool has_serial_and_address(const json_t *kept, const json_t *found)
{
	return agree(kept, found, "address") && has_serial(kept, found);
}

static bool has_address(const json_t *kept, const json_t *found)
{
	return agree(kept, found, "address") && !part_is_replaced(kept);
}

static bool has_slot(const json_t *kept, const json_t *found)
{
	return *json_get_text(kept, "slot") && agree(kept, found, "slot") &&
	       is_same_function(kept, found) && !part_is_replaced(kept);
}

static bool has_address_and_slot(const json_t *kept, const json_t *found)
{
	return has_address(kept, found) && agree(kept, found, "slot");
}

static bool is_another(const json_t *kept, const json_t *found)
{
	return conflict(part_serial(kept), part_serial(found)) ||
	       conflict(json_get_text(kept, "pci_id"), json_get_text(found, "pci_id"));
}

static void list_changes(json_t *changes, char *text, size_t size,
			 const struct block *const *blocks, const json_t *kept, const json_t *found)
{
	for_each_fact(row, blocks) {
		const char *from, *to;

		if (!row->recorded)
			continue;
		from = json_get_text(kept, row->name);
		to = json_get_text(found, row->name);
		if (!conflict(from, to))
			continue;
		text_append(text, size, "%s%s from %s to %s", *text ? "; " : "", row->recorded,
			    from, to);
		json_push(changes,
			  json_pack("{ssssss}", "fact", row->name, "from", from, "to", to));
	}
}

static void update_host(json_t *state, const struct host *host, json_t *events)
{
	AUTO_JSON json_t *found = host_part_to_json(host), *changes = must(json_array());
	json_t *kept = json_object_get(state, "host");
	char text[1024] = "";

	list_changes(changes, text, sizeof(text), host_blocks, kept, found);
	if (*text) {
		json_t *event = event_add(events, "change", "The node changed its %s.", text);

		json_put(event, "subject", json_text("node"));
		json_put(event, "changes", json_incref(changes));
	}
	if (json_object_update(kept, found) < 0)
		json_put(state, "host", json_incref(found));
}

static json_t *tell(const struct stocktaking *stock, const char *kind, const json_t *part,
		    const char *what, const char *detail)
{
	json_t *event =
		event_add(stock->events, kind, "%s %s %s.", part_name(part).s, what, detail);

	json_put(event, "subject", json_text(json_get_text(part, "address")));
	return event;
}

static void update_part(const struct stocktaking *stock, json_t *kept, json_t *found)
{
	AUTO_JSON json_t *changes = must(json_array());
	struct str place = part_name(kept);
	bool is_back = part_is_gone(kept), has_moved = !agree(kept, found, "address");
	char text[1024] = "";
	const char *key;
	json_t *value;

	list_changes(changes, text, sizeof(text), function_blocks, kept, found);
	list_changes(changes, text, sizeof(text), nic_blocks, kept, found);
	json_object_del(kept, "gone");
	json_object_del(kept, "replaced");
	json_object_del(kept, "remains");
	json_object_del(kept, "rail");
	json_object_foreach(found, key, value)
		json_put(kept, key, json_incref(value));
	if (has_moved)
		tell(stock, "part", kept, "has moved here from", place.s);
	else if (is_back)
		tell(stock, "part", kept, "is back:", part_identity(kept).s);
	if (*text)
		json_put(tell(stock, "change", kept, "changed its", text), "changes",
			 json_incref(changes));
}

static void replace_part(const struct stocktaking *stock, json_t *kept, json_t *found)
{
	AUTO_FREE char *text =
		text_format("It was %s, and is %s", part_identity(kept).s, part_identity(found).s);

	tell(stock, "part", found, "was replaced.", text);
	if (!part_is_gone(kept))
		json_put(kept, "gone", json_text(timestamp_now().s));
	json_put(kept, "replaced", json_true());
	json_push(stock->kept, json_incref(found));
}

/* Returns whether one of the kept parts is it, or gave way to it. */
static bool recognize(const struct stocktaking *stock, json_t *found, likeness *is_like)
{
	for (size_t i = 0; i < stock->kept_count; i++) {
		json_t *kept = json_array_get(stock->kept, i);

		if (stock->claimed[i] || !is_like(kept, found))
			continue;
		stock->claimed[i] = true;
		if (is_another(kept, found))
			replace_part(stock, kept, found);
		else
			update_part(stock, kept, found);
		return true;
	}
	return false;
}

/* Slots come before addresses, as the loss of a PCIe switch can renumber the buses behind it. */
static void recognize_all(const struct stocktaking *stock)
{
	static likeness *const surest_first[] = { has_serial_and_address, has_serial,
						  has_address_and_slot, has_slot, has_address };

	for_each_row(is_like, surest_first)
		for (size_t i = 0; i < json_array_size(stock->found);)
			if (recognize(stock, json_array_get(stock->found, i), *is_like))
				json_array_remove(stock->found, i);
			else
				i++;
}

static void note_the_gone(const struct stocktaking *stock)
{
	for (size_t i = 0; i < stock->kept_count; i++) {
		json_t *kept = json_array_get(stock->kept, i);

		if (stock->claimed[i] || part_is_gone(kept))
			continue;
		json_put(kept, "gone", json_text(timestamp_now().s));
		tell(stock, "part", kept, "has gone:", part_identity(kept).s);
	}
}

/* A new part is added at the end, so the first that are gone are the oldest. */
static void forget_the_oldest(json_t *parts)
{
	size_t gone = 0;

	for (size_t i = json_array_size(parts); i--;) {
		const json_t *part = json_array_get(parts, i);

		if (part_is_gone(part) && ++gone > MOST_GONE)
			json_array_remove(parts, i);
	}
}

/* A damaged file may hold anything. */
static json_t *kept_parts(json_t *state)
{
	json_t *parts = must(json_array());

	for_each_element(part, json_object_get(state, "parts"))
		if (part_address(part) != UNSET && json_array_size(parts) < MAX_FUNCTIONS)
			json_push(parts, json_incref(part));
	json_put(state, "parts", parts);
	return parts;
}

static void update_parts(json_t *state, const struct layout *layout, json_t *events)
{
	const struct host *host = &layout->node->host;
	struct rail_numbers numbers = rail_numbers_of(layout);
	json_t *kept = kept_parts(state);
	AUTO_JSON json_t *found = must(json_array());
	AUTO_FREE bool *claimed = alloc_zeroed(json_array_size(kept) + 1);
	struct stocktaking stock = { .kept = kept,
				     .events = events,
				     .found = found,
				     .claimed = claimed,
				     .kept_count = json_array_size(kept) };

	for_each_function(function, layout->node)
		if (function_is_part(function))
			json_push(found, part_to_json(&numbers, function));
	recognize_all(&stock);
	/* A device that could not be identified has not gone. */
	if (!unreadable(host->unidentified) && !host->unidentified.value)
		note_the_gone(&stock);
	for_each_element(part, found) {
		json_push(kept, json_incref(part));
		if (stock.kept_count)
			tell(&stock, "part", part, "is new:", part_identity(part).s);
	}
	forget_the_oldest(kept);
}

void inventory_update(json_t *state, const struct layout *layout, json_t *events)
{
	update_host(state, &layout->node->host, events);
	update_parts(state, layout, events);
}
