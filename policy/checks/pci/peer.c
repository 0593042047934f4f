// SPDX-License-Identifier: GPL-2.0-or-later
/* The peer-to-peer path between a GPU and its rail: distance, ACS and the IOMMU. */
#include "policy/findings/acs_argument.h"
#include "policy/findings/paths.h"
#include "policy/settings/acs.h"
#include "policy/settings/settings.h"
#include "probes/facts/models.h"

#define NO_BRIDGES "this source does not show the bridges above the GPUs"

static enum distance allowed_distance(const struct layout *layout)
{
	if (layout->policy->affinity != UNSET)
		return layout->policy->affinity;
	if (!layout->grace)
		return DISTANCE_PXB;
	/* Some firmware gives each GPU its own NUMA node, and then every pair looks like SYS. */
	for_each_pair(pair, layout)
		if (pair->gpu && pair->distance < DISTANCE_SYS)
			return DISTANCE_NODE;
	return DISTANCE_SYS;
}

/* The farthest of its rails; for a GPU without one, the nearest of all. */
static struct pair telling_pair(const struct layout *layout, const struct gpu *gpu)
{
	struct pair telling = { .gpu = gpu };

	for_each_pair(pair, layout) {
		enum distance distance = distance_between(gpu->function, pair->rail->dma);
		bool tells_more =
			gpu->rails ? distance > telling.distance : distance < telling.distance;

		if (gpu->rails && pair->gpu != gpu)
			continue;
		if (!telling.rail || tells_more) {
			telling.rail = pair->rail;
			telling.distance = distance;
		}
	}
	return telling;
}

static void judge_gpu_affinity(struct judge *judge, const struct gpu *gpu, enum distance allowed)
{
	const struct layout *layout = judge->layout;
	struct pair pair = telling_pair(layout, gpu);
	bool demanded = judge->policy->affinity != UNSET;
	struct finding *finding;

	if (!pair.rail || !function_answers(gpu->function) || (!gpu->rails && !demanded))
		return;
	/* Where nic.count fails, the distance to the rails that are left is no second fault. */
	if (pair.distance > allowed && (!gpu->rails || layout->shared_by_design) &&
	    rails_fall_short(layout))
		return;
	if (pair.distance <= allowed) {
		note(judge, STATUS_PASS, gpu->function, "is %s to %s",
		     distance_names[pair.distance], device_name(layout, pair.rail->function).s);
		return;
	}
	finding = note(judge,
		       demanded || layout->switched || layout->grace ? STATUS_FAIL : STATUS_WARN,
		       gpu->function, "is %s to %s, farther than %s", distance_names[pair.distance],
		       device_name(layout, pair.rail->function).s, distance_names[allowed]);
	contrast(finding, str_format("%s", distance_names[pair.distance]),
		 str_format("%s", distance_names[allowed]));
	if (!layout->switched && !layout->grace)
		advise(finding, "No GPU here shares a PCIe switch with a NIC, so NCCL copies "
				"through host memory unless NCCL_NET_GDR_LEVEL allows more.");
	else
		advise(finding, "Move the card to a slot under the GPU's own switch; `railhead "
				"topo` shows the slots.");
	advise(finding,
	       "If the node is built this way, allow it with `rails.affinity` in the policy.");
}

static void judge_pcie_affinity(struct judge *judge)
{
	enum distance allowed = allowed_distance(judge->layout);

	if (judge->layout->guest) {
		advise(note(judge, STATUS_SKIP, NULL,
			    "in a guest, only the host sees the real PCIe tree"),
		       "Check on the host, and give jobs the provider's NCCL_TOPO_FILE; with that "
		       "file in `rails.topology_file`, railhead matches GPUs and rails by it too.");
		return;
	}
	if (judge->layout->bridges_unseen) {
		note_skip(judge, WHY_NOT_IN_SOURCE, NULL, NO_BRIDGES);
		return;
	}
	for_each_gpu(gpu, judge->layout)
		judge_gpu_affinity(judge, gpu, allowed);
}

