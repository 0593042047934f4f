/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The devices that railhead knows by ID. Others are told by vendor and class. */
#pragma once

#include "probes/facts/node.h"

#define VENDOR_AMD 0x1002
#define VENDOR_NVIDIA 0x10de
#define VENDOR_MELLANOX 0x15b3
#define VENDOR_BROADCOM_NIC 0x14e4
#define VENDOR_AMAZON 0x1d0f
#define VENDOR_CRAY 0x17db
#define VENDOR_ALIBABA 0x1ded
#define VENDOR_AMD_CPU 0x1022
#define VENDOR_CHELSIO 0x1425
#define VENDOR_HABANA 0x1da3
#define VENDOR_HYGON 0x1d94
#define VENDOR_INTEL 0x8086
#define VENDOR_PENSANDO 0x1dd8
#define VENDOR_QLOGIC 0x1077

/* The TI XIO3130, which today exists only as an emulation; its downstream ports are 8233. */
#define DEVICE_QEMU_SWITCH 0x8232

#define CLASS_ETHERNET 0x0200
#define CLASS_INFINIBAND 0x0207
#define CLASS_FABRIC 0x0208
#define CLASS_OTHER_NETWORK 0x0280
#define CLASS_VGA 0x0300
#define CLASS_HOST_BRIDGE 0x0600
#define CLASS_PCI_BRIDGE 0x0604
#define CLASS_COPROCESSOR 0x0b40

enum model_trait {
	MODEL_VF = 1 << 0,
	MODEL_SUPERNIC = 1 << 1, /* can run Spectrum-X */
	MODEL_XDR = 1 << 2,	 /* faster than old kernels can print */
	MODEL_NO_VERBS = 1 << 3, /* healthy without an RDMA device */
	MODEL_DPU = 1 << 4,
	MODEL_SLOW = 1 << 5, /* slower than the rails of any GPU baseboard's own generation */
	MODEL_OFTEN_PLAIN = 1 << 6, /* many serve as plain Ethernet cards, with no RDMA driver */
};

struct model {
	uint16_t vendor, device;
	enum kind kind;
	const char *name;
	const char *lspci_name; /* a part of its name in pci.ids that no other has */
	int rank;		/* of a NIC: the higher is the rail on a tie */
	unsigned int traits;
};

/* NULL for a device that is not in the table. */
const struct model *model_of(const struct function *function);
const struct model *model_by_lspci_name(int64_t vendor, const char *name);
bool model_has(const struct function *function, enum model_trait trait);
/* Of a model with MODEL_OFTEN_PLAIN, or of such a family. */
bool nic_is_often_plain(const struct function *function);

/* Whether the GPU is made for a baseboard, which wires its NVLinks. A card needs a bridge. */
bool gpu_is_module(const struct function *gpu);
/* How many NVLinks such a GPU runs; 0 where NVIDIA has published no figure. */
int gpu_module_nvlinks(const struct function *gpu);

/* Displays and processing accelerators. */
bool class_is_accelerator(int64_t class);
/* Whether its IDs alone make it a GPU. Others were taken for GPUs as the node has no such one. */
bool is_gpu_by_id(const struct function *function);
/* Whether a function of this class can be anything but KIND_OTHER. */
bool class_matters(int64_t class);
/* Sets the kind, and the model's name and VF flag where the table has them, from the IDs. */
void model_identify(struct function *function);
/* What the PCI class says of the link type, for want of a driver to ask. */
struct number model_link_type(const struct function *function);

/* Sets the number of the GPU's device file, if `text` is one. It may be NULL. */
void gpu_minor_set(struct function *gpu, const char *text);
/* Takes the number from the name of one of the GPU's DRM nodes, if jobs open it by that node. */
void gpu_minor_offer(struct function *gpu, const char *drm_name);
/* "/dev/nvidia3", or "" where it is not known. */
struct str gpu_device_file(const struct function *gpu);
