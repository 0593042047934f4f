// SPDX-License-Identifier: GPL-2.0-or-later
/* Which facts are compared between nodes, and with which others. What was not read is left out. */
#include <inttypes.h>
#include <zlib.h>

#include "agent/fleet/summary.h"
#include "policy/findings/check.h"
#include "policy/settings/settings.h"
#include "probes/facts/block.h"
#include "probes/facts/link.h"
#include "probes/facts/models.h"

static const struct setting *const ethernet_settings[] = {
	&setting_mtu,	      &setting_dcbx,	      &setting_dscp_map, &setting_ets,
	&setting_pfc,	      &setting_ecn,	      &setting_cnp_dscp, &setting_cnp_priority,
	&setting_rdma_cm_tos, &setting_traffic_class,
};

struct source {
	struct summary *summary;
	const struct function *function; /* NULL for the whole node */
	int rail;
	struct str cohort;
};

static void add_trait(const struct source *source, struct trait trait)
{
	struct member *member = source->summary->member;

	trait.cohort = fleet_keep_exact(source->summary->fleet, source->cohort.s);
	trait.subject = source->function ? source->function->address : UNSET;
	trait.rail = (int16_t)source->rail;
	append(member->traits, member->trait_count, trait);
}

static void add_text(const struct source *source, const char *fact, const char *value)
{
	if (*value)
		add_trait(source, (struct trait){ .fact = fact,
						  .value = fleet_keep_exact(source->summary->fleet,
									    value) });
}

static void add_number(const struct source *source, const char *fact, struct number number)
{
	if (known(number))
		add_text(source, fact, str_format("%" PRId64, number.value).s);
}

static void add_flag(const struct source *source, const char *fact, struct number flag,
		     const char *if_true, const char *if_false)
{
	if (known(flag))
		add_text(source, fact, flag.value ? if_true : if_false);
}

static void add_compared(const struct source *source, const struct block *const *blocks,
			 const void *owner)
{
	for_each_fact(row, blocks) {
		const struct fact *fact = fact_at(owner, row);
		const struct number *number = (const void *)fact;

		if (!row->compared || fact->state != FACT_KNOWN)
			continue;
		if (row->type == TYPE_text)
			add_text(source, row->compared, ((const struct text *)fact)->value);
		else if (row->words)
			add_text(source, row->compared, row->words[number->value]);
		else
			add_number(source, row->compared, *number);
	}
}

static void add_measurement(const struct source *source, const char *fact, enum scale scale,
			    struct number number)
{
	if (known(number) && number.value >= 0)
		add_trait(source, (struct trait){ .fact = fact,
						  .scale = scale,
						  .amount = (int32_t)number.value });
}

static void add_setting(const struct source *source, const struct setting *setting)
{
	struct value value;

	if (setting_value(setting, source->summary->node, source->function, &value).state ==
	    FACT_KNOWN)
		add_text(source, setting->name, setting->text(&value).s);
}

static struct str part_text(const struct function *function)
{
	return str_format("%04" PRIx64 ":%04" PRIx64, function->vendor.value,
			  function->device.value);
}

static struct number rate_of(const struct node *node, const struct function *nic)
{
	return port_rate(node, &(struct fabric_port){ .function = nic });
}

/* A port that runs slower is told for its rate, and not again for its traffic. */
static void add_traffic(struct source *source, const struct pairing *pairing)
{
	const struct nic *nic = &pairing->nic->nic;

	str_join(&source->cohort, ", ", "%s",
		 known(source->summary->node->host.traffic_peer) ? "with a peer" : "in loopback");
	str_join(&source->cohort, ", ", "%s memory",
		 traffic_memory_names[nic->traffic_memory.value]);
	add_measurement(source, "bandwidth", SCALE_BANDWIDTH, nic_bandwidth(nic));
	add_measurement(source, "latency", SCALE_LATENCY, nic->traffic_latency);
}

static void add_port(struct summary *summary, const struct pairing *pairing)
{
	const struct function *function = pairing->nic;
	const struct nic *nic = &function->nic;
	struct number rate = rate_of(summary->node, function);
	struct str model = known(function->model) ? str_format("%s", function->model.value)
						  : part_text(function);
	struct source source = {
		.summary = summary, .function = function, .rail = pairing->rail, .cohort = model
	};

	/* Each board type has its own line of firmware. */
	if (known(nic->board))
		str_join(&source.cohort, " ", "%s", nic->board.value);
	add_text(&source, "firmware", nic->firmware.value);
	source.cohort = model;
	add_compared(&source, function_blocks, function);
	add_compared(&source, nic_blocks, nic);
	if (!nic->link_type.value)
		return;
	add_text(&source, "link_type", link_type_names[nic->link_type.value]);
	str_join(&source.cohort, ", ", "%s", link_type_names[nic->link_type.value]);
	for_each_row(setting, ethernet_settings)
		if (nic->link_type.value == LINK_ETHERNET)
			add_setting(&source, *setting);
	if (!nic_is_up(function))
		return;
	add_number(&source, "rdma_mtu", nic->rdma_mtu);
	if (known(rate)) {
		struct str text = rate_text(rate.value);

		add_text(&source, "rate", text.s);
		str_join(&source.cohort, ", ", "%s", text.s);
	}
	add_traffic(&source, pairing);
}

