// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether the DMA function beside each GPU is there, driven, and allowed to map the GPU. */
#include "policy/roles/data_direct.h"

#include "policy/findings/acs_argument.h"
#include "policy/settings/acs.h"

static bool has_driven_rail(const struct layout *layout, const struct gpu *gpu)
{
	for_each_pair(pair, layout)
		if (pair->gpu == gpu && port_is_driven(layout, pair->rail))
			return true;
	return false;
}

static void note_vanished(struct judge *judge, const struct function *gpu)
{
	struct finding *finding;

	if (judge->node->host.unidentified.value) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, gpu,
			  "is not judged: its Data Direct function may be one that was not "
			  "identified");
		return;
	}
	finding = note(judge, STATUS_FAIL, gpu,
		       "lacks the Data Direct function that the other GPUs have");
	contrast(finding, str_format("none"), str_format("a Data Direct function"));
	advise(finding, "Power-cycle the node. If the function does not come back, compare the "
			"firmware and settings of the GPU's rail with those of the other rails.");
}

static void note_unbound(struct judge *judge, const struct function *dma,
			 const struct function *gpu)
{
	struct finding *finding = note(judge, STATUS_FAIL, dma,
				       "has no driver bound, so NCCL reaches %s through the CPU",
				       device_label(judge->layout, gpu).s);

	contrast(finding, str_format("no driver"), str_format("mlx5_ib"));
	advise(finding, "Data Direct needs the mlx5_ib of Linux 6.12 or later, or a current "
			"DOCA-OFED. With such a driver, the kernel log says why its probe failed; "
			"then reboot the node.");
}

/* The kernel forms the groups from ACS, so a wrong bridge is the cause. */
static bool acs_is_told(const struct judge *judge, const struct function *gpu)
{
	for_each_finding(finding, judge->findings)
		if (finding->check->id == CHECK_pcie_acs && finding->status == STATUS_FAIL &&
		    finding->subject && function_top(finding->subject) == function_top(gpu))
			return true;
	return false;
}

static void note_parted(struct judge *judge, const struct function *dma, const struct function *gpu)
{
	struct finding *finding =
		note(judge, STATUS_FAIL, dma,
		     "is in IOMMU group %d and %s in group %d, so NVIDIA's driver refuses to map "
		     "the GPU",
		     (int)dma->iommu_group.value, device_name(judge->layout, gpu).s,
		     (int)gpu->iommu_group.value);

	contrast(finding, str_format("group %d", (int)dma->iommu_group.value),
		 str_format("group %d", (int)gpu->iommu_group.value));
	advise(finding,
	       "The groups are formed from ACS at boot, and bits that are written later do "
	       "not regroup them.");
	if (acs_duty_of(judge->layout, function_top(gpu)) == ACS_GROUPING_ROOT)
		advise_acs_argument(judge->layout, true, finding);
	else
		advise(finding, "Boot with the kernel argument that `rdma_topo write-grub-acs` "
				"writes, or that railhead gives when it runs as root on the host.");
}

static void judge_groups(struct judge *judge, const struct function *dma,
			 const struct function *gpu)
{
	struct number override = judge->node->host.nvidia_ignores_groups;

	if (is_true(override)) {
		note(judge, STATUS_PASS, dma,
		     "has its driver, and NVIDIA's driver is told to ignore IOMMU groups");
		return;
	}
	if (absent(dma->iommu)) {
		note(judge, STATUS_PASS, dma, "has its driver, and no IOMMU");
		return;
	}
	if (note_if_unread(judge, dma, dma->iommu_group.is, "its IOMMU group") ||
	    note_if_unread(judge, gpu, gpu->iommu_group.is, "its IOMMU group"))
		return;
	if (dma->iommu_group.value == gpu->iommu_group.value)
		note(judge, STATUS_PASS, dma, "has its driver, and shares IOMMU group %d with %s",
		     (int)dma->iommu_group.value, device_label(judge->layout, gpu).s);
	else if (acs_is_told(judge, gpu))
		note_skip(judge, WHY_TOLD_ELSEWHERE, dma,
			  "is not in its GPU's IOMMU group; see pcie.acs");
	else if (unreadable(override))
		note_if_unread(judge, NULL, override.is, "the GPU driver's parameters");
	else
		note_parted(judge, dma, gpu);
}

static void judge_gpu(struct judge *judge, const struct function *gpu)
{
	const struct function *dma = data_direct_beside(judge->node, gpu);

	if (!dma) {
		if (data_direct_has_vanished(judge->node, gpu))
			note_vanished(judge, gpu);
	} else if (serves_guests(judge->node, dma)) {
		note_skip(judge, WHY_NOT_APPLICABLE, dma,
			  "is not judged: it or its GPU is passed to a virtual machine");
	} else if (is_false(dma->responds)) {
		note_if_dead(judge, dma);
	} else if (absent(dma->driver)) {
		note_unbound(judge, dma, gpu);
	} else if (!note_if_unread(judge, dma, dma->driver.is, "its driver")) {
		judge_groups(judge, dma, gpu);
	}
}

/* A dead GPU, and a rail that is missing or has no driver, have their own findings. */
static void judge_gdr_data_direct(struct judge *judge)
{
	for_each_gpu(gpu, judge->layout)
		if (!is_false(gpu->function->responds) && has_driven_rail(judge->layout, gpu))
			judge_gpu(judge, gpu->function);
}

const struct check check_gdr_data_direct = {
	.id = CHECK_gdr_data_direct,
	.judge_node = judge_gdr_data_direct,
	.can_fail = true,
	.follows_apply = true,
	.step = IN_STEP(STEP_GPUDIRECT),
	.stops_traffic = true,
	.finds = "Fails if the Data Direct function beside a GPU is missing, is off the bus, has "
		 "no driver, or is not in the GPU's IOMMU group. On nodes such as the GB300, that "
		 "extra PCI function gives a card its direct path to the GPU.",
	.reads = "The `driver` and `iommu_group` links of the function and the GPU. Also whether "
		 "NVIDIA's driver runs with NVreg_GrdmaPciTopoCheckOverride=1, which lets the "
		 "groups differ.",
	.matters = "If the function has no driver, NCCL takes the slower path through the CPU, "
		   "and does not say so. If it is in another group, jobs cannot register the "
		   "GPU's memory.",
	.mend = "Boot with the kernel argument that the finding gives. Use the mlx5_ib of Linux "
		"6.12 or later, or that of DOCA-OFED.",
};
