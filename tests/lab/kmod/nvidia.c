// SPDX-License-Identifier: GPL-2.0-or-later
/* The stand-in for NVIDIA's GPU driver: it binds, and says which flavour it is. */
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "peer_memory.h"

static bool open_flavour;
module_param_named(open, open_flavour, bool, 0644);
MODULE_PARM_DESC(open, "be the open kernel module, which has DMA-BUF");

int nvidia_p2p_get_pages(void)
{
	return 0;
}
EXPORT_SYMBOL(nvidia_p2p_get_pages);

static int show_version(struct seq_file *file, void *unused)
{
	seq_printf(file, "NVRM version: NVIDIA UNIX %s  %s  Release Build\n",
		   open_flavour ? "Open Kernel Module for x86_64" : "x86_64 Kernel Module",
		   NVIDIA_VERSION);
	return 0;
}

static int probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	return 0;
}

static const struct pci_device_id ids[] = { { PCI_VDEVICE(NVIDIA, 0x2330) }, {} };
static struct pci_driver driver = { .name = "nvidia", .id_table = ids, .probe = probe };

static int __init nvidia_init(void)
{
	struct proc_dir_entry *dir = proc_mkdir("driver/nvidia", NULL);
	int err = -ENOMEM;

	if (dir && proc_create_single("version", 0444, dir, show_version))
		err = pci_register_driver(&driver);
	if (err)
		proc_remove(dir);
	return err;
}

module_init(nvidia_init);
MODULE_VERSION(NVIDIA_VERSION);
MODULE_LICENSE("GPL");
