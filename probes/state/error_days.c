// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/state/error_days.h"

#include "probes/facts/block.h"
#include "probes/state/run_dir.h"

/*
 * { "boot_id", "uptime", "ports": { "ADDRESS": { "NAME": history } } }, where a history is
 * { "since", "at", "value", "spells": [ [ from, to, rise ] ] }. Times are seconds since boot.
 */
#define DAYS_FILE "errors.json"
#define SAVE_SECONDS 60 /* between writes, while nothing rises */

enum {
	SPELL_FROM,
	SPELL_TO,
	SPELL_RISE
};

struct update {
	int64_t now;
	bool changed;
};

static int64_t part(const json_t *spell, size_t index)
{
	return json_bounded(json_array_get(spell, index), COUNTER_MAX);
}

/* Rises that end in the same ten minutes are one spell, which bounds their number. */
static void add_spell(json_t *spells, int64_t from, int64_t to, int64_t rise)
{
	size_t count = json_array_size(spells);
	const json_t *last = count ? json_array_get(spells, count - 1) : NULL;

	if (last && part(last, SPELL_TO) / SPELL_SECONDS >= to / SPELL_SECONDS) {
		from = part(last, SPELL_FROM);
		rise = MIN(rise + part(last, SPELL_RISE), COUNTER_MAX);
		json_array_remove(spells, count - 1);
	}
	json_push(spells, json_pack("[III]", (json_int_t)from, (json_int_t)to, (json_int_t)rise));
}

/* Nobody knows when within a spell it rose, so one that reaches into the period counts whole. */
static struct period sum_up(const json_t *history, int64_t now, int64_t length)
{
	int64_t start =
		MAX(json_bounded(json_object_get(history, "since"), COUNTER_MAX), now - length);
	int64_t last_to = 0, last_share = 0;
	struct period period = { 0 };

	for_each_element(spell, json_object_get(history, "spells")) {
		int64_t from = part(spell, SPELL_FROM), to = part(spell, SPELL_TO);
		int64_t rise = part(spell, SPELL_RISE);
		/* Between runs that lie far apart, it counts as spread evenly. */
		int64_t parts = MAX((to - from) / SPELL_SECONDS, 1);

		if (to <= now - length)
			continue;
		start = MIN(start, from);
		period.rise = MIN(period.rise + rise, COUNTER_MAX);
		period.spells = MIN(period.spells + MIN(rise, parts), NUMBER_MAX);
		/* A burst can straddle two spells. */
		if (to - last_to > SPELL_SECONDS)
			last_share = 0;
		period.burst = MIN(MAX(period.burst, last_share + rise / parts), COUNTER_MAX);
		last_share = rise / parts;
		last_to = to;
	}
	period.seconds = (int32_t)MIN(MAX(now - start, 1), NUMBER_MAX);
	return period;
}

static void update_counter(struct update *update, json_t *port, const char *name,
			   struct counter *counter)
{
	json_t *history = json_object_get(port, name);
	json_t *spells = json_object_get(history, "spells");
	const json_t *stored = json_object_get(history, "value");
	int64_t earlier = json_bounded(stored, COUNTER_MAX);
	int64_t now = update->now;

	update->changed |= !stored || earlier != counter->value;
	if (!json_is_array(spells)) {
		json_put(port, name,
			 json_pack("{sIsIsIs[]}", "since", (json_int_t)now, "at", (json_int_t)now,
				   "value", (json_int_t)counter->value, "spells"));
		return;
	}
	while (json_array_size(spells) &&
	       part(json_array_get(spells, 0), SPELL_TO) <= now - DAY_SECONDS)
		json_array_remove(spells, 0);
	if (stored && counter->value > earlier)
		add_spell(spells, json_bounded(json_object_get(history, "at"), COUNTER_MAX), now,
			  counter->value - earlier);
	json_put(history, "at", json_integer(now));
	json_put(history, "value", json_integer(counter->value));
	counter->hour = sum_up(history, now, HOUR_SECONDS);
	counter->day = sum_up(history, now, DAY_SECONDS);
}

static void update_port(struct update *update, json_t *ports, struct function *function)
{
	struct str address = address_text(function->address);

	for_each_fact(row, nic_blocks) {
		struct counter *counter = (struct counter *)fact_at(&function->nic, row);

		if (!row->keeps_a_day || !fact_is_fresh(&counter->is))
			continue;
		if (!json_is_object(json_object_get(ports, address.s)))
			json_put(ports, address.s, json_object());
		update_counter(update, json_object_get(ports, address.s), row->name, counter);
	}
}

/* Without the file the next run judges by ten minutes alone, so a failure needs no report. */
static void save(const struct machine *machine, const json_t *record)
{
	struct error ignored;

	run_dir_save_compact(machine, DAYS_FILE, record, &ignored);
}

void error_days_update(const struct machine *machine, struct node *node, bool may_write)
{
	const struct host *host = &node->host;
	struct update update = { .now = host->uptime.value };
	AUTO_JSON json_t *record = run_dir_load(machine, DAYS_FILE, &host->boot_id);
	int64_t saved_at = json_bounded(json_object_get(record, "uptime"), COUNTER_MAX);

	if (!json_is_object(json_object_get(record, "ports")) ||
	    is_from_the_future(saved_at, host)) {
		json_decref(record);
		record = must(
			json_pack("{sos{}}", "boot_id", json_text(host->boot_id.value), "ports"));
	}
	for_each_function(function, node)
		if (function->kind.value == KIND_NIC)
			update_port(&update, json_object_get(record, "ports"), function);
	if (!may_write || !json_object_size(json_object_get(record, "ports")))
		return;
	json_put(record, "uptime", json_integer(update.now));
	if (update.changed || update.now - saved_at >= SAVE_SECONDS)
		save(machine, record);
}

void error_days_excuse(const struct machine *machine, pci_address address, const char *const *names)
{
	AUTO_JSON json_t *record = run_dir_load_any_boot(machine, DAYS_FILE);
	const json_t *port =
		json_object_get(json_object_get(record, "ports"), address_text(address).s);

	if (!port)
		return;
	for (; *names; names++)
		json_object_del(json_object_get(port, *names), "value");
	save(machine, record);
}

void error_days_clear(const struct machine *machine, const struct function *card)
{
	AUTO_JSON json_t *record = run_dir_load_any_boot(machine, DAYS_FILE);
	json_t *ports = json_object_get(record, "ports"), *port;
	const char *key;
	void *next;

	if (!json_is_object(ports))
		return;
	json_object_foreach_safe(ports, next, key, port) {
		pci_address address = 0;

		address_parse(key, &address);
		if (!card || address_card(address) == address_card(card->address))
			json_object_del(ports, key);
	}
	save(machine, record);
}
