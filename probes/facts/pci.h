/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Facts of PCI functions: GPUs, NICs and the bridges above them. */
#pragma once

enum kind {
	KIND_OTHER,
	KIND_BRIDGE,
	KIND_GPU,
	KIND_NIC,
	KIND_NVSWITCH,
	KIND_DATA_DIRECT
};
enum port_type {
	PORT_OTHER_TYPE,
	PORT_ROOT,
	PORT_UPSTREAM,
	PORT_DOWNSTREAM
};

extern const char *const kind_names[];
extern const char *const port_type_names[];
extern const char *const off_on_names[];

/* clang-format off */
#define SCAN_FACTS(X) \
	X(number, unidentified)		/* PCI functions whose class could not be read */

/* What the kernel holds in memory. The scan makes each function with these. */
#define IDENTITY_FACTS(X) \
	X(word, kind, .words = kind_names) \
	X(address, parent, .is_label = true) /* absent on a root bus */ \
	X(hex, vendor) \
	X(hex, device) \
	X(hex, subsystem) \
	X(hex, class) \
	X(text, model, .recorded = "model") \
	X(number, numa, .is_label = true) \
	X(text, slot, .is_label = true) \
	X(flag, vf) \
	X(number, vfs)			/* enabled below this PF */ \
	X(number, secondary_bus, .is_label = true) \
	X(flag, occupied)		/* a bridge has something below it */

#define DRIVER_FACTS(X) \
	X(text, driver, .recorded = "driver")

#define IOMMU_FACTS(X) \
	X(text, iommu)			/* the default domain's type */ \
	X(number, iommu_group, .runs_on = true) /* numbered anew at each boot */

#define CONFIG_FACTS(X) \
	X(flag, responds)		/* false: its config space reads all ones */ \
	X(word, port_type, .words = port_type_names) \
	X(number, target_gen) \
	X(flag, speed_pinned)		/* autonomous speed changes are off */ \
	X(hex, acs)			/* the control word */ \
	X(hex, acs_offered)		/* the capability word */ \
	X(flag, ats)			/* enabled */ \
	X(number, payload, .compared = "pcie_payload") \
	X(number, read_request, .compared = "pcie_read_request") \
	X(flag, relaxed_ordering, .compared = "relaxed_ordering", .words = off_on_names)

#define PCIE_LINK_FACTS(X) \
	X(number, gen) \
	X(number, width) \
	X(number, max_gen) \
	X(number, max_width) \
	X(number, bandwidth)		/* MB/s now, where a source has no more than that */

#define AER_FACTS(X) \
	X(counter, aer_fatal) \
	X(number, aer_fatal_cleared, .runs_on = true) /* its count at the last `railhead clear` */ \
	X(counter, aer_correctable)

#define BAR_FACTS(X) \
	X(number, largest_bar)		/* MiB */

#define VPD_FACTS(X) \
	X(text, part_number, .recorded = "part number") \
	X(text, revision, .recorded = "revision") \
	/* Equal on the halves of a Socket Direct card. */ \
	X(text, serial, .is_label = true, .recorded = "serial number") \
	X(text, uuid, .is_label = true)	/* equal on a NIC and its Data Direct function */

#define VPD_MARK_FACTS(X) \
	X(flag, nvswitch_management)	/* from VPD */

#define PAIRING_FACTS(X) \
	X(address, paired_switch, .is_label = true) /* its switch in a guest's NCCL topology file */

#define LOCALITY_FACTS(X) \
	X(number, package, .is_label = true) \
	X(text, cpus, .is_label = true) \
	/* of its whole packages, in hwloc's logical numbers */ \
	X(number, first_core, .is_label = true) \
	X(number, last_core, .is_label = true)

#define GPU_MINOR_FACTS(X) \
	X(number, gpu_minor, .is_label = true) /* N of /dev/nvidiaN or /dev/dri/renderDN */
/* clang-format on */
