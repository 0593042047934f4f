// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether a NIC can reach GPU memory, by peermem or by DMA-BUF. */
#include "policy/settings/gpudirect.h"

#include "policy/findings/check.h"

static bool has_bound_gpu(const struct layout *layout)
{
	for_each_gpu(gpu, layout)
		if (unseen(gpu->function->driver) ||
		    text_equal(gpu->function->driver.value, "nvidia"))
			return true;
	return false;
}

static struct str why_no_dmabuf(const struct layout *layout)
{
	const struct host *host = &layout->node->host;

	if (rail_without_dmabuf(layout))
		return str_format("%s cannot register a DMA-BUF",
				  device_label(layout, rail_without_dmabuf(layout)).s);
	if (is_true(host->nvidia_open))
		return str_format("kernel %s is older than 5.12", host->kernel.value);
	return str_format("the NVIDIA driver is not the open kernel module");
}

static const char *usable_path(const struct layout *layout)
{
	if (peermem_is_loaded(layout->node))
		return "peermem";
	return is_true(dmabuf_is_usable(layout)) ? "dmabuf" : "none";
}

static bool note_if_path_unread(struct judge *judge)
{
	struct number dmabuf = dmabuf_is_usable(judge->layout);
	int wanted = judge->policy->gpudirect;

	if (wanted != GPUDIRECT_PEERMEM && !known(dmabuf) &&
	    is_true(judge->node->host.nvidia_open) && known(judge->node->host.kernel))
		return note_if_unread(judge, NULL, dmabuf.is, "whether the rails take DMA-BUF");
	if (wanted == GPUDIRECT_DMABUF || (wanted == GPUDIRECT_ANY && unreadable(dmabuf)))
		return note_if_unread(judge, NULL, dmabuf.is, "the kernel and the GPU driver");
	if (unreadable(judge->node->modules.nv_peer_mem))
		return note_if_unread(judge, NULL, judge->node->modules.nv_peer_mem.is,
				      "the loaded modules");
	return note_if_unread(judge, NULL, judge->node->modules.nvidia_peermem.is,
			      "the loaded modules");
}

static void note_no_path(struct judge *judge)
{
	const struct host *host = &judge->node->host;
	int wanted = judge->policy->gpudirect;
	struct finding *finding;

	if (wanted == GPUDIRECT_DMABUF)
		finding = note(judge, STATUS_FAIL, NULL, "the policy wants DMA-BUF, and %s",
			       why_no_dmabuf(judge->layout).s);
	else if (wanted == GPUDIRECT_PEERMEM)
		finding = note(judge, STATUS_FAIL, NULL,
			       "the policy wants nvidia_peermem, which is not loaded");
	else
		finding = note(judge, STATUS_FAIL, NULL,
			       "nvidia_peermem is not loaded, and DMA-BUF cannot stand in: %s",
			       known(dmabuf_is_usable(judge->layout))
				       ? why_no_dmabuf(judge->layout).s
				       : "nothing shows the open driver on a kernel from 5.12 on");
	contrast(finding, str_format("%s", usable_path(judge->layout)),
		 str_format("%s", wanted == GPUDIRECT_ANY ? "peermem or dmabuf"
							  : gpudirect_names[wanted]));
	if (wanted != GPUDIRECT_DMABUF && known(host->peermem_failure))
		advise(finding, "It did not load: %s.", host->peermem_failure.value);
	else if (wanted != GPUDIRECT_DMABUF && judge->policy->drivers == DRIVERS_CONTAINER)
		advise(finding, "The driver's pod must load it: with NVIDIA's GPU Operator, set "
				"`driver.rdma.enabled`.");
	else if (wanted != GPUDIRECT_DMABUF)
		advise(finding, "Run `railhead apply`, which loads it or says why it cannot.");
	if (wanted != GPUDIRECT_PEERMEM && rail_without_dmabuf(judge->layout))
		advise(finding,
		       "DMA-BUF needs rdma-core 34 or later, with the card's provider, and an "
		       "RDMA driver that has it: that of Linux 5.12 or later, or a backport.");
	else if (wanted != GPUDIRECT_PEERMEM)
		advise(finding,
		       "DMA-BUF needs NVIDIA's open kernel module and Linux 5.12 or later.");
}

static bool rails_were_asked(const struct layout *layout)
{
	for_each_rail(rail, layout)
		if (known(rail->function->nic.takes_dmabuf))
			return true;
	return false;
}

static void note_platform_without(struct judge *judge)
{
	int wanted = judge->policy->gpudirect;
	struct finding *finding;

	if (wanted == GPUDIRECT_ANY) {
		note_skip(judge, WHY_NOT_APPLICABLE, NULL,
			  "this machine has no GPUDirect RDMA; its GPU shares the host's memory");
		return;
	}
	finding = note(judge, STATUS_WARN, NULL,
		       "the policy wants %s, and this machine has no GPUDirect RDMA",
		       gpudirect_names[wanted]);
	contrast(finding, str_format("none"), str_format("%s", gpudirect_names[wanted]));
	advise(finding, "Take `gpudirect` out of this node's policy.");
}

static void judge_gdr_path(struct judge *judge)
{
	const struct node *node = judge->node;
	struct number dmabuf = dmabuf_is_usable(judge->layout);
	int wanted = judge->policy->gpudirect;

	if (judge->layout->platform->traits & PLATFORM_NO_GPUDIRECT)
		note_platform_without(judge);
	else if (!gpudirect_applies(judge->layout))
		note_skip(judge, WHY_NOT_APPLICABLE, NULL,
			  "it applies to NVIDIA GPUs with NVIDIA NICs");
	else if (!has_bound_gpu(judge->layout))
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL, "no GPU is bound to the NVIDIA driver");
	else if (wanted != GPUDIRECT_DMABUF && peermem_is_loaded(node))
		note(judge, STATUS_PASS, NULL, "the peer memory module is loaded%s",
		     is_false(node->host.peer_registered)
			     ? "; the RDMA core shows no registration, which NCCL before 2.23.4 "
			       "looks for"
			     : "");
	else if (wanted != GPUDIRECT_PEERMEM && is_true(dmabuf))
		note(judge, STATUS_PASS, NULL, "the open driver and the %s allow DMA-BUF",
		     rails_were_asked(judge->layout) ? "rails" : "kernel's version");
	else if (!note_if_path_unread(judge))
		note_no_path(judge);
}

const struct check check_gdr_path = {
	.id = CHECK_gdr_path,
	.judge_node = judge_gdr_path,
	.can_fail = true,
	.follows_apply = true,
	.step = IN_STEP(STEP_GPUDIRECT),
	.stops_traffic = true,
	.finds = "Fails if the cards cannot reach the memory of NVIDIA GPUs directly (GPUDirect "
		 "RDMA). That takes either the module nvidia_peermem or DMA-BUF. If the policy's "
		 "`gpudirect` names one of them, that one must work.",
	.reads = "The loaded modules, and whether the GPU driver is NVIDIA's open one. If it is, "
		 "railhead asks each rail whether it supports DMA-BUF, with a bad descriptor as "
		 "NCCL does. Where it cannot ask, as in a capture, it goes by the kernel's "
		 "version, except on RHEL 8.",
	.matters = "Without GPUDirect RDMA, jobs run at a fraction of the speed and log no "
		   "error.",
	.mend = "Run `railhead apply`, which loads nvidia_peermem or says why it cannot. Or "
		"install NVIDIA's open kernel module.",
};
