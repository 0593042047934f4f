// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether all GPUs are there, alive and bound to their driver. */
#include "policy/findings/check.h"
#include "policy/settings/gpudirect.h"
#include "probes/facts/makers.h"
#include "probes/facts/models.h"

/* A rail without a GPU shows where the GPU was. */
static void point_at_vacancies(const struct layout *layout, struct finding *finding)
{
	struct str rails = { "" };

	for_each_pair(pair, layout)
		if (!pair->gpu &&
		    card_of(layout->node, pair->rail->function) == pair->rail->function &&
		    strlen(rails.s) < sizeof(rails.s) / 2)
			str_join(&rails, ", ", "%s", device_name(layout, pair->rail->function).s);
	if (rails.s[0] && layout->gpu_count)
		advise(finding, "No GPU is beside %s.", rails.s);
}

static bool has_rdma_card(const struct layout *layout)
{
	for_each_nic(port, layout)
		if (port->stray || port->role == ROLE_RAIL)
			return true;
	return false;
}

static void note_too_few_gpus(struct judge *judge, int expected)
{
	const struct layout *layout = judge->layout;
	int found = (int)layout->gpu_count;
	struct finding *finding;

	if (layout->expected_gpus)
		finding = note(judge, STATUS_FAIL, NULL, "found %d GPU%s, and %s %d", found,
			       plural(found),
			       judge->policy->gpu_count == UNSET ? "this baseboard has"
								 : "the policy wants",
			       expected);
	else
		finding = note(judge, STATUS_FAIL, NULL, "found no GPU on the PCIe bus");
	contrast(finding, str_format("%d", found),
		 str_format("%s%d", layout->expected_gpus ? "" : "at least ", expected));
	/* A wrong count in a policy is missing on every node. */
	finding->is_local = found < layout_built_in_gpus(layout);
	point_at_vacancies(layout, finding);
	if (!layout->expected_gpus)
		advise(finding,
		       "If this node has none by design, say `gpus = { count = 0; };`%s in the "
		       "policy.",
		       has_rdma_card(layout) ? "" : " and `rails = { count = 0; };`");
	advise(finding, "If a GPU has vanished, power-cycle the node and read the BMC's log; then "
			"reseat or replace it.");
	if (!found && judge->node->host.origin.value > ORIGIN_ROOT &&
	    judge->node->host.origin.value != ORIGIN_SOS)
		advise(finding, "If this file is only a part of a machine, run `sudo lspci -D "
				"-vvv` there and give all of it.");
}

static void judge_gpu_count(struct judge *judge)
{
	const struct layout *layout = judge->layout;
	struct number unidentified = judge->node->host.unidentified;
	int expected = judge->policy->gpu_count == 0 ? 0 : MAX(layout->expected_gpus, 1);
	int found = (int)layout->gpu_count;

	if (unreadable(unidentified) && unidentified.is.error != ENOENT)
		note_if_unread(judge, NULL, unidentified.is, "the list of PCI devices");
	else if (found < expected && unidentified.value)
		note_unidentified(judge,
				  str_format("found %d of %d GPUs, and ", found, expected).s);
	else if (found < expected)
		note_too_few_gpus(judge, expected);
	else
		note(judge, STATUS_PASS, NULL, "found %d GPU%s%s", found, plural(found),
		     layout->platform->traits & PLATFORM_UNKNOWN
			     ? " of an unknown model, so the general rules apply"
			     : "");
}

const struct check check_gpu_count = {
	.id = CHECK_gpu_count,
	.judge_node = judge_gpu_count,
	.can_fail = true,
	.is_hardware = true,
	.settles = true,
	.step = IN_STEP(STEP_PLACEMENT),
	.finds = "Fails if the node has fewer GPUs than the policy asks for or than its baseboard "
		 "holds. Also fails if it has no GPU at all.",
	.reads = "The class and IDs of every PCI device. railhead recognises the baseboard by the "
		 "GPUs' IDs, by its NVSwitches and by the machine's DMI data.",
	.matters = "A GPU that is missing after a reboot logs nothing, so the node goes back into "
		   "service with one GPU too few.",
	.mend = "Power-cycle the node. If the GPU is still missing, reseat or replace it. For a "
		"node without GPUs, set `gpus.count` to 0.",
};

