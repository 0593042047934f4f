/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The two ways for a NIC to reach GPU memory: the peermem module, and DMA-BUF. */
#pragma once

#include "policy/roles/layout.h"

#define DMABUF_FIRST_KERNEL "5.12"
/* A peermem that does not import it is the stub. */
#define PEER_MEMORY_SYMBOL "ib_register_peer_memory_client"

/* Whether a container is to load the GPU driver, and no GPU has it yet. */
bool gpu_driver_is_awaited(const struct layout *layout);
/* Whether the node has NVIDIA GPUs and rails that would use either. */
bool gpudirect_applies(const struct layout *layout);
bool peermem_is_loaded(const struct node *node);
/* The first rail that was asked and cannot register a DMA-BUF, or NULL. */
const struct function *rail_without_dmabuf(const struct layout *layout);
/*
 * Whether the GPU driver and the rails allow DMA-BUF; CUDA's part cannot be seen from here.
 * Where no rail could be asked, the kernel's version stands in for their answer.
 */
struct number dmabuf_is_usable(const struct layout *layout);
/* Whether jobs would take DMA-BUF on this rail. NCCL prefers it to peermem. */
bool rail_prefers_dmabuf(const struct layout *layout, const struct fabric_port *rail);
bool gpudirect_needs_peermem(const struct layout *layout);
