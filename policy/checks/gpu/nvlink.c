// SPDX-License-Identifier: GPL-2.0-or-later
/* gpu.nvlink: whether each GPU has all its NVLinks, and whether they hold. */
#include "policy/checks/gpu/nvml_notes.h"
#include "policy/findings/counters.h"
#include "probes/facts/models.h"

struct expectation {
	int links; /* 0 for none */
	enum status if_fewer;
	const char *source;
};

struct siblings {
	int usual; /* links, among those that have any */
	size_t with_usual, count;
};

static struct siblings siblings_of(const struct layout *layout, const struct function *function)
{
	struct siblings siblings = { 0 };
	int64_t links[MAX_GPUS];
	size_t linked = 0;

	for_each_answering_gpu(gpu, layout) {
		if (gpu->function->device.value != function->device.value)
			continue;
		siblings.count++;
		if (gpu->function->nvlinks_up.value > 0)
			links[linked++] = gpu->function->nvlinks_up.value;
	}
	siblings.usual = (int)most_common(links, linked, &siblings.with_usual);
	return siblings;
}

static bool has_nvswitch(const struct layout *layout)
{
	return platform_has_nvswitch(layout->platform, layout->node, layout->guest);
}

static bool is_on_a_board(const struct layout *layout, const struct function *gpu)
{
	/* A workstation with one such GPU has nothing to link it to. */
	if (layout->grace)
		return layout_is_nvlink_tray(layout);
	return has_nvswitch(layout) || (gpu_is_module(gpu) && layout->gpu_count > 1);
}

static struct expectation expectation_of(const struct layout *layout, const struct function *gpu)
{
	struct siblings siblings = siblings_of(layout, gpu);
	struct expectation wanted = { .links = siblings.usual,
				      .if_fewer = STATUS_FAIL,
				      .source = "most of the others have" };

	if (layout->policy->gpu_nvlinks != UNSET) {
		wanted.links = layout->policy->gpu_nvlinks;
		wanted.source = "the policy wants";
	} else if (!is_on_a_board(layout, gpu)) {
		wanted.if_fewer = STATUS_WARN;
		/* Bridges join cards in pairs, and a site need not fit one on each. */
		if (!gpu->nvlinks_up.value &&
		    (siblings.count % 2 || 2 * siblings.with_usual <= siblings.count))
			wanted.links = 0;
	} else if (gpu_module_nvlinks(gpu)) {
		wanted.links = gpu_module_nvlinks(gpu);
		wanted.source = "this model has";
	} else if (!wanted.links && has_nvswitch(layout)) {
		wanted.links = 1;
		wanted.source = "a GPU on an NVSwitch board has at least";
	}
	return wanted;
}

/* The driver also lists links that lead nowhere by design, so the numbers may not tell. */
static struct str missing_links_text(const struct function *gpu, int wanted)
{
	struct str numbers = { "" };
	int count = 0;

	for_each_entry(link, gpu->nvlinks_down.value, gpu->nvlinks_down.count) {
		if (*link >= wanted)
			continue;
		str_join(&numbers, ", ", "%d", *link);
		count++;
	}
	if (!gpu->nvlinks_up.value || count != wanted - gpu->nvlinks_up.value)
		return (struct str){ "" };
	return str_format("; link%s %s %s down", plural(count), numbers.s,
			  count == 1 ? "is" : "are");
}

static void note_too_few(struct judge *judge, const struct function *gpu, struct expectation wanted)
{
	const struct layout *layout = judge->layout;
	int up = (int)gpu->nvlinks_up.value;
	struct finding *finding = note_gpu(
		judge, wanted.if_fewer, gpu, "has %d NVLink%s up, and %s %d%s", up, plural(up),
		wanted.source, wanted.links, missing_links_text(gpu, wanted.links).s);

	contrast(finding, str_format("%d", up), str_format("%d", wanted.links));
	/* A wrong count in a policy, or a rack's switch, takes links from many nodes at once. */
	finding->is_local = layout->policy->gpu_nvlinks == UNSET && !layout_is_nvlink_tray(layout);
	allow_for_training(judge, finding);
	if (!is_on_a_board(layout, gpu)) {
		advise(finding, "Reseat the NVLink bridges. If the cards have none by design, say "
				"`gpus = { nvlinks = 0; };` in the policy.");
		return;
	}
	if (layout_is_nvlink_tray(layout))
		advise(finding, "If other trays have lost the same links, look at the rack's "
				"NVLink switches first.");
	advise(finding, "The node needs a reboot. If the links stay down, the GPU or its board "
			"needs a replacement.");
}

