// SPDX-License-Identifier: GPL-2.0-or-later
/* The host's identity, its boot and its kernel. */
#include "probes/machine/kernel.h"
#include "probes/machine/reader.h"

static struct text first_text(const struct dir *root, const char *name, const char *fallback)
{
	struct text text = read_text(root, name, FACT_UNSEEN);

	return unseen(text) ? read_text(root, fallback, FACT_UNSEEN) : text;
}

static struct text dmi_text(const struct dir *root, const char *name)
{
	return first_text(root, str_format("sys/class/dmi/id/%s", name).s,
			  str_format("sys/devices/virtual/dmi/id/%s", name).s);
}

/* Only a capture needs it, and on a running machine the file is slow. */
static bool has_hypervisor_flag(const struct dir *root)
{
	char first_cpu[4096];

	return !root->live &&
	       dir_read_text(root, "proc/cpuinfo", first_cpu, sizeof(first_cpu)) > 0 &&
	       strstr(first_cpu, " hypervisor");
}

static void read_host(const struct reading *reading)
{
	const struct dir *root = reading->root;
	struct host *host = &reading->node->host;

	host->name = first_text(root, "proc/sys/kernel/hostname", "etc/hostname");
	host->vendor = dmi_text(root, "sys_vendor");
	host->product = dmi_text(root, "product_name");
	if (has_hypervisor_flag(root))
		host->hypervisor = number_of(true);
}

const struct reader host_reader = {
	.name = "host",
	.what = "the host's name and model",
	.facts = &host_block,
	.pass = PASS_INVENTORY,
	.subject = THE_NODE,
	.flags = SOS_TOO,
	.read = read_host,
};

static void read_chassis(const struct reading *reading)
{
	struct host *host = &reading->node->host;

	host->serial = dmi_text(reading->root, "product_serial");
	host->chassis_serial = dmi_text(reading->root, "chassis_serial");
	host->bios_version = dmi_text(reading->root, "bios_version");
}

const struct reader chassis_reader = {
	.name = "chassis",
	.what = "the host's serial number and BIOS version",
	.facts = &chassis_block,
	.pass = PASS_INVENTORY,
	.subject = THE_NODE,
	.needs = WANT_PARTS,
	.flags = SOS_TOO | OPTIONAL,
	.read = read_chassis,
};

static void read_boot(const struct reading *reading)
{
	struct host *host = &reading->node->host;

	host->boot_id = kernel_boot_id(reading->root);
	host->uptime = kernel_uptime(reading->root);
	if (reading->root->live)
		host->privileged = number_of(geteuid() == 0);
}

const struct reader boot_reader = {
	.name = "boot",
	.what = "the host's boot ID and uptime",
	.facts = &boot_block,
	.pass = PASS_INVENTORY,
	.subject = THE_NODE,
	.flags = SOS_TOO,
	.read = read_boot,
};

static void read_kernel(const struct reading *reading)
{
	struct dir all = dir_at(reading->root, "proc/sys/net/ipv4/conf/all");
	struct host *host = &reading->node->host;

	host->kernel = read_text(reading->root, "proc/sys/kernel/osrelease", FACT_UNSEEN);
	host->lockdown = kernel_lockdown(reading->root);
	host->rdma_exclusive = kernel_rdma_exclusive(reading->root);
	host->all_arp_ignore = read_number(&all, "arp_ignore", FACT_UNSEEN);
	host->all_arp_announce = read_number(&all, "arp_announce", FACT_UNSEEN);
	host->all_rp_filter = read_number(&all, "rp_filter", FACT_UNSEEN);
}

const struct reader kernel_reader = {
	.name = "kernel",
	.what = "the kernel's release and settings",
	.facts = &kernel_block,
	.pass = PASS_INVENTORY,
	.subject = THE_NODE,
	.flags = SOS_TOO,
	.read = read_kernel,
};