static void judge_binding(struct judge *judge, const struct function *gpu)
{
	const char *module = gpu_driver_of(gpu), *right = module ?: "its maker's driver";
	const char *driver = gpu->driver.value;
	struct finding *finding;

	if (absent(gpu->driver)) {
		finding = note(judge, STATUS_FAIL, gpu, "has no driver bound");
		if (judge->policy->drivers == DRIVERS_CONTAINER)
			advise(finding, "Read the log of the driver's pod on this node.");
		else if (module)
			advise(finding, "Run `modprobe %s`.", module);
		else
			advise(finding, "Install and load its maker's driver.");
		advise(finding,
		       "If it is loaded already, the kernel log says why it refused the GPU.");
		if (!is_gpu_by_id(gpu))
			advise(finding, "If jobs do not compute on this device, say `gpus = { "
					"count = 0; };` in the policy.");
	} else if (text_equal(driver, "nouveau")) {
		finding = note(judge, STATUS_FAIL, gpu, "is bound to nouveau");
		advise(finding, "Blacklist nouveau, rebuild the initramfs and reboot.");
	} else if (function_is_passed_through(gpu)) {
		finding = note(judge, STATUS_WARN, gpu,
			       "is bound to %s, so only a virtual machine can use it", driver);
		advise(finding, "Run railhead inside the guest too, or bind the GPU to %s.", right);
	} else if (known(gpu->driver) && module && !text_equal(driver, right)) {
		finding = note(judge, STATUS_WARN, gpu, "is bound to %s, not to %s", driver, right);
		advise(finding, "Unless jobs can use it through that driver, blacklist the driver "
				"and reboot.");
	} else {
		if (!note_if_unread(judge, gpu, gpu->driver.is, "its driver"))
			note(judge, STATUS_PASS, gpu, "is bound to %s", driver);
		return;
	}
	contrast(finding, str_format("%s", *driver ? driver : "no driver"),
		 str_format("%s", right));
}

static void note_awaited_driver(struct judge *judge)
{
	struct finding *finding =
		note(judge, STATUS_UNKNOWN, NULL,
		     "the node is waiting for a container to load the GPU driver");

	finding->awaits_driver = true;
	contrast(finding, str_format("no driver"), str_format("a driver from a container"));
	advise(finding, "That can take 20 minutes after kubelet starts. If it takes longer, see "
			"that the driver's pod tolerates this node's taints, and read its log.");
}

static void judge_gpu_alive(struct judge *judge)
{
	bool is_awaited = gpu_driver_is_awaited(judge->layout);

	for_each_gpu(gpu, judge->layout) {
		note_lost_read(judge, STATUS_UNKNOWN, gpu->function);
		if (note_if_dead(judge, gpu->function))
			continue;
		if (!is_awaited || !absent(gpu->function->driver))
			judge_binding(judge, gpu->function);
	}
	if (is_awaited)
		note_awaited_driver(judge);
}

const struct check check_gpu_alive = {
	.id = CHECK_gpu_alive,
	.judge_node = judge_gpu_alive,
	.can_fail = true,
	.follows_apply = true,
	.settles = true,
	.step = IN_STEP(STEP_PLACEMENT),
	.stops_traffic = true,
	.finds = "Fails if a GPU has fallen off the PCIe bus, has no driver, or is bound to "
		 "nouveau. Warns if it is bound to vfio, which hands it to a virtual machine. "
		 "With `drivers = \"container\"`, it gives `unknown` until the first GPU has its "
		 "driver.",
	.reads = "The GPU's PCI config space, which reads as all ones once the GPU is off the "
		 "bus, and its `driver` link in sysfs.",
	.matters = "A GPU that has fallen off the bus is still listed in sysfs and by lspci, so "
		   "counting GPUs does not find it.",
	.mend = "If the GPU is off the bus, power-cycle the node. Otherwise load its driver, or "
		"blacklist nouveau.",
};
