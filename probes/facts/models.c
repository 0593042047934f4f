// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/facts/models.h"

#include "probes/facts/makers.h"

#define RENDER_NODE "renderD"

#define GPU(vendor, device, name, lspci_name)                    \
	{                                                        \
		vendor, device, KIND_GPU, name, lspci_name, 0, 0 \
	}
#define NIC(vendor, device, name, lspci_name, rank, traits)              \
	{                                                                \
		vendor, device, KIND_NIC, name, lspci_name, rank, traits \
	}

#define PLAIN_AND_SLOW (MODEL_OFTEN_PLAIN | MODEL_SLOW)

/* clang-format off */
static const struct model models[] = {
	GPU(VENDOR_NVIDIA, 0x20b0, "A100 SXM", "A100 SXM4 40GB"),
	GPU(VENDOR_NVIDIA, 0x20b2, "A100 SXM", "A100 SXM4 80GB"),
	GPU(VENDOR_NVIDIA, 0x20f1, "A100 PCIe", "A100 PCIe 40GB"),
	GPU(VENDOR_NVIDIA, 0x20b5, "A100 PCIe", "A100 PCIe 80GB"),
	GPU(VENDOR_NVIDIA, 0x20f3, "A800 SXM", "A800-SXM4"),
	GPU(VENDOR_NVIDIA, 0x20f5, "A800 PCIe", "A800 80GB PCIe"),
	GPU(VENDOR_NVIDIA, 0x20b7, "A30", "[A30"),
	GPU(VENDOR_NVIDIA, 0x2235, "A40", "[A40]"),
	GPU(VENDOR_NVIDIA, 0x2236, "A10", "[A10]"),
	GPU(VENDOR_NVIDIA, 0x2330, "H100 SXM", "H100 SXM5 80GB"),
	GPU(VENDOR_NVIDIA, 0x2339, "H100 SXM", "H100 SXM5 94GB"),
	GPU(VENDOR_NVIDIA, 0x2331, "H100 PCIe", "H100 PCIe"),
	GPU(VENDOR_NVIDIA, 0x2321, "H100 NVL", "H100L 94GB"),
	GPU(VENDOR_NVIDIA, 0x2324, "H800 SXM", "[H800]"),
	GPU(VENDOR_NVIDIA, 0x2322, "H800 PCIe", "H800 PCIe"),
	GPU(VENDOR_NVIDIA, 0x2329, "H20", "[H20]"),
	GPU(VENDOR_NVIDIA, 0x232c, "H20", "H20 HBM3e"),
	GPU(VENDOR_NVIDIA, 0x2335, "H200 SXM", "H200 SXM"),
	GPU(VENDOR_NVIDIA, 0x233b, "H200 NVL", "H200 NVL"),
	GPU(VENDOR_NVIDIA, 0x2342, "GH200", "GH200 120GB"),
	GPU(VENDOR_NVIDIA, 0x2348, "GH200", "GH200 144G"),
	GPU(VENDOR_NVIDIA, 0x2901, "B200", "[B200]"),
	GPU(VENDOR_NVIDIA, 0x2909, "B200", "HGX B200"),
	GPU(VENDOR_NVIDIA, 0x2941, "GB200", "GB200"),
	GPU(VENDOR_NVIDIA, 0x3182, "B300", "[B300"),
	GPU(VENDOR_NVIDIA, 0x31c2, "GB300", "GB300"),
	GPU(VENDOR_NVIDIA, 0x31c3, "GB300", NULL),
	GPU(VENDOR_NVIDIA, 0x31a1, "GB300", NULL),
	GPU(VENDOR_NVIDIA, 0x2e12, "GB10", "[GB10]"),
	GPU(VENDOR_NVIDIA, 0x26b9, "L40S", "[L40S]"),
	GPU(VENDOR_NVIDIA, 0x26b5, "L40", "[L40]"),
	GPU(VENDOR_NVIDIA, 0x26ba, "L20", "[L20]"),
	GPU(VENDOR_NVIDIA, 0x27b8, "L4", "[L4]"),
	GPU(VENDOR_NVIDIA, 0x2bb5, "RTX PRO 6000", "RTX PRO 6000 Blackwell Server"),
	GPU(VENDOR_AMD, 0x66a1, "Instinct MI50", "Instinct MI50"),
	GPU(VENDOR_AMD, 0x738c, "Instinct MI100", "Instinct MI100"),
	GPU(VENDOR_AMD, 0x740f, "Instinct MI210", "Instinct MI210"),
	GPU(VENDOR_AMD, 0x740c, "Instinct MI250", "MI250X/MI250]"),
	GPU(VENDOR_AMD, 0x7408, "Instinct MI250X", "MI250X]"),
	GPU(VENDOR_AMD, 0x74a0, "Instinct MI300A", "MI300A"),
	GPU(VENDOR_AMD, 0x74a1, "Instinct MI300X", "MI300X]"),
	GPU(VENDOR_AMD, 0x74b5, "Instinct MI300X VF", "MI300X VF"),
	GPU(VENDOR_AMD, 0x74a2, "Instinct MI308X", "MI308X]"),
	GPU(VENDOR_AMD, 0x74a5, "Instinct MI325X", "MI325X]"),
	GPU(VENDOR_AMD, 0x74b9, "Instinct MI325X VF", "MI325X VF"),
	GPU(VENDOR_AMD, 0x75a0, "Instinct MI350X", "MI350X]"),
	GPU(VENDOR_AMD, 0x75a3, "Instinct MI355X", "MI355X]"),

	/* A DPU ranks below the adapter of its generation: it usually serves the front end. */
	NIC(VENDOR_MELLANOX, 0x1025, "ConnectX-9", "[ConnectX-9]", 90, MODEL_SUPERNIC | MODEL_XDR),
	NIC(VENDOR_MELLANOX, 0x1023, "ConnectX-8", "[ConnectX-8]", 80, MODEL_SUPERNIC | MODEL_XDR),
	NIC(VENDOR_MELLANOX, 0x1021, "ConnectX-7", "[ConnectX-7]", 75, 0),
	NIC(VENDOR_MELLANOX, 0xa2dc, "BlueField-3", "BlueField-3 integrated", 72, MODEL_SUPERNIC | MODEL_DPU),
	NIC(VENDOR_MELLANOX, 0xa2d9, "BlueField-3 Lx", "BlueField-3 Lx integrated", 71, MODEL_SUPERNIC | MODEL_DPU),
	NIC(VENDOR_MELLANOX, 0x101b, "ConnectX-6", "[ConnectX-6]", 65, 0),
	NIC(VENDOR_MELLANOX, 0x101d, "ConnectX-6 Dx", "[ConnectX-6 Dx]", 63, MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0xa2d6, "BlueField-2", "BlueField-2 integrated", 61, MODEL_DPU | MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0x1019, "ConnectX-5 Ex", "[ConnectX-5 Ex]", 56, MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0x1017, "ConnectX-5", "[ConnectX-5]", 55, MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0x1013, "ConnectX-4", "[ConnectX-4]", 45, MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0x1011, "Connect-IB", "[Connect-IB]", 40, MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0x101f, "ConnectX-6 Lx", "[ConnectX-6 Lx]", 36, MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0x1015, "ConnectX-4 Lx", "[ConnectX-4 Lx]", 35, MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0x1007, "ConnectX-3 Pro", "[ConnectX-3 Pro]", 31, MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0x1003, "ConnectX-3", "[ConnectX-3]", 30, MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0x101e, "ConnectX VF", "mlx5Gen Virtual Function", 68, MODEL_VF),
	NIC(VENDOR_MELLANOX, 0x101c, "ConnectX-6 VF", "[ConnectX-6 Virtual", 64, MODEL_VF),
	NIC(VENDOR_MELLANOX, 0x101a, "ConnectX-5 Ex VF", "[ConnectX-5 Ex Virtual", 54, MODEL_VF | MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0x1018, "ConnectX-5 VF", "[ConnectX-5 Virtual", 53, MODEL_VF | MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0x1014, "ConnectX-4 VF", "[ConnectX-4 Virtual", 44, MODEL_VF | MODEL_SLOW),
	NIC(VENDOR_MELLANOX, 0x1016, "ConnectX-4 Lx VF", "[ConnectX-4 Lx Virtual", 34, MODEL_VF | MODEL_SLOW),
	NIC(VENDOR_BROADCOM_NIC, 0x1760, "BCM57608", "BCM57608 ", 73, 0),
	NIC(VENDOR_BROADCOM_NIC, 0x1750, "BCM57508", "BCM57508 NetXtreme-E 10Gb", 60, MODEL_SLOW),
	NIC(VENDOR_BROADCOM_NIC, 0x1751, "BCM57504", "BCM57504 NetXtreme-E 10Gb", 33, MODEL_SLOW),
	NIC(VENDOR_BROADCOM_NIC, 0x1752, "BCM57502", "BCM57502 NetXtreme-E 10Gb", 32, MODEL_SLOW),
	NIC(VENDOR_BROADCOM_NIC, 0x1819, "BCM5760X VF", NULL, 67, MODEL_VF | MODEL_OFTEN_PLAIN),
	NIC(VENDOR_BROADCOM_NIC, 0x1614, "BCM57454", "BCM57454 NetXtreme-E 10Gb", 24, PLAIN_AND_SLOW),
	NIC(VENDOR_BROADCOM_NIC, 0x16d7, "BCM57414", "BCM57414 NetXtreme-E 10Gb", 14, PLAIN_AND_SLOW),
	NIC(VENDOR_PENSANDO, 0x1003, "Pensando VF", "DSC Ethernet Controller VF", 62, MODEL_VF | MODEL_OFTEN_PLAIN),
	/* Pollara, and the DPUs before it. */
	NIC(VENDOR_PENSANDO, 0x1002, "Pensando", "DSC Ethernet Controller", 64, MODEL_OFTEN_PLAIN),
	NIC(VENDOR_INTEL, 0x1591, "E810-C", "E810-C for backplane", 26, PLAIN_AND_SLOW),
	NIC(VENDOR_INTEL, 0x1592, "E810-C", "E810-C for QSFP", 26, PLAIN_AND_SLOW),
	NIC(VENDOR_INTEL, 0x1593, "E810-C", "E810-C for SFP", 16, PLAIN_AND_SLOW),
	NIC(VENDOR_INTEL, 0x159b, "E810-XXV", "E810-XXV for SFP", 15, PLAIN_AND_SLOW),
	NIC(VENDOR_INTEL, 0x24f0, "Omni-Path", "Series [discrete]", 27, 0),
	NIC(VENDOR_INTEL, 0x24f1, "Omni-Path", "Series [integrated]", 27, 0),
	NIC(VENDOR_QLOGIC, 0x1644, "QL45000", "QL45000 Series 100GbE", 23, PLAIN_AND_SLOW),
	NIC(VENDOR_QLOGIC, 0x8070, "QL41000", "QL41000 Series 10/25/40/50GbE Controller", 13, PLAIN_AND_SLOW),
	NIC(VENDOR_ALIBABA, 0x107f, "eRDMA", "Elastic RDMA Adapter", 25, 0),
	NIC(VENDOR_AMAZON, 0xefa0, "EFA", "Elastic Fabric Adapter", 76, 0),
	NIC(VENDOR_AMAZON, 0xefa1, "EFA", NULL, 76, 0),
	NIC(VENDOR_AMAZON, 0xefa2, "EFA", NULL, 76, 0),
	NIC(VENDOR_AMAZON, 0xefa3, "EFA", NULL, 76, 0),
	NIC(VENDOR_AMAZON, 0xefa4, "EFA", NULL, 76, 0),
	NIC(VENDOR_CRAY, 0x0501, "Slingshot", "Cassini 1", 66, MODEL_NO_VERBS),

	{ VENDOR_NVIDIA, 0x1ac2, KIND_NVSWITCH, "NVSwitch", "V100 NVSwitch", 0, 0 },
	{ VENDOR_NVIDIA, 0x1af1, KIND_NVSWITCH, "NVSwitch", "A100 NVSwitch", 0, 0 },
	{ VENDOR_NVIDIA, 0x22a3, KIND_NVSWITCH, "NVSwitch", "H100 NVSwitch", 0, 0 },
	{ VENDOR_MELLANOX, 0x2100, KIND_DATA_DIRECT, "Data Direct", "Data Direct", 0, 0 },
};

