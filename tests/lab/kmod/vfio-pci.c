// SPDX-License-Identifier: GPL-2.0-or-later
/* A driver of this name to bind by driver_override; the real one needs a real IOMMU. */
#include <linux/module.h>
#include <linux/pci.h>

static int probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	return 0;
}

static struct pci_driver vfio = { .name = "vfio-pci", .probe = probe };

module_pci_driver(vfio);
MODULE_LICENSE("GPL");