const struct check check_pcie_affinity = {
	.id = CHECK_pcie_affinity,
	.judge_node = judge_pcie_affinity,
	.can_fail = true,
	.rests_on_pairs = true,
	.step = IN_STEP(STEP_PLACEMENT),
	.stops_traffic = true,
	.finds = "Fails if a GPU is farther from its rail than `rails.affinity` allows. By "
		 "default the two must meet in PCIe switches, below the CPU (PXB); on Grace they "
		 "must be on one socket. It only warns if no GPU of the node shares a switch with "
		 "its rail.",
	.reads = "The PCIe tree and the NUMA nodes.",
	.matters = "When the path leads through the CPU, NCCL copies the data through host "
		   "memory, and does not say so.",
	.mend = "Move the card to a slot under its GPU's switch, or allow the distance with "
		"`rails.affinity`.",
};

static bool lacks_only_ats(const struct layout *layout, const struct function *bridge)
{
	for_each_pair(pair, layout)
		if (pair->gpu && pair_admits_ats(pair) && is_false(pair->rail->dma->ats) &&
		    (is_below(pair->rail->dma, bridge) || is_below(pair->gpu->function, bridge)))
			return true;
	return false;
}

static void advise_on_acs(const struct layout *layout, const struct function *bridge,
			  struct finding *finding)
{
	if (acs_duty_of(layout, bridge) != ACS_NO_REDIRECT) {
		advise(finding, "Do not clear ACS %s.",
		       layout->grace ? "on this platform" : "where the rails use ATS");
		advise_acs_argument(layout, true, finding);
		return;
	}
	if (lacks_only_ats(layout, bridge))
		advise(finding, "The rail's port is set up for ATS, which the rail does not use. "
				"To keep the isolation, set ATS_ENABLED with mstconfig and turn "
				"the IOMMU on. Otherwise:");
	advise(finding, "Turn ACS off in the BIOS.");
	advise_acs_argument(layout, false, finding);
	advise(finding, "With \"acs\" in the policy's `fix`, `railhead apply` clears it until the "
			"next reset.");
}

static void judge_bridge_acs(struct judge *judge, const struct function *bridge)
{
	struct comparison acs = setting_compare(&setting_acs, judge->layout, bridge);
	struct str found = setting_acs.text(&acs.found), wanted = setting_acs.text(&acs.wanted);
	struct finding *finding;

	if (!acs.asked || absent(acs) || !function_answers(bridge) ||
	    note_if_unread(judge, bridge, acs.is, "its ACS setting"))
		return;
	if (serves_guests(judge->node, bridge)) {
		note(judge, STATUS_SKIP, bridge,
		     "is not judged: a device near it is passed to a virtual machine, which needs "
		     "ACS on");
		return;
	}
	if (!acs.differs) {
		note(judge, STATUS_PASS, bridge, "has ACS control %s", found.s);
		return;
	}
	if (judge->layout->grace)
		finding = note(judge, STATUS_FAIL, bridge,
			       "has ACS control %s, and this platform needs %s", found.s, wanted.s);
	else
		finding = note(judge, STATUS_FAIL, bridge,
			       "redirects GPU-to-NIC traffic through the CPU (ACS control %s)",
			       found.s);
	contrast(finding, found, wanted);
	advise_on_acs(judge->layout, bridge, finding);
}

static void judge_pcie_acs(struct judge *judge)
{
	size_t before = judge->findings->count;

	if (judge->layout->guest) {
		note(judge, STATUS_SKIP, NULL, "in a guest, only the host sees ACS");
		return;
	}
	if (judge->layout->bridges_unseen) {
		note_skip(judge, WHY_NOT_IN_SOURCE, NULL, NO_BRIDGES);
		return;
	}
	for_each_function(bridge, judge->node)
		judge_bridge_acs(judge, bridge);
	if (judge->findings->count == before)
		note(judge, STATUS_SKIP, NULL,
		     "no bridge with ACS lies on a direct path from a GPU to its rail");
}

