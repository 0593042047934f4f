// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Virtual PCI host bridges, which the real PCI core enumerates. Write each function to the
 * parameter `add`, then 1 to `power`; 0 takes everything out again. x86 only.
 */
#include <linux/module.h>

#include "card.h"

static bool unlock;
module_param(unlock, bool, 0644);
MODULE_PARM_DESC(unlock, "make every bit writable, to inject faults with setpci");

static char iommu[16];
module_param_string(iommu, iommu, sizeof(iommu), 0644);
MODULE_PARM_DESC(iommu, "at power-on, put the endpoints in an IOMMU group of this type, or none");

struct root {
	struct list_head list;
	struct pci_sysdata sysdata;
	struct resource numbers, window;
	struct pci_bus *bus;
};

static LIST_HEAD(functions);
static LIST_HEAD(roots);
static struct irq_domain *msi_domain;
static struct kobject *iommu_group;

static struct function *find(struct pci_bus *bus, unsigned int devfn)
{
	struct function *f;

	list_for_each_entry(f, &functions, list)
		if (f->bus == bus->number && f->devfn == devfn)
			return f;
	return NULL;
}

static int config_read(struct pci_bus *bus, unsigned int devfn, int where, int size, u32 *value)
{
	*value = function_read(find(bus, devfn), where, size);
	return PCIBIOS_SUCCESSFUL;
}

static int config_write(struct pci_bus *bus, unsigned int devfn, int where, int size, u32 value)
{
	struct function *f = find(bus, devfn);

	if (f)
		function_write(f, where, size, value, unlock);
	return PCIBIOS_SUCCESSFUL;
}

static struct pci_ops config_ops = { .read = config_read, .write = config_write };

/* Slots and IOMMU groups come from platform firmware, which knows nothing of this bus. */
static int describe(struct pci_dev *dev, void *error)
{
	struct function *f = find(dev->bus, dev->devfn);
	int *err = error;
	char name[16];

	if (f->slot_number) {
		snprintf(name, sizeof(name), "%u", f->slot_number);
		f->slot = pci_create_slot(dev->subordinate, 0, name, NULL);
		*err = PTR_ERR_OR_ZERO(f->slot);
	} else if (f->type == PCI_EXP_TYPE_ENDPOINT && !sysfs_streq(iommu, "none")) {
		*err = sysfs_create_link(&dev->dev.kobj, iommu_group, "iommu_group");
	}
	return *err;
}

static int describe_below(struct pci_bus *bus)
{
	struct pci_dev *dev;
	int err = 0;

	/* Not pci_walk_bus(): it holds the lock that pci_create_slot() takes. */
	list_for_each_entry(dev, &bus->devices, bus_list)
		if (!err && !describe(dev, &err) && dev->subordinate)
			err = describe_below(dev->subordinate);
	return err;
}

static int add_root(const struct function *port)
{
	struct root *root = kzalloc(sizeof(*root), GFP_KERNEL);
	LIST_HEAD(resources);
	int err;

	if (!root)
		return -ENOMEM;
	root->numbers.start = port->bus;
	root->numbers.end = port->config[PCI_SUBORDINATE_BUS];
	root->numbers.flags = IORESOURCE_BUS;
	pci_add_resource(&resources, &root->numbers);
	root->window.start = bus_window(root->numbers.start);
	root->window.end = bus_window(root->numbers.end + 1) - 1;
	root->window.flags = IORESOURCE_MEM;
	pci_add_resource(&resources, &root->window);
	root->bus = pci_create_root_bus(NULL, port->bus, &config_ops, &root->sysdata, &resources);
	if (!root->bus) {
		pci_free_resource_list(&resources);
		kfree(root);
		return -ENODEV;
	}
	list_add(&root->list, &roots);
	/* Before the scan, in which each function inherits it. */
	dev_set_msi_domain(&root->bus->dev, msi_domain);
	pci_scan_child_bus(root->bus);
	pci_bus_claim_resources(root->bus);
	err = describe_below(root->bus);
	pci_bus_add_devices(root->bus);
	return err;
}

static int power_on(void)
{
	struct function *f;
	int err = 0;

	list_for_each_entry(f, &functions, list)
		if (!err && f->type == PCI_EXP_TYPE_ROOT_PORT)
			err = add_root(f);
	return err;
}

static int power_off(void)
{
	struct root *root, *next_root;
	struct function *f, *next;

	list_for_each_entry(f, &functions, list)
		if (!IS_ERR_OR_NULL(f->slot))
			pci_destroy_slot(f->slot);
	list_for_each_entry_safe(root, next_root, &roots, list) {
		pci_stop_root_bus(root->bus);
		pci_remove_root_bus(root->bus);
		kfree(root);
	}
	list_for_each_entry_safe(f, next, &functions, list)
		function_free(f);
	INIT_LIST_HEAD(&roots);
	INIT_LIST_HEAD(&functions);
	return 0;
}

static int set_power(const char *text, const struct kernel_param *param)
{
	bool on;
	int err = kstrtobool(text, &on);

	if (err)
		return err;
	if (on && !list_empty(&roots))
		return -EBUSY;
	pci_lock_rescan_remove();
	err = on ? power_on() : power_off();
	pci_unlock_rescan_remove();
	return err;
}

static int set_add(const char *text, const struct kernel_param *param)
{
	struct function *f = list_empty(&roots) ? function_parse(text) : ERR_PTR(-EBUSY);

	if (IS_ERR(f))
		return PTR_ERR(f);
	list_add_tail(&f->list, &functions);
	return 0;
}

static const struct kernel_param_ops power_ops = { .set = set_power };
static const struct kernel_param_ops add_ops = { .set = set_add };
module_param_cb(power, &power_ops, NULL, 0200);
module_param_cb(add, &add_ops, NULL, 0200);

static ssize_t type_show(struct kobject *kobj, struct kobj_attribute *attribute, char *text)
{
	return sysfs_emit(text, "%.*s\n", (int)strcspn(iommu, "\n"), iommu);
}

static struct kobj_attribute type_attribute = __ATTR_RO(type);

/* There is no exit function: the bus stays for as long as the guest runs. */
static int __init lab_firmware_init(void)
{
	struct kobject *groups = kobject_create_and_add("lab_iommu_groups", kernel_kobj);

	iommu_group = groups ? kobject_create_and_add("0", groups) : NULL;
	msi_domain = msi_domain_create();
	if (!iommu_group || !msi_domain)
		return -ENOMEM;
	return sysfs_create_file(iommu_group, &type_attribute.attr) ?: knobs_init() ?: cards_start();
}

module_init(lab_firmware_init);
MODULE_LICENSE("GPL");