static const struct gpu_module {
	const char *model;
	int nvlinks;
} gpu_modules[] = {
	{ "A100 SXM", 12 }, { "A800 SXM", 0 },
	{ "H100 SXM", 18 }, { "H200 SXM", 18 }, { "H800 SXM", 0 }, { "H20", 0 },
	{ "B200", 18 }, { "B300", 18 }, { "GB200", 18 }, { "GB300", 18 },
};

/* The SXM forms of the V100, of which no platform is known. */
static const uint16_t older_modules[] = { 0x1db1, 0x1db5, 0x1db8, 0x1df5 };
/* clang-format on */

const struct model *model_of(const struct function *function)
{
	for_each_row(model, models)
		if (model->vendor == function->vendor.value &&
		    model->device == function->device.value)
			return model;
	return NULL;
}

const struct model *model_by_lspci_name(int64_t vendor, const char *name)
{
	for_each_row(model, models)
		if (model->vendor == vendor && model->lspci_name && strstr(name, model->lspci_name))
			return model;
	return NULL;
}

bool model_has(const struct function *function, enum model_trait trait)
{
	const struct model *model = model_of(function);

	return model && model->traits & trait;
}

bool nic_is_often_plain(const struct function *function)
{
	return model_of(function) ? model_has(function, MODEL_OFTEN_PLAIN)
				  : nic_family_has_rdma(function);
}

