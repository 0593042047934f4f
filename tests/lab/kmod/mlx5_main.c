// SPDX-License-Identifier: GPL-2.0-or-later
/* The stand-in for mlx5_core. A function of the Ethernet class gets a netdev. */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "mlx5.h"

static bool ofed;
module_param(ofed, bool, 0644);
MODULE_PARM_DESC(ofed, "cards probed from now on get the files of NVIDIA's OFED driver");

static LIST_HEAD(ports);
static DEFINE_MUTEX(ports_lock);
static const struct port_client *client;
static struct dentry *debugfs_root;

void port_set_client(const struct port_client *new_client)
{
	struct port *port;

	mutex_lock(&ports_lock);
	list_for_each_entry(port, &ports, list)
		(new_client ? new_client->add : client->remove)(port);
	client = new_client;
	mutex_unlock(&ports_lock);
}
EXPORT_SYMBOL_GPL(port_set_client);

static int probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct port *port = port_new(pdev);
	int err;

	if (!port)
		return -ENOMEM;
	port->ofed = ofed;
	/* ECN and CNP marking start unlike any policy's, so that each has to be written. */
	port->congestion.cnp_priority_mode = 1;
	err = pdev->class >> 8 == PCI_CLASS_NETWORK_ETHERNET ? netdev_add(port) : 0;
	if (err) {
		kobject_put(&port->kobj);
		return err;
	}
	port->debugfs = debugfs_create_dir(pci_name(pdev), debugfs_root);
	pci_set_drvdata(pdev, port);

	mutex_lock(&ports_lock);
	list_add_tail(&port->list, &ports);
	if (client)
		client->add(port);
	mutex_unlock(&ports_lock);
	return 0;
}

static void remove(struct pci_dev *pdev)
{
	struct port *port = pci_get_drvdata(pdev);

	mutex_lock(&ports_lock);
	if (client)
		client->remove(port);
	list_del(&port->list);
	mutex_unlock(&ports_lock);

	debugfs_remove(port->debugfs);
	if (port->netdev)
		netdev_remove(port);
	kobject_put(&port->kobj);
}

static const struct pci_device_id ids[] = {
	{ PCI_VDEVICE(MELLANOX, 0x101d) }, /* ConnectX-6 Dx */
	{ PCI_VDEVICE(MELLANOX, 0x1021) }, /* ConnectX-7 */
	{ PCI_VDEVICE(MELLANOX, 0xa2dc) }, /* BlueField-3 */
	{},
};

static struct pci_driver driver = {
	.name = "mlx5_core",
	.id_table = ids,
	.probe = probe,
	.remove = remove,
};

static int __init mlx5_core_init(void)
{
	int err = knobs_init();

	if (err)
		return err;
	debugfs_root = debugfs_create_dir("mlx5", NULL);
	err = pci_register_driver(&driver);
	if (err) {
		debugfs_remove(debugfs_root);
		knobs_exit();
	}
	return err;
}

/* There is no exit function, since nothing may unload this driver. */
module_init(mlx5_core_init);
MODULE_LICENSE("GPL");
