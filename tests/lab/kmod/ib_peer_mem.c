// SPDX-License-Identifier: GPL-2.0-or-later
/* The peer memory interface, which OFED's RDMA core exports and Debian's does not. */
#include <linux/kobject.h>
#include <linux/module.h>

#include "peer_memory.h"

static struct kobject *peers;

static ssize_t version_show(struct kobject *kobj, struct kobj_attribute *file, char *text)
{
	return sysfs_emit(text, "%s\n", NVIDIA_VERSION);
}

static struct kobj_attribute version_file = __ATTR_RO(version);
static struct attribute *client_files[] = { &version_file.attr, NULL };
static const struct attribute_group client = { .name = "nv_mem", .attrs = client_files };

int ib_register_peer_memory_client(void)
{
	/* Newer kernels do not export mm_kobj. */
	struct kernfs_node *mm = sysfs_get_dirent(kernel_kobj->sd, "mm");
	int err;

	peers = kobject_create_and_add("memory_peers", mm->priv);
	sysfs_put(mm);
	err = peers ? sysfs_create_group(peers, &client) : -ENOMEM;
	if (err)
		kobject_put(peers);
	return err;
}
EXPORT_SYMBOL(ib_register_peer_memory_client);

void ib_unregister_peer_memory_client(void)
{
	kobject_put(peers);
}
EXPORT_SYMBOL(ib_unregister_peer_memory_client);

MODULE_LICENSE("GPL");
