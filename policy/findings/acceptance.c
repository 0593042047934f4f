// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/findings/acceptance.h"

#include "policy/findings/check.h"
#include "policy/settings/gpudirect.h"
#include "probes/facts/models.h"

const char *const step_titles[STEP_COUNT] = {
	[STEP_PORTS] = "ports are active at their rate",
	[STEP_PLACEMENT] = "each GPU is next to its NIC",
	[STEP_GPUDIRECT] = "GPUDirect is usable",
	[STEP_TRAFFIC] = "bandwidth and latency",
	[STEP_ERRORS] = "no error counter rose",
};

enum status step_status(const struct findings *findings, enum step step)
{
	enum status worst = STATUS_SKIP;
	bool passes = false;

	for_each_finding(finding, findings) {
		if (finding->check->step != IN_STEP(step))
			continue;
		passes |= finding->status == STATUS_PASS;
		worst = MAX(worst, finding->status);
	}
	return worst == STATUS_SKIP && passes ? STATUS_PASS : worst;
}

static bool concerns_rail(const struct layout *layout, const struct finding *finding,
			  const struct fabric_port *rail)
{
	const struct function *subject = finding->subject;

	return !subject || function_leads_to(subject, rail->function) ||
	       function_leads_to(subject, rail->dma) ||
	       function_leads_to(subject, rail_gpu(layout, rail));
}

const struct finding *acceptance_obstacle(const struct layout *layout,
					  const struct findings *findings,
					  const struct fabric_port *rail)
{
	for_each_finding(finding, findings)
		if (finding->blocks && finding->check->stops_traffic &&
		    concerns_rail(layout, finding, rail))
			return finding;
	return NULL;
}

struct number acceptance_limit(const struct layout *layout, const struct fabric_port *rail)
{
	const struct host *host = &layout->node->host;
	int64_t share = known(host->least_share) ? host->least_share.value : DEFAULT_LEAST_SHARE;
	struct number rate = port_rate(layout->node, rail);

	if (known(host->least_bandwidth))
		return host->least_bandwidth;
	/* The kernel may misprint the rate that the policy knows. */
	if (!known(rate) && port_wanted_rate(layout, rail) != UNSET)
		rate = number_of(port_wanted_rate(layout, rail) * INT64_C(1000));
	if (!known(rate))
		return (struct number){ 0 };
	/* perftest drives one port of one function. */
	return number_of(rate.value * share / 1000 / rail_attachments(layout) /
			 MAX((int64_t)port_active_count(rail), 1));
}

static bool memory_was_seen(const struct function *gpu)
{
	return known(gpu->uncorrected_errors) || known(gpu->remap_failed);
}

/* A card whose driver shows no NVLink has none. */
static bool nvlink_was_seen(const struct function *gpu)
{
	return known(gpu->nvlinks_up) || (absent(gpu->nvlinks_up) && !gpu_is_module(gpu));
}

static bool holds_for_each_gpu(const struct layout *layout,
			       bool (*holds)(const struct function *gpu))
{
	for_each_gpu(gpu, layout)
		if (!holds(gpu->function))
			return false;
	return layout->gpu_count;
}

struct gaps coverage_gaps(const struct layout *layout)
{
	struct gaps gaps = { 0 };
	const struct host *host = &layout->node->host;
	const char **next = gaps.items;
	size_t measured = 0, from_host = 0, by_other_path = 0, lent = 0;

	for_each_rail(rail, layout) {
		const struct nic *nic = &rail->function->nic;

		lent += function_is_lent(layout->node, rail->function) || nic->vfs_lent.value;
		measured += known(nic_bandwidth(nic));
		from_host += known(nic_bandwidth(nic)) && nic->traffic_memory.value != MEMORY_GPU &&
			     rail_gpu(layout, rail);
		by_other_path += known(nic->traffic_path) &&
				 nic->traffic_path.value == PATH_PEERMEM &&
				 rail_prefers_dmabuf(layout, rail);
	}
	if (!holds_for_each_gpu(layout, memory_was_seen))
		*next++ = "GPU memory";
	if (!holds_for_each_gpu(layout, nvlink_was_seen))
		*next++ = "NVLink";
	*next++ = "the switch side";
	if (lent)
		*next++ = "what is lent to containers";
	if (measured < MAX(layout->rail_count, (size_t)1))
		*next++ = measured ? "the bandwidth of some rails" : "bandwidth";
	if (from_host)
		*next++ = "traffic from GPU memory";
	else if (by_other_path)
		*next++ = "traffic by DMA-BUF";
	if (measured && (absent(host->traffic_peer) || is_true(host->traffic_with_self)))
		*next = "traffic over the cables";
	return gaps;
}

struct str acceptance_route_text(const struct host *host)
{
	return known(host->traffic_peer) ? str_format("with %s", host->traffic_peer.value)
					 : str_format("in loopback");
}
