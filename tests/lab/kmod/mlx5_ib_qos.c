// SPDX-License-Identifier: GPL-2.0-or-later
/* mlx5_ib's own files: cc_params in debugfs, and tc/1/traffic_class on OFED. */
#include <linux/debugfs.h>

#include "mlx5_ib.h"

static int get_cnp_dscp(void *port, u64 *value)
{
	*value = ((struct port *)port)->congestion.cnp_dscp;
	return 0;
}

static int set_cnp_dscp(void *data, u64 value)
{
	struct port *port = data;
	int err = port_begin_write(port, SETTING_CNP_DSCP);

	if (!err)
		port->congestion.cnp_dscp = value & 63;
	return min(err, 0);
}

static int get_cnp_priority(void *port, u64 *value)
{
	*value = ((struct port *)port)->congestion.cnp_priority;
	return 0;
}

/* The priority and its mode share one firmware update, so each write clears the other. */
static int set_priority_and_mode(struct port *port, u64 priority, u64 mode)
{
	int err = port_begin_write(port, SETTING_CNP_PRIORITY);

	if (!err) {
		port->congestion.cnp_priority = priority & 7;
		port->congestion.cnp_priority_mode = mode & 1;
	}
	return min(err, 0);
}

static int set_cnp_priority(void *port, u64 value)
{
	return set_priority_and_mode(port, value, 0);
}

static int get_cnp_mode(void *port, u64 *value)
{
	*value = ((struct port *)port)->congestion.cnp_priority_mode;
	return 0;
}

static int set_cnp_mode(void *port, u64 value)
{
	return set_priority_and_mode(port, 0, value);
}

DEFINE_SIMPLE_ATTRIBUTE(cnp_dscp_ops, get_cnp_dscp, set_cnp_dscp, "%llu\n");
DEFINE_SIMPLE_ATTRIBUTE(cnp_priority_ops, get_cnp_priority, set_cnp_priority, "%llu\n");
DEFINE_SIMPLE_ATTRIBUTE(cnp_mode_ops, get_cnp_mode, set_cnp_mode, "%llu\n");

static struct lab_ib *owner_of(struct kobject *tc_port)
{
	return rdma_device_to_drv_device(kobj_to_dev(tc_port->parent->parent), struct lab_ib,
					 device);
}

static ssize_t traffic_class_show(struct kobject *kobj, struct kobj_attribute *file, char *text)
{
	int class = owner_of(kobj)->traffic_class;

	return class < 0 ? 0 : sysfs_emit(text, "Global tclass=%d\n", class);
}

static ssize_t traffic_class_store(struct kobject *kobj, struct kobj_attribute *file,
				   const char *text, size_t size)
{
	struct lab_ib *ib = owner_of(kobj);
	int class, err;

	if (kstrtoint(text, 0, &class) || class > 255)
		return -EINVAL;
	err = port_begin_write(ib->port, SETTING_TRAFFIC_CLASS);
	if (!err)
		ib->traffic_class = max(class, -1);
	return err < 0 ? err : size;
}

static struct kobj_attribute traffic_class_file = __ATTR_RW(traffic_class);

int qos_add(struct lab_ib *ib)
{
	struct port *port = ib->port;

	ib->traffic_class = -1;
	ib->cc_params = debugfs_create_dir("cc_params", port->debugfs);
	debugfs_create_file("np_cnp_dscp", 0600, ib->cc_params, port, &cnp_dscp_ops);
	debugfs_create_file("np_cnp_prio", 0600, ib->cc_params, port, &cnp_priority_ops);
	debugfs_create_file("np_cnp_prio_mode", 0600, ib->cc_params, port, &cnp_mode_ops);
	if (!port->ofed || !port->netdev)
		return 0;
	ib->tc = kobject_create_and_add("tc", &ib->device.dev.kobj);
	ib->tc_port = ib->tc ? kobject_create_and_add("1", ib->tc) : NULL;
	return ib->tc_port ? sysfs_create_file(ib->tc_port, &traffic_class_file.attr) : -ENOMEM;
}

void qos_remove(struct lab_ib *ib)
{
	kobject_put(ib->tc_port);
	kobject_put(ib->tc);
	debugfs_remove(ib->cc_params);
}