const struct check check_pcie_acs = {
	.id = CHECK_pcie_acs,
	.judge_node = judge_pcie_acs,
	.can_fail = true,
	.follows_apply = true,
	.step = IN_STEP(STEP_GPUDIRECT),
	.stops_traffic = true,
	.finds = "Fails if ACS is set wrongly between a GPU and its rail. ACS (Access Control "
		 "Services) can make a PCIe switch redirect traffic through the CPU. On x86 it "
		 "must not redirect. Grace and Vera need the settings that NVIDIA gives. If a "
		 "rail uses ATS (Address Translation Services), its own switch port only has to "
		 "let translated requests through.",
	.reads = "The ACS control register of each bridge on those paths. Only root can read it.",
	.matters = "Traffic that is redirected through the CPU is slow, and can hang.",
	.mend = "Boot with the kernel argument that the finding gives. Or add \"acs\" to `fix` in "
		"the policy: `railhead apply` then turns redirection off until the next reset, "
		"where that is safe.",
};

struct iommu_census {
	const struct function *first;
	size_t translated, seen;
	bool by_ats;
	struct fact failure;
};

/*
 * With ATS the NIC asks the IOMMU first, and sends the translated address. On a node that is set
 * up so, a device whose partner is gone is no reason to change the IOMMU's mode.
 */
static bool is_served_by_ats(const struct layout *layout, const struct function *device)
{
	bool node_uses_ats = false;

	for_each_pair(pair, layout) {
		if (!pair->gpu)
			continue;
		if (pair_relies_on_ats(layout, pair))
			node_uses_ats = true;
		else if (pair->rail->dma == device || pair->gpu->function == device)
			return false;
	}
	return node_uses_ats;
}

static void count_translated(struct judge *judge, const struct function *device, void *context)
{
	const struct fabric_port *port = layout_port(judge->layout, device);
	struct iommu_census *census = context;

	if ((port && port->role != ROLE_RAIL) || serves_guests(judge->node, device))
		return;
	census->seen += !unseen(device->iommu);
	if (unreadable(device->iommu))
		census->failure = device->iommu.is;
	if (!iommu_translates(device))
		return;
	if (is_served_by_ats(judge->layout, device))
		census->by_ats = true;
	else if (!census->translated++)
		census->first = device;
}

static void judge_pcie_iommu(struct judge *judge)
{
	const struct layout *layout = judge->layout;
	struct iommu_census census = { 0 };
	struct finding *finding;

	paths_visit_devices(judge, count_translated, &census);
	if (layout->guest || layout->grace || !layout->rail_count || !layout->gpu_count ||
	    layout->gpus[0].function->vendor.value != VENDOR_NVIDIA) {
		note(judge, STATUS_SKIP, NULL,
		     "the IOMMU's mode matters only for NVIDIA GPUs with rails, on x86 and outside "
		     "a virtual machine");
	} else if (census.translated) {
		struct str others = { "" };

		/* One kernel argument mends them all, so they share a finding. */
		if (census.translated > 1)
			others = str_format(", as %s %zu more",
					    census.translated == 2 ? "is" : "are",
					    census.translated - 1);
		finding = note(judge, STATUS_FAIL, census.first,
			       "is behind a translating IOMMU (%s)%s", census.first->iommu.value,
			       others.s);
		contrast(finding, str_format("%s", census.first->iommu.value),
			 str_format("identity"));
		advise(finding, "Boot with the kernel argument iommu=pt, or turn the IOMMU off in "
				"the BIOS.");
	} else if (census.failure.state || !census.seen) {
		note_if_unread(judge, NULL, census.failure, "the IOMMU's mode");
	} else if (census.by_ats) {
		note(judge, STATUS_PASS, NULL, "the IOMMU translates, and the rails use ATS");
	} else {
		note(judge, STATUS_PASS, NULL, "no IOMMU translates for a GPU or a rail");
	}
}

const struct check check_pcie_iommu = {
	.id = CHECK_pcie_iommu,
	.judge_node = judge_pcie_iommu,
	.can_fail = true,
	.step = IN_STEP(STEP_GPUDIRECT),
	.stops_traffic = true,
	.finds = "Fails if the IOMMU translates addresses for an NVIDIA GPU or its rail. That is "
		 "allowed on Grace, in a virtual machine, and where the rail uses ATS (Address "
		 "Translation Services) to reach its GPU.",
	.reads = "`iommu_group/type` of each GPU and rail.",
	.matters = "A card can reach GPU memory directly (GPUDirect RDMA) only if both see the "
		   "same addresses.",
	.mend = "Boot with the kernel argument iommu=pt, or turn the IOMMU off.",
};
