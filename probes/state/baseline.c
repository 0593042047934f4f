// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/state/baseline.h"

#include "probes/facts/block.h"
#include "probes/facts/wants.h"
#include "probes/state/cleared.h"
#include "probes/state/error_days.h"
#include "probes/state/kept.h"
#include "probes/state/run_dir.h"

#define MAX_SAMPLES 32
#define SAMPLE_SECONDS 60 /* between samples, while no counter moves */
#define SAMPLES_FILE "counters.json"
#define LOCK_FILE "counters.lock"
#define LOCK_WAIT_MS 200

/* clang-format off */
/* A link that bounces counts errors too, and a new PFC mask changes what the sums are of. */
static const char *const flap_counters[] = {
	"link_downed", "link_losses", "carrier_losses", "link_error_recovery",
	"wire_symbol_errors", "uncorrected_bits",
	"lossless_sent_mib", "lossless_received_mib", "lossy_sent_mib", "lossy_received_mib",
	"lossless_discards", "paused_us", "pausing_us", NULL
};
/* clang-format on */

/* The file: { "boot_id", "samples": [ { "uptime", "counters": { "ADDRESS NAME": value } } ] } */
struct comparison {
	const json_t *samples; /* the oldest first */
	json_t *counters;      /* of this probe */
	int64_t uptime;
};

static struct str counter_key(pci_address address, const char *name)
{
	return str_format("%s %s", address_text(address).s, name);
}

static int64_t sample_time(const json_t *samples, size_t index)
{
	return json_bounded(json_object_get(json_array_get(samples, index), "uptime"), COUNTER_MAX);
}

static json_t *sample_counters(const json_t *samples, size_t index)
{
	return json_object_get(json_array_get(samples, index), "counters");
}

/*
 * A run that began after this one may have ended first. Its higher count is the newer one: taken
 * for a reset, the step down to this run's would make the next run count the rise again.
 * A sample of the same second counts as earlier, or a quick reset would hide the errors after it.
 */
static int64_t count_of_later_runs(const struct comparison *comparison, struct str key)
{
	int64_t count = 0;

	for (size_t i = json_array_size(comparison->samples); i--;) {
		const json_t *counters = sample_counters(comparison->samples, i);

		if (sample_time(comparison->samples, i) > comparison->uptime)
			count = MAX(count,
				    json_bounded(json_object_get(counters, key.s), COUNTER_MAX));
	}
	return count;
}

/* Adds up the steps between samples, so that a reset from the fabric hides no earlier rise. */
static void compare_counter(const struct comparison *comparison, struct str key,
			    struct counter *counter)
{
	int64_t later = MAX(counter->value, count_of_later_runs(comparison, key));

	counter->value = later;
	counter->rise = counter->seconds = 0;
	json_put(comparison->counters, key.s, json_integer(counter->value));
	for (size_t i = json_array_size(comparison->samples); i--;) {
		const json_t *value =
			json_object_get(sample_counters(comparison->samples, i), key.s);
		int64_t earlier = json_bounded(value, COUNTER_MAX);

		if (!json_is_integer(value))
			continue;
		counter->rise = MIN(counter->rise + MAX(later - earlier, 0), COUNTER_MAX);
		counter->seconds = MAX(comparison->uptime - sample_time(comparison->samples, i), 1);
		later = earlier;
	}
}

static void compare_counters(const struct comparison *comparison, pci_address address,
			     const struct block *const *blocks, void *owner)
{
	for_each_fact(row, blocks)
		if (row->type == TYPE_counter && fact_is_fresh(fact_at(owner, row)))
			compare_counter(comparison, counter_key(address, row->name),
					(struct counter *)fact_at(owner, row));
}

static void drop_counters_of(const json_t *later, json_t *counters)
{
	json_t *value;
	const char *key;
	void *next;

	json_object_foreach_safe(counters, next, key, value)
		if (json_object_get(later, key))
			json_object_del(counters, key);
}

/*
 * A counter is compared from its last sample that is ten minutes old. A prolog reads fewer counters
 * than a check, so that may be an older sample for one counter than for another.
 */
static void drop_outdated(json_t *samples, int64_t now)
{
	AUTO_JSON json_t *later = must(json_object());

	for (size_t i = json_array_size(samples); i--;) {
		json_t *counters = sample_counters(samples, i);
		int64_t age = now - sample_time(samples, i);
		bool is_last_old_one = !json_object_size(later);

		if (age < SPELL_SECONDS)
			continue;
		drop_counters_of(later, counters);
		json_object_update(later, counters);
		if (!json_object_size(counters) || (age > DAY_SECONDS && !is_last_old_one))
			json_array_remove(samples, i);
	}
}

static json_t *load_samples(const struct machine *machine, const struct host *host)
{
	AUTO_JSON json_t *record = run_dir_load(machine, SAMPLES_FILE, &host->boot_id);
	json_t *samples = json_object_get(record, "samples");
	size_t count = json_array_size(samples);

	if (!count || is_from_the_future(sample_time(samples, count - 1), host))
		return must(json_array());
	drop_outdated(samples, host->uptime.value);
	return json_incref(samples);
}

/* Without the file the next run has no baseline and says so, so a failure needs no report here. */
static void save_samples(const struct machine *machine, const json_t *record)
{
	struct error ignored;

	run_dir_save(machine, SAMPLES_FILE, record, &ignored);
}

