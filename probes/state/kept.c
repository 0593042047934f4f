// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/state/kept.h"

#include "probes/base/file.h"
#include "probes/facts/fact_json.h"
#include "probes/machine/reader.h"
#include "probes/state/run_dir.h"

/* The timer checks every three to five minutes. */
#define ONE_TIMER_PERIOD 360
#define HALF_AN_HOUR 1800

/* A file for each kind: { "boot_id", "ports": { "ADDRESS": { "uptime", "link", "facts" } } } */
static const struct kept_kind {
	const char *file;
	const struct block *facts[3]; /* ends with NULL */
	size_t age_offset;
	int64_t most_seconds; /* after which it no longer speaks for the present */
	enum want want;
	bool ethernet_only;  /* on InfiniBand another reader fills the block */
	bool ends_with_link; /* a reset, a new cable and a new PFC mask all bounce the link */
} kinds[] = {
	{ .file = "kept-qos.json",
	  .want = WANT_HEALTH,
	  .facts = { &dcb_block, &speed_block },
	  .age_offset = offsetof(struct nic, qos_age),
	  .most_seconds = ONE_TIMER_PERIOD,
	  .ethernet_only = true,
	  .ends_with_link = true },
	{ .file = "kept-statistics.json",
	  .want = WANT_STATISTICS,
	  .facts = { &wire_block, &flow_block },
	  .age_offset = offsetof(struct nic, statistics_age),
	  .most_seconds = ONE_TIMER_PERIOD,
	  .ends_with_link = true },
	{ .file = "kept-transport.json",
	  .want = WANT_TRANSPORT,
	  .facts = { &transport_block },
	  .age_offset = offsetof(struct nic, transport_age),
	  .most_seconds = SPELL_SECONDS },
	{ .file = "kept-modules.json",
	  .want = WANT_CABLES,
	  .facts = { &cable_block },
	  .age_offset = offsetof(struct nic, module_age),
	  .most_seconds = HALF_AN_HOUR,
	  .ends_with_link = true },
	{ .file = "kept-switches.json",
	  .want = WANT_NEIGHBOURS,
	  .facts = { &neighbour_block },
	  .age_offset = offsetof(struct nic, neighbour_age),
	  .most_seconds = HALF_AN_HOUR,
	  .ethernet_only = true },
	/* What a card runs with changes only when its firmware starts again. */
	{ .file = "kept-nvconfig.json",
	  .want = WANT_NVCONFIG,
	  .facts = { &nvconfig_block },
	  .age_offset = offsetof(struct nic, nvconfig_age),
	  .most_seconds = NUMBER_MAX },
};

static struct number *age_of(const struct kept_kind *kind, const struct nic *nic)
{
	return (struct number *)((const char *)nic + kind->age_offset);
}

static bool is_subject(const struct kept_kind *kind, const struct function *function)
{
	if (function->kind.value != KIND_NIC)
		return false;
	if (kind->ends_with_link && !function->nic.link_life.s[0])
		return false;
	return !kind->ethernet_only || function->nic.link_type.value == LINK_ETHERNET;
}

static void empty_facts(const struct kept_kind *kind, struct nic *nic)
{
	for_each_fact(row, kind->facts)
		fact_reset(nic, row, (struct fact){ 0 });
}

static void recall_port(const struct kept_kind *kind, const json_t *port, int64_t now,
			struct nic *nic)
{
	/* A run that began after this one may have kept its reading by now. */
	int64_t age = now - json_bounded(json_object_get(port, "uptime"), now);
	struct error ignored;

	if (age > kind->most_seconds ||
	    (kind->ends_with_link && !text_equal(json_get_text(port, "link"), nic->link_life.s)))
		return;
	empty_facts(kind, nic);
	if (facts_from_json(json_object_get(port, "facts"), kind->facts, nic, &ignored) < 0) {
		empty_facts(kind, nic);
		return;
	}
	for_each_fact(row, kind->facts)
		fact_at(nic, row)->kept = true;
	*age_of(kind, nic) = number_of(age);
}

