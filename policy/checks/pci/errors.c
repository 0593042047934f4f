// SPDX-License-Identifier: GPL-2.0-or-later
/* Error counters of PCIe links. */
#include <inttypes.h>

#include "policy/findings/counters.h"
#include "policy/findings/paths.h"

static int64_t fatal_errors(const struct function *function)
{
	return function->aer_fatal.value - function->aer_fatal_cleared.value;
}

static enum status aer_status(const struct policy *policy, const struct function *function)
{
	if (fatal_errors(function) > 0)
		return STATUS_FAIL;
	if (counter_is_rising(&function->aer_correctable, policy->errors.pcie_correctable))
		return STATUS_WARN;
	return STATUS_PASS;
}

/* Of a function whose aer_status() is no pass. */
static void note_aer(struct judge *judge, const struct function *function)
{
	const struct counter *correctable = &function->aer_correctable;
	int64_t fatal = fatal_errors(function);
	struct finding *finding;

	if (fatal > 0) {
		finding = note(judge, STATUS_FAIL, function,
			       "has had %" PRId64 " fatal PCIe error%s since %s", fatal,
			       plural(fatal),
			       function->aer_fatal_cleared.value ? "it was cleared" : "boot");
		finding->fatal = true;
		contrast(finding, str_format("%" PRId64, fatal), str_format("0"));
		advise(finding,
		       "Read the AER lines in the kernel log, and reseat or replace the card or "
		       "its riser. Then run `railhead clear %s`.",
		       address_text(function->address).s);
	} else {
		finding = note(judge, STATUS_WARN, function,
			       "has had %" PRId64 " correctable PCIe errors in %s",
			       correctable->rise, span_text(correctable->seconds).s);
		contrast(finding, str_format("+%" PRId64, correctable->rise),
			 str_format("under +%d", judge->policy->errors.pcie_correctable));
		advise(finding,
		       "The link is marginal. Reseat the card and its riser at the next chance.");
	}
}

struct aer_census {
	size_t read, faults;
	bool visited[MAX_FUNCTIONS];
};

/* Either end of a link may count its errors; the upper is named only if it has worse ones. */
static void judge_path_errors(struct judge *judge, const struct function *device, void *context)
{
	struct aer_census *census = context;
	enum status lower_end = STATUS_PASS;

	for (; device && !census->visited[device - judge->node->functions];
	     device = function_parent(device)) {
		enum status status = aer_status(judge->policy, device);

		/* Within a switch there is no link. */
		if (function_port_type(device) == PORT_UPSTREAM)
			lower_end = STATUS_PASS;
		census->visited[device - judge->node->functions] = true;
		census->read += known(device->aer_fatal);
		if (unreadable(device->aer_fatal)) {
			census->faults += note_if_unread(judge, device, device->aer_fatal.is,
							 "its AER counters");
		} else if (status > lower_end) {
			note_aer(judge, device);
			census->faults++;
		}
		lower_end = status;
	}
}

/* The loss has its own finding, which a reboot may end. The error that caused it must be held. */
static void judge_lost_path(struct judge *judge, const struct function *end,
			    struct aer_census *census)
{
	for (; end && !census->visited[end - judge->node->functions]; end = function_parent(end)) {
		if (fatal_errors(end) > 0) {
			census->visited[end - judge->node->functions] = true;
			note_aer(judge, end);
			census->faults++;
			return;
		}
	}
}

static void judge_lost_paths(struct judge *judge, struct aer_census *census)
{
	const struct layout *layout = judge->layout;

	for_each_gpu(gpu, layout)
		if (is_false(gpu->function->responds))
			judge_lost_path(judge, gpu->function, census);
	for_each_nic(port, layout)
		if (port_is_judged(port) && is_false(port->function->responds))
			judge_lost_path(judge, port->function, census);
	if (!layout_missing_gpus(layout) && !rails_fall_short(layout))
		return;
	for_each_function(bridge, judge->node)
		if (is_vacant(bridge))
			judge_lost_path(judge, bridge, census);
}

static void judge_pcie_errors(struct judge *judge)
{
	struct aer_census census = { 0 };

	paths_visit_devices(judge, judge_path_errors, &census);
	judge_lost_paths(judge, &census);
	if (census.faults)
		return;
	if (census.read)
		note(judge, STATUS_PASS, NULL,
		     "no fatal errors on the %zu PCIe functions that count them", census.read);
	else
		note_skip(judge, WHY_NOT_IN_SOURCE, NULL, "this source shows no AER counters");
}

const struct check check_pcie_errors = {
	.id = CHECK_pcie_errors,
	.judge_node = judge_pcie_errors,
	.can_fail = true,
	.is_local = true,
	.is_hardware = true,
	.finds = "Fails after a fatal PCIe error in this boot, until you run `railhead clear`. "
		 "Warns while correctable errors rise by more than `errors.pcie_correctable` "
		 "allows.",
	.reads = "The kernel's PCIe error (AER) counters `aer_dev_fatal` and "
		 "`aer_dev_correctable`, for every device between the CPU and a GPU or rail. "
		 "While a device is missing, also those of empty ports.",
	.matters = "A weak link has to resend packets long before it fails.",
	.mend = "Reseat or replace the card or its riser.",
};