static const struct gpu_module *gpu_module_of(const struct function *gpu)
{
	const struct model *model = model_of(gpu);

	for_each_row(module, gpu_modules)
		if (model && text_equal(model->name, module->model))
			return module;
	return NULL;
}

bool gpu_is_module(const struct function *gpu)
{
	for_each_row(device, older_modules)
		if (gpu->vendor.value == VENDOR_NVIDIA && gpu->device.value == *device)
			return true;
	return gpu_module_of(gpu);
}

int gpu_module_nvlinks(const struct function *gpu)
{
	return gpu_module_of(gpu) ? gpu_module_of(gpu)->nvlinks : 0;
}

static bool is_network(int64_t class)
{
	return class >> 8 == 0x02 || class == 0x0c06;
}

bool class_is_accelerator(int64_t class)
{
	return class >> 8 == 0x03 || class == 0x1200;
}

bool class_matters(int64_t class)
{
	return is_network(class) || class_is_accelerator(class) || class == CLASS_PCI_BRIDGE ||
	       class == 0x0680 || class == 0x0801 || class == CLASS_COPROCESSOR;
}

static enum kind kind_by_class(const struct function *function)
{
	int64_t class = function->class.value, vendor = function->vendor.value;
	/* Cloud vendors' topology files give classes only. */
	bool anonymous = unseen(function->vendor);

