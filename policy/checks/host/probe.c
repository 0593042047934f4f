// SPDX-License-Identifier: GPL-2.0-or-later
/* host.probe: whether railhead could read all that the other checks stand on. */
#include "policy/findings/paths.h"

static struct finding *note_loss(struct judge *judge, enum status status, const char *message)
{
	struct finding *finding = note(judge, status, NULL, "%s", message);

	finding->tells_loss = true;
	return finding;
}

/* No check judges these, yet they choose the profile and the platform, and date the counters. */
static void judge_basic_facts(struct judge *judge)
{
	const struct host *host = &judge->node->host;
	const struct {
		struct fact is;
		const char *what;
	} facts[] = {
		{ .is = host->name.is, .what = "the host's name" },
		{ .is = host->vendor.is, .what = "the host's vendor" },
		{ .is = host->product.is, .what = "the host's product name" },
		{ .is = host->boot_id.is, .what = "the host's boot ID" },
		{ .is = host->uptime.is, .what = "the host's uptime" },
		{ .is = host->kernel.is, .what = "the kernel's release" },
		{ .is = host->rdma_exclusive.is, .what = "the RDMA namespace mode" },
	};

	for_each_row(fact, facts)
		if (fact->is.state == FACT_UNREADABLE && !fact->is.lost)
			note_if_unread(judge, NULL, fact->is, fact->what);
}

/* Whether a finding on this device, or with NULL a loss, blocks already. */
static bool is_told(const struct judge *judge, const struct function *function)
{
	for_each_finding(finding, judge->findings)
		if (finding->blocks && finding->subject == function &&
		    (function || finding->tells_loss))
			return true;
	return false;
}

static void judge_node_reads(struct judge *judge)
{
	const struct host *host = &judge->node->host;
	int unreached = (int)host->unreached_reads.value;

	if (host->unidentified.value && !is_told(judge, NULL))
		note_unidentified(judge, "");
	if (is_true(host->network_locked))
		advise(note_loss(judge, STATUS_UNKNOWN,
				 "all networking hangs: a call that does not return holds the "
				 "kernel's networking lock"),
		       "Look for the hung card or program in the kernel log; if it stays so, "
		       "reboot the node.");
	if (known(host->lost_reads))
		advise(note_loss(judge, STATUS_UNKNOWN, host->lost_reads.value),
		       "Check again with --verbose; if it stays so, look for the cause in the "
		       "kernel log.");
	if (unreached)
		advise(note_loss(judge, STATUS_UNKNOWN,
				 str_format("time ran out, so %d read%s could not be made",
					    unreached, plural(unreached))
					 .s),
		       "The devices that were left out are not at fault. --verbose shows where the "
		       "time went, and --read-timeout allows more.");
	/* Beside the above, these have most likely the same cause. */
	if (known(host->lost_optional_reads) && !known(host->lost_reads) && !unreached)
		advise(note_loss(judge, STATUS_WARN, host->lost_optional_reads.value),
		       "Check again with --verbose.");
}

/* gpu.alive and nic.driver tell of these. */
static bool has_own_check(const struct layout *layout, const struct function *function)
{
	const struct fabric_port *port = layout_port(layout, function);

	for_each_gpu(gpu, layout)
		if (gpu->function == function)
			return true;
	return port && port_is_judged(port);
}

static bool jobs_depend_on(const struct layout *layout, const struct function *function)
{
	for_each_gpu(gpu, layout)
		if (function_leads_to(function, gpu->function))
			return true;
	for_each_function(device, layout->node)
		if (device->kind.value == KIND_NVSWITCH && function_leads_to(function, device))
			return true;
	for_each_nic(port, layout) {
		if (!port_is_judged(port))
			continue;
		if (function_leads_to(function, port->function) ||
		    function_leads_to(function, port->dma) ||
		    address_card(function->address) == address_card(port->function->address))
			return true;
	}
	return false;
}

static void judge_device(struct judge *judge, const struct function *function)
{
	const struct number *ground = unread_ground_of_roles(function);
	const struct layout *layout = judge->layout;

	if (ground && !ground->is.lost &&
	    note_if_unread(judge, function, ground->is, "its IDs or its NUMA node"))
		judge->findings->list[judge->findings->count - 1].tells_loss = true;
	if (function_answers(function) && !known(function->lost_read))
		return;
	if (has_own_check(layout, function))
		return;
	if (!jobs_depend_on(layout, function))
		note_lost_read(judge, STATUS_WARN, function);
	else if (known(function->lost_read))
		note_lost_read(judge, STATUS_UNKNOWN, function);
	else if (unreadable(function->responds) && !function->responds.is.lost &&
		 !is_told(judge, function))
		note_if_dead(judge, function);
}

/* The kernel may refuse a function's VPD until the next boot, while the card works on. */
static void judge_pairing_data(struct judge *judge, const struct function *function, void *context)
{
	struct number vpd = function->nic.nvswitch_management;
	const struct fabric_port *port = layout_port(judge->layout, function);

	if (function->kind.value != KIND_DATA_DIRECT && (!port || port->dma == function))
		return;
	if (!function_answers(function) || !vpd_is_missing(function) || vpd.is.lost)
		return;
	advise(note(judge, STATUS_WARN, function,
		    ": cannot read its VPD (%s), so railhead matched it to its Data Direct "
		    "function by elimination",
		    strerror(vpd.is.error)),
	       "Two such cards of one socket may be shown at each other's GPU. If it stays "
	       "unreadable, reboot the node.");
}

static void judge_host_probe(struct judge *judge)
{
	size_t before = judge->findings->count;

	for_each_function(function, judge->node)
		judge_device(judge, function);
	paths_visit_devices(judge, judge_pairing_data, NULL);
	judge_node_reads(judge);
	judge_basic_facts(judge);
	if (judge->findings->count > before)
		return;
	if (known(judge->node->host.unreached_reads))
		note(judge, STATUS_PASS, NULL, "every read ended in time");
	else
		note_skip(judge, WHY_NOT_APPLICABLE, NULL,
			  "this source does not say how it was read");
}

const struct check check_host_probe = {
	.id = CHECK_host_probe,
	.judge_node = judge_host_probe,
	.can_fail = true,
	.step = IN_STEP(STEP_PLACEMENT),
	.stops_traffic = true,
	.finds = "Gives `unknown` if railhead could not read the node's own details, if all "
		 "networking hangs, or if time ran out. It does the same if an NVSwitch hangs, or "
		 "a bridge above a device that jobs use. Warns if a read hangs on a device that "
		 "no job needs, such as a storage card. Also warns if it cannot read the product "
		 "data (VPD) that matches a Data Direct function to its card.",
	.reads = "How each of railhead's own reads ended. `--verbose` lists them.",
	.matters = "What was not read may hide a fault, or make railhead choose the wrong profile "
		   "of the policy.",
	.mend = "Look in the kernel log for what hangs. It is a driver, or the file system of the "
		"path that the finding names.",
};
