// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The stand-in for NVIDIA's GPU driver. It binds, says which flavour it is, has the real one's
 * character devices, and logs what a test tells it to: only the kernel can write kernel records.
 */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "peer_memory.h"

#define NVIDIA_MAJOR 195
#define CONTROL_MINOR 255

static bool open_flavour;
module_param_named(open, open_flavour, bool, 0644);
MODULE_PARM_DESC(open, "be the open kernel module, which has DMA-BUF");

static unsigned int repeat = 1;
module_param(repeat, uint, 0644);
MODULE_PARM_DESC(repeat, "how often the next text is logged");

static int log_text(const char *text, const struct kernel_param *param)
{
	for (; repeat; repeat--) {
		printk(KERN_DEBUG "%s", text);
		cond_resched();
	}
	repeat = 1;
	return 0;
}

static const struct kernel_param_ops log_ops = { .set = log_text };
module_param_cb(log, &log_ops, NULL, 0200);
MODULE_PARM_DESC(log, "log this text");

static const struct file_operations device_ops = { .owner = THIS_MODULE };

/* As in driver 595. Older ones have all the minors under the name nvidia-frontend. */
static int register_devices(void)
{
	int err = __register_chrdev(NVIDIA_MAJOR, 0, CONTROL_MINOR, "nvidia", &device_ops);

	if (err)
		return err;
	return __register_chrdev(NVIDIA_MAJOR, CONTROL_MINOR, 1, "nvidiactl", &device_ops);
}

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
	if (err) {
		proc_remove(dir);
		return err;
	}
	pr_info("NVRM: loading NVIDIA UNIX x86_64 Kernel Module  %s\n", NVIDIA_VERSION);
	/* The module cannot be unloaded, so it must not fail once it has bound. */
	WARN_ON(register_devices());
	return 0;
}

module_init(nvidia_init);
MODULE_VERSION(NVIDIA_VERSION);
MODULE_LICENSE("GPL");