static void judge_gpu(struct judge *judge, const struct function *gpu)
{
	const struct counter *recoveries = &gpu->nvlink_recoveries;
	struct expectation wanted = expectation_of(judge->layout, gpu);
	int up = (int)gpu->nvlinks_up.value;

	if (note_if_gpu_has_failed(judge, gpu) ||
	    note_if_nvml_failed(judge, gpu, gpu->nvlinks_up.is, "the state of its NVLinks"))
		return;
	/* With every link down the driver may deny that there are any. Its siblings then tell. */
	if (absent(gpu->nvlinks_up) && wanted.links && judge->policy->gpu_nvlinks == UNSET &&
	    !siblings_of(judge->layout, gpu).usual)
		note_skip(judge, WHY_NOT_APPLICABLE, gpu, "is not judged: NVML shows no NVLink");
	else if (up < wanted.links)
		note_too_few(judge, gpu, wanted);
	else if (recoveries->rise > 0)
		advise(note_gpu(judge, STATUS_WARN, gpu, "had NVLinks drop out %lld time%s in %s",
				(long long)recoveries->rise, plural(recoveries->rise),
				span_text(recoveries->seconds).s),
		       "`nvidia-smi nvlink -e` shows which. If it goes on after a reboot, the GPU "
		       "or its board needs a replacement.");
	else if (up)
		note_gpu(judge, STATUS_PASS, gpu, "has %d NVLink%s up", up, plural(up));
}

/* Without a switch each link ends at another GPU, and goes down with it. */
static bool a_peer_is_gone(const struct layout *layout)
{
	if (has_nvswitch(layout) || layout_is_nvlink_tray(layout))
		return false;
	for_each_gpu(gpu, layout) {
		const struct function *function = gpu->function;

		if (!function_answers(function) || !text_equal(function->driver.value, "nvidia") ||
		    is_true(function->gpu_code))
			return true;
	}
	return layout_missing_gpus(layout);
}

static void judge_gpu_nvlink(struct judge *judge)
{
	size_t before = judge->findings->count;

	if (note_if_nvml_is_silent(judge) || note_if_nvlink_is_unused(judge))
		return;
	if (check_has_failed(judge, CHECK_host_fabric_manager, NULL))
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL,
			  "NVLinks need Fabric Manager, which is not running");
	else if (a_peer_is_gone(judge->layout))
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL,
			  "a GPU is missing or out of reach, so the others' links to it are down");
	else
		for_each_answering_gpu(gpu, judge->layout)
			judge_gpu(judge, gpu->function);
	for_each_gpu(gpu, judge->layout)
		note_if_unanswered(judge, gpu->function);
	if (judge->findings->count == before)
		note_skip(judge, WHY_NOT_APPLICABLE, NULL, "these GPUs have no NVLink in use");
}

const struct check check_gpu_nvlink = {
	.id = CHECK_gpu_nvlink,
	.judge_node = judge_gpu_nvlink,
	.can_fail = true,
	.settles = true,
	.follows_apply = true,
	.is_hardware = true,
	.step = IN_STEP(STEP_GPUDIRECT),
	.finds = "Fails if a GPU on a baseboard has fewer NVLinks up than its model has, or than "
		 "most of the other GPUs. Fails if any GPU has fewer than `gpus.nvlinks`. Warns "
		 "if cards that are joined by NVLink bridges differ, and if a link has dropped "
		 "out in the last ten minutes. It is skipped if a GPU is split up with MIG, if "
		 "NVLink is turned off, and in a virtual machine that has only part of a board.",
	.reads = "Each link's state and its count of recoveries, from NVIDIA's management library "
		 "(NVML). A link that sleeps to save power counts as up.",
	.matters = "NCCL fails, or uses PCIe at a fraction of the speed. The whole job then waits "
		   "for that GPU.",
	.mend = "Reboot the node. If the links stay down, replace the GPU or its board.",
};