	if (class == CLASS_PCI_BRIDGE)
		return KIND_BRIDGE;
	/* AMD's VGA class is left out: most of those are desktop and on-chip displays. */
	if (class_is_accelerator(class) &&
	    (vendor == VENDOR_NVIDIA ||
	     ((vendor == VENDOR_AMD || anonymous) && class != CLASS_VGA)))
		return KIND_GPU;
	if (class == CLASS_INFINIBAND || class == CLASS_FABRIC)
		return KIND_NIC;
	if (is_network(class) && (vendor == VENDOR_MELLANOX || anonymous ||
				  known(function->nic.rdma) || nic_family_has_rdma(function)))
		return KIND_NIC;
	return KIND_OTHER;
}

bool is_gpu_by_id(const struct function *function)
{
	const struct model *model = model_of(function);

	return (model ? model->kind : kind_by_class(function)) == KIND_GPU;
}

void model_identify(struct function *function)
{
	const struct model *model = model_of(function);

	function->kind = number_of(model ? model->kind : kind_by_class(function));
	if (!model)
		return;
	set_text(function->model, model->name);
	if (model->traits & MODEL_VF)
		function->vf = number_of(true);
}

struct number model_link_type(const struct function *function)
{
	/* EFA and Slingshot are of the Ethernet class, and have no RoCE. */
	if (function->vendor.value == VENDOR_AMAZON || function->vendor.value == VENDOR_CRAY)
		return (struct number){ .is.state = FACT_ABSENT };
	if (function->class.value == CLASS_INFINIBAND)
		return number_of(LINK_INFINIBAND);
	return function->class.value == CLASS_ETHERNET ? number_of(LINK_ETHERNET)
						       : (struct number){ 0 };
}

void gpu_minor_set(struct function *gpu, const char *text)
{
	int64_t minor;

	if (text && text_to_integer(text, 10, &minor) == 0 && minor >= 0 && minor <= NUMBER_MAX)
		gpu->gpu_minor = number_of(minor);
}

void gpu_minor_offer(struct function *gpu, const char *drm_name)
{
	if (gpu->vendor.value == VENDOR_AMD && !known(gpu->gpu_minor))
		gpu_minor_set(gpu, text_after(drm_name, RENDER_NODE));
}

struct str gpu_device_file(const struct function *gpu)
{
	if (!known(gpu->gpu_minor))
		return (struct str){ "" };
	return str_format("/dev/%s%d",
			  gpu->vendor.value == VENDOR_NVIDIA ? "nvidia" : "dri/" RENDER_NODE,
			  (int)gpu->gpu_minor.value);
}
