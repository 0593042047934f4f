/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a kind of machine implies. Told by IDs and DMI, never by how many devices answered. */
#pragma once

#include "probes/facts/node.h"

enum platform_trait {
	PLATFORM_GRACE = 1 << 0, /* GPUs reach NICs through the CPU; ACS and the IOMMU stay on */
	PLATFORM_MANAGEMENT_NICS = 1 << 1, /* its NVSwitches are reached through ConnectX chips */
	PLATFORM_UNKNOWN = 1 << 2,
	PLATFORM_BUILT_IN_RAILS = 1 << 3, /* it is not sold without them */
	PLATFORM_NO_GPUDIRECT =
		1 << 4, /* the GPU uses the host's memory, and no NIC maps its own */
	/* Its card shows as two halves, each with both ports, and may be off with no cable. */
	PLATFORM_SPLIT_CARD = 1 << 5,
};

struct platform {
	const char *name;
	const char *gpu_model; /* patterns; NULL fits all */
	const char *product;
	int board; /* GPUs on a baseboard, the fewest of several kinds; 0 for cards */
	unsigned int traits;
};

const struct platform *platform_of(const struct node *node);
bool platform_has_gpu(const struct platform *platform, const struct function *gpu);
const struct platform *platform_without_gpus(void);
/* Whether it has GPUs and no bridge above any: a guest, or a capture that left them out. */
bool tree_is_flat(const struct node *node);
/* Whether the PCIe tree is a hypervisor's invention. */
bool platform_is_guest(const struct node *node);
/* How many GPUs the baseboard has, given how many were found; 0 where nothing implies a number. */
int platform_gpu_count(const struct platform *platform, const struct node *node, int found);
bool platform_has_nvswitch(const struct platform *platform, const struct node *node, bool guest);
