/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Facts of the whole node: what it is, what it has loaded, and what runs on it. */
#pragma once

enum origin {
	ORIGIN_LIVE,
	ORIGIN_ROOT,
	ORIGIN_LSPCI,
	ORIGIN_HWLOC,
	ORIGIN_NCCL,
	ORIGIN_SOS
};

extern const char *const origin_names[];
extern const char *const driver_type_names[];

/* clang-format off */
#define SOURCE_FACTS(X) \
	X(word, origin, .words = origin_names, .runs_on = true) \
	X(flag, guest)			/* where the source itself says so */ \
	/* a capture shows an emulated device, or the CPU's flag */ \
	X(flag, hypervisor, .runs_on = true)

/* A policy's profiles match on these. */
#define HOST_FACTS(X) \
	X(text, name, .is_label = true, .recorded = "name") \
	X(text, vendor)			/* DMI */ \
	X(text, product)

#define BOOT_FACTS(X) \
	X(text, boot_id, .runs_on = true) \
	X(number, uptime, .runs_on = true) /* seconds */ \
	X(flag, privileged, .runs_on = true) /* the probe ran as root */

#define KERNEL_FACTS(X) \
	X(text, kernel, .compared = "kernel", .recorded = "kernel") \
	X(flag, lockdown) \
	X(flag, rdma_exclusive)		/* each RDMA device is in one network namespace */ \
	X(number, all_arp_ignore)	/* conf/all: the higher of it and a netdev's counts */ \
	X(number, all_arp_announce) \
	X(number, all_rp_filter)

/* The flags say that the module is loaded. */
#define MODULE_FACTS(X) \
	X(flag, mlx5_core) \
	X(flag, mlx5_ib) \
	X(flag, ib_uverbs) \
	X(flag, ib_umad) \
	X(flag, rdma_cm) \
	X(flag, rdma_ucm) \
	X(flag, nvidia) \
	X(flag, nvidia_peermem) \
	X(flag, nv_peer_mem)

#define GPU_DRIVER_FACTS(X) \
	X(text, nvidia_version, .compared = "gpu_driver", .recorded = "NVIDIA driver") \
	X(flag, nvidia_open, .compared = "gpu_driver_type", .words = driver_type_names) \
	X(flag, peer_registered)	/* a GPU memory client shows in the RDMA core */

#define GPU_PARAMETER_FACTS(X) \
	X(flag, nvidia_ignores_groups)	/* it maps a GPU for a peer in any IOMMU group */

#define SERVICES_FACTS(X) \
	X(number, slurmd_memlock)	/* KiB, or -1 for unlimited; absent without Slurm */ \
	X(flag, jobs_possible, .runs_on = true) /* slurmd, slurmstepd or kubelet is running */ \
	X(flag, slurmd_running) \
	X(flag, fabric_manager)		/* running */ \
	X(flag, persistenced)		/* running, and keeping the GPUs started */ \
	X(flag, lldpad)			/* running */

/* What happened to the run that made the report. */
#define RUN_FACTS(X) \
	X(sentence, peermem_failure, .runs_on = true) /* why this run could not load it */ \
	X(sentence, policy_fault)	/* why this run judged by the last good policy */
/* clang-format on */