static void recall_kind(const struct machine *machine, const struct kept_kind *kind,
			struct node *node)
{
	AUTO_JSON json_t *record = run_dir_load(machine, kind->file, &node->host.boot_id);

	for_each_function(function, node) {
		const json_t *port = json_object_get(json_object_get(record, "ports"),
						     address_text(function->address).s);

		if (port && is_subject(kind, function))
			recall_port(kind, port, node->host.uptime.value, &function->nic);
	}
}

void kept_recall(const struct machine *machine, struct node *node, unsigned int wants)
{
	if (!machine->run_dir || !known(node->host.uptime))
		return;
	for_each_row(kind, kinds)
		if (kind->want & wants)
			recall_kind(machine, kind, node);
}

/* A read that hung is told by the run that met it. One that a prolog can make, it tries again. */
static bool is_worth_keeping(const struct kept_kind *kind, const struct nic *nic)
{
	bool prolog_reads_it = kind->want & (WANT_HEALTH | WANT_STATISTICS);

	for_each_fact(row, kind->facts) {
		const struct fact *fact = fact_at(nic, row);

		if (fact->lost || (prolog_reads_it && fact->state == FACT_UNREADABLE))
			return false;
	}
	return true;
}

static void store_port(const struct kept_kind *kind, const struct function *function, int64_t now,
		       json_t *ports)
{
	const struct nic *nic = &function->nic;
	AUTO_JSON json_t *facts = facts_to_json(must(json_object()), kind->facts, nic);

	if (json_object_size(facts))
		json_put(ports, address_text(function->address).s,
			 json_pack("{sIsssO}", "uptime",
				   (json_int_t)(now - age_of(kind, nic)->value), "link",
				   nic->link_life.s, "facts", facts));
}

/* Writing those back could only undo what another run has kept or forgotten since. */
static bool has_only_recalled_facts(const struct kept_kind *kind, const struct node *node)
{
	bool recalled = false;

	for_each_function(function, node) {
		if (!is_subject(kind, function))
			continue;
		for_each_fact(row, kind->facts) {
			const struct fact *fact = fact_at(&function->nic, row);

			if (fact->kept)
				recalled = true;
			else if (fact->state != FACT_UNSEEN)
				return false;
		}
	}
	return recalled;
}

/* Without the file, other runs read or skip for themselves, so a failure needs no report here. */
static void store_kind(const struct machine *machine, const struct kept_kind *kind,
		       const struct node *node)
{
	json_t *ports = json_object();
	AUTO_JSON json_t *record = must(json_pack(
		"{soso}", "boot_id", json_text(node->host.boot_id.value), "ports", ports));
	struct error ignored;

	for_each_function(function, node)
		if (is_subject(kind, function) && is_worth_keeping(kind, &function->nic))
			store_port(kind, function, node->host.uptime.value, ports);
	if (!json_object_size(ports))
		unlink(path_in(machine->run_dir, kind->file).s);
	else if (file_make_dirs(machine->run_dir, &ignored) == 0)
		run_dir_save_compact(machine, kind->file, record, &ignored);
}

void kept_store(const struct machine *machine, const struct node *node, unsigned int wants)
{
	if (!machine->keeps_state || !known(node->host.uptime))
		return;
	for_each_row(kind, kinds)
		if (kind->want & wants && !has_only_recalled_facts(kind, node))
			store_kind(machine, kind, node);
}

void kept_forget(const struct machine *machine, unsigned int wants)
{
	for_each_row(kind, kinds)
		if (machine->keeps_state && kind->want & wants)
			unlink(path_in(machine->run_dir, kind->file).s);
}

static void reuse(const struct reading *reading)
{
	kept_recall(reading->machine, reading->node, WANT_HEALTH | WANT_STATISTICS);
}

/* It runs before the readers that take the lock of networking, and so spares most of them. */
const struct reader reuse_reader = {
	.name = "reuse",
	.what = "the last check's readings",
	.facts = &age_block,
	.pass = PASS_NETWORK,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_REUSE,
	.flags = LIVE_ONLY | ALL_AT_ONCE | OPTIONAL,
	.applies = has_ethernet_netdev,
	.read = reuse,
};
