// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/state/kept.h"

#include "probes/base/file.h"
#include "probes/facts/fact_json.h"
#include "probes/facts/wants.h"

/* A file for each kind: { "boot_id", "ports": { "ADDRESS": { "uptime", "facts" } } } */
static const struct kept_kind {
	const char *file;
	enum want want;
	const struct block *facts;
	size_t age_offset;
	int64_t most_seconds; /* after which it no longer speaks for the present */
	bool ethernet_only;   /* on InfiniBand another reader fills the block */
} kinds[] = {
	{ .file = "kept-switches.json",
	  .want = WANT_NEIGHBOURS,
	  .facts = &neighbour_block,
	  .age_offset = offsetof(struct nic, neighbour_age),
	  .most_seconds = 1800,
	  .ethernet_only = true },
	{ .file = "kept-modules.json",
	  .want = WANT_CABLES,
	  .facts = &cable_block,
	  .age_offset = offsetof(struct nic, module_age),
	  .most_seconds = 1800 },
	{ .file = "kept-transport.json",
	  .want = WANT_TRANSPORT,
	  .facts = &transport_block,
	  .age_offset = offsetof(struct nic, transport_age),
	  .most_seconds = SPELL_SECONDS },
	/* What a card runs with changes only when its firmware starts again. */
	{ .file = "kept-nvconfig.json",
	  .want = WANT_NVCONFIG,
	  .facts = &nvconfig_block,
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
	return !kind->ethernet_only || function->nic.link_type.value == LINK_ETHERNET;
}

static void recall_port(const struct kept_kind *kind, const json_t *facts, int64_t age,
			struct nic *nic)
{
	const struct block *const blocks[] = { kind->facts, NULL };
	struct error ignored;

	for_each_fact(row, blocks)
		fact_reset(nic, row, (struct fact){ 0 });
	if (facts_from_json(facts, blocks, nic, &ignored) == 0) {
		*age_of(kind, nic) = number_of(age);
		return;
	}
	for_each_fact(row, blocks)
		fact_reset(nic, row, (struct fact){ 0 });
}

static void recall_kind(const struct machine *machine, const struct kept_kind *kind,
			struct node *node)
{
	AUTO_JSON json_t *record = NULL;
	struct error ignored;

	json_read_file(path_in(machine->run_dir, kind->file).s, &record, &ignored);
	if (!text_equal(json_get_text(record, "boot_id"), node->host.boot_id.value))
		return;
	for_each_function(function, node) {
		const json_t *port = json_object_get(json_object_get(record, "ports"),
						     address_text(function->address).s);
		int64_t read_at = MAX(json_integer_value(json_object_get(port, "uptime")), 0);
		/* A run that began after this one may have kept its reading by now. */
		int64_t age = MAX(node->host.uptime.value - read_at, 0);

		if (port && age <= kind->most_seconds && is_subject(kind, function))
			recall_port(kind, json_object_get(port, "facts"), age, &function->nic);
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

/* A read that hung is told by the run that met it, and by the record of sleeping workers. */
static bool was_lost(const struct kept_kind *kind, const struct nic *nic)
{
	return fact_at(nic, &kind->facts->rows[0])->lost;
}

/* Without the file, other runs skip what they cannot judge, so a failure needs no report here. */
static void store_kind(const struct machine *machine, const struct kept_kind *kind,
		       const struct node *node)
{
	const struct block *const blocks[] = { kind->facts, NULL };
	struct path path = path_in(machine->run_dir, kind->file);
	json_t *ports = json_object();
	AUTO_JSON json_t *record = must(json_pack(
		"{soso}", "boot_id", json_text(node->host.boot_id.value), "ports", ports));
	AUTO_FREE char *text = NULL;
	struct error ignored;

	for_each_function(function, node) {
		AUTO_JSON json_t *facts = must(json_object());
		json_int_t read_at = node->host.uptime.value - age_of(kind, &function->nic)->value;

		if (is_subject(kind, function) && !was_lost(kind, &function->nic))
			facts_to_json(facts, blocks, &function->nic);
		if (json_object_size(facts))
			json_put(ports, address_text(function->address).s,
				 json_pack("{sIsO}", "uptime", read_at, "facts", facts));
	}
	if (!json_object_size(ports)) {
		unlink(path.s);
		return;
	}
	text = json_format(record);
	if (file_make_dirs(machine->run_dir, &ignored) == 0)
		file_replace(path.s, text, FILE_VOLATILE, &ignored);
}

void kept_store(const struct machine *machine, const struct node *node, unsigned int wants)
{
	if (!machine->keeps_state || !known(node->host.uptime))
		return;
	for_each_row(kind, kinds)
		if (kind->want & wants)
			store_kind(machine, kind, node);
}