static bool sample_is_due(const struct comparison *comparison)
{
	size_t count = json_array_size(comparison->samples);

	if (!count ||
	    comparison->uptime - sample_time(comparison->samples, count - 1) >= SAMPLE_SECONDS)
		return true;
	return !json_equal(comparison->counters, sample_counters(comparison->samples, count - 1));
}

/*
 * Thinning out near the end keeps the old samples, from which the window starts. A prolog reads
 * fewer counters, and its sample must not push out the only one that has the others.
 */
static void thin_out(json_t *samples, const json_t *counters)
{
	size_t last = json_array_size(samples) - 1;

	if (json_object_size(sample_counters(samples, last)) > json_object_size(counters))
		last--;
	json_array_remove(samples, last);
}

static void add_sample(const struct machine *machine, const struct host *host, json_t *samples,
		       json_t *counters)
{
	AUTO_JSON json_t *record = NULL;

	if (json_array_size(samples) >= MAX_SAMPLES)
		thin_out(samples, counters);
	json_push(samples, json_pack("{sIsO}", "uptime", (json_int_t)host->uptime.value, "counters",
				     counters));
	record = must(json_pack("{sssO}", "boot_id", host->boot_id.value, "samples", samples));
	save_samples(machine, record);
}

static void update_samples(const struct machine *machine, struct node *node, bool may_write)
{
	AUTO_JSON json_t *samples = load_samples(machine, &node->host);
	AUTO_JSON json_t *counters = must(json_object());
	struct comparison comparison = { .samples = samples,
					 .counters = counters,
					 .uptime = node->host.uptime.value };

	for_each_function(function, node) {
		compare_counters(&comparison, function->address, function_blocks, function);
		if (function->kind.value == KIND_NIC)
			compare_counters(&comparison, function->address, nic_blocks,
					 &function->nic);
	}
	if (may_write && json_object_size(counters) && sample_is_due(&comparison))
		add_sample(machine, &node->host, samples, counters);
}

json_t *baseline_last_counts(const struct machine *machine, const struct host *host,
			     pci_address address)
{
	json_t *counts = must(json_object()), *value;
	struct str prefix = counter_key(address, "");
	AUTO_JSON json_t *samples = load_samples(machine, host);
	const char *key;

	for (size_t i = 0; i < json_array_size(samples); i++) {
		json_object_foreach(sample_counters(samples, i), key, value) {
			if (text_after(key, prefix.s))
				json_put(counts, text_after(key, prefix.s),
					 json_integer(json_bounded(value, COUNTER_MAX)));
		}
	}
	return counts;
}

void baseline_update(const struct machine *machine, struct node *node)
{
	if (!machine->run_dir)
		return;
	if (known(node->host.uptime)) {
		AUTO_CLOSE int lock_fd = run_dir_lock(machine, LOCK_FILE, LOCK_WAIT_MS);

		update_samples(machine, node, lock_fd >= 0);
		error_days_update(machine, node, lock_fd >= 0);
	}
	cleared_recall(machine, node);
}

static void forget_flaps(const struct machine *machine, pci_address address)
{
	AUTO_JSON json_t *record = run_dir_load_any_boot(machine, SAMPLES_FILE);
	const json_t *samples = json_object_get(record, "samples");

	if (!record)
		return;
	for (size_t i = 0; i < json_array_size(samples); i++) {
		for (const char *const *name = flap_counters; *name; name++)
			json_object_del(sample_counters(samples, i), counter_key(address, *name).s);
	}
	save_samples(machine, record);
}

void baseline_forget_flaps(const struct machine *machine, pci_address address)
{
	AUTO_CLOSE int lock_fd = run_dir_lock(machine, LOCK_FILE, LOCK_WAIT_MS);

	if (lock_fd < 0)
		return;
	forget_flaps(machine, address);
	error_days_excuse(machine, address, flap_counters);
}

static void forget_function(json_t *samples, pci_address address)
{
	struct str prefix = counter_key(address, "");

	for (size_t i = 0; i < json_array_size(samples); i++) {
		json_t *counters = sample_counters(samples, i), *value;
		const char *key;
		void *next;

		json_object_foreach_safe(counters, next, key, value)
			if (text_after(key, prefix.s))
				json_object_del(counters, key);
	}
}

static void forget_card(const struct machine *machine, const struct node *node,
			const struct function *card)
{
	AUTO_JSON json_t *record = run_dir_load_any_boot(machine, SAMPLES_FILE);

	if (!record)
		return;
	for_each_function(function, node)
		if (is_cleared_with(card, function))
			forget_function(json_object_get(record, "samples"), function->address);
	save_samples(machine, record);
}

int baseline_clear(const struct machine *machine, const struct node *node,
		   const struct function *card, struct error *err)
{
	AUTO_CLOSE int lock_fd = run_dir_lock(machine, LOCK_FILE, LOCK_WAIT_MS);

	if (lock_fd < 0)
		return error_errno(err, lock_fd, "cannot lock the counters in %s",
				   machine->run_dir);
	forget_card(machine, node, card);
	error_days_clear(machine, card);
	kept_forget(machine, WANT_STATISTICS | WANT_TRANSPORT | WANT_CABLES);
	return cleared_store(machine, node, card, err);
}