/* An idle GPU lowers its speed, so what counts there is the speed that it could have. */
static int64_t generation_of(const struct hop *hop, const struct function *device)
{
	const struct function *lower = hop->lower, *upper = hop->upper ? hop->upper : lower;
	bool idles = device->kind.value == KIND_GPU &&
		     (lower == device ||
		      (lower->vendor.value == VENDOR_AMD && device->vendor.value == VENDOR_AMD));

	if (!idles || is_true(lower->speed_pinned) || is_true(upper->speed_pinned))
		return lower->gen.value;
	return MIN(lower->max_gen.value, upper->max_gen.value);
}

static struct source place_on_path(struct summary *summary, const struct function *function,
				   const struct function *device, int rail)
{
	return (struct source){ .summary = summary,
				.function = function,
				.rail = rail,
				.cohort = str_format(
					"%s at depth %d on the path to a %s", part_text(function).s,
					function_depth(function), kind_names[device->kind.value]) };
}

enum {
	TOLD_PORT = 1 << 0,
	TOLD_LINK = 1 << 1,
	TOLD_ACS = 1 << 2,
};

struct paths {
	struct summary *summary;
	uint8_t told[MAX_FUNCTIONS];
};

/* Devices share bridges, and GPUs share rails. */
static bool is_news(struct paths *paths, const struct function *function, uint8_t what)
{
	uint8_t *told = &paths->told[function - paths->summary->node->functions];
	bool news = !(*told & what) && function_answers(function);

	*told |= what;
	return news;
}

static void add_links(struct paths *paths, const struct function *device, int rail)
{
	struct hop hops[MAX_DEPTH];
	size_t count = hops_to_root(paths->summary->node, device, hops);

	for_each_entry(hop, hops, count) {
		struct source source = place_on_path(paths->summary, hop->lower, device, rail);
		int64_t gen = generation_of(hop, device), width = hop->lower->width.value;

		if (is_news(paths, hop->lower, TOLD_LINK) && gen > 0 && width > 0)
			add_text(&source, "pcie_link", link_text(gen, width).s);
	}
}

/* Bridges above the point where the two paths meet carry none of their traffic. */
static void add_acs(struct paths *paths, const struct function *device,
		    const struct function *meeting, int rail)
{
	for (const struct function *bridge = function_parent(device); bridge && bridge != meeting;
	     bridge = function_parent(bridge)) {
		struct source source = place_on_path(paths->summary, bridge, device, rail);

		if (is_news(paths, bridge, TOLD_ACS))
			add_setting(&source, &setting_acs);
	}
}

static void add_pairing(struct paths *paths, const struct pairing *pairing)
{
	const struct function *gpu = pairing->gpu;
	const struct function *dma = dma_function_of(paths->summary->node, pairing->nic);

	if (is_news(paths, pairing->nic, TOLD_PORT))
		add_port(paths->summary, pairing);
	add_links(paths, pairing->nic, pairing->rail);
	if (!gpu)
		return;
	add_links(paths, gpu, pairing->rail);
	add_acs(paths, dma, common_bridge(gpu, dma), pairing->rail);
	add_acs(paths, gpu, common_bridge(gpu, dma), pairing->rail);
}

static void add_gpu(struct summary *summary, const struct function *gpu)
{
	static const struct block *const health[] = { &gpu_health_block, NULL };
	static const struct block *const nvlink[] = { &nvlink_block, NULL };
	struct source source = { .summary = summary, .function = gpu, .rail = UNSET };

	/* Each board type has its own line of VBIOS. */
	source.cohort =
		str_format("%04" PRIx64 ":%04" PRIx64, gpu->device.value, gpu->subsystem.value);
	add_compared(&source, health, gpu);
	/* A rack is an NVLink domain, and numbers its cliques for itself. */
	source.cohort = str_format("%s", gpu->fabric_cluster.value);
	add_compared(&source, nvlink, gpu);
}

/* A node under a laxer policy passes for less. */
static void add_policy(const struct source *source)
{
	const char *text = json_string_value(json_object_get(source->summary->report, "policy"));

	if (!text || source->summary->fleet->terms.policy_text)
		return;
	if (*text)
		add_text(source, "policy",
			 str_format("a file with the checksum %08lx",
				    crc32_z(0, (const Bytef *)text, strlen(text)))
				 .s);
	else
		add_text(source, "policy", "the defaults");
}

void summary_add_traits(struct summary *summary)
{
	const struct host *host = &summary->node->host;
	const struct modules *modules = &summary->node->modules;
	struct source whole = { .summary = summary, .rail = UNSET };
	struct member *member = summary->member;
	struct paths paths = { .summary = summary };
	bool has_ethernet = false;
	int64_t gpus = 0;

	for_each_function(function, summary->node) {
		if (!summary_is_gpu(summary, function))
			continue;
		add_gpu(summary, function);
		gpus++;
	}
	for_each_pairing(pairing, summary) {
		add_pairing(&paths, pairing);
		has_ethernet |= pairing->nic->nic.link_type.value == LINK_ETHERNET;
	}
	add_number(&whole, "gpus", number_of(gpus));
	add_number(&whole, "rails", number_of((int64_t)member->rail_count));
	add_compared(&whole, host_blocks, host);
	add_policy(&whole);
	/* DMA-BUF lets a node pass without it, but programs that need it then run slowly. */
	if (is_true(modules->nvidia) && !member_has_fault(member, "gdr.path"))
		add_flag(&whole, "peermem",
			 is_true(modules->nv_peer_mem) ? modules->nv_peer_mem
						       : modules->nvidia_peermem,
			 "loaded", "not loaded");
	if (has_ethernet)
		add_setting(&whole, &setting_nccl_tc);
}
