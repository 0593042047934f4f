// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The files that NVIDIA's OFED driver has and Debian's lacks, laid over Debian's: a netdev's ecn/
 * and an RDMA device's tc/1/traffic_class. Numbers are cut to their field, never refused.
 */
#include <linux/mlx5/driver.h>
#include <linux/module.h>
#include <rdma/ib_verbs.h>

#include "lab_register.h"

#define FOLDERS 7
#define SELECT_CNP_DSCP BIT(3)
#define SELECT_CNP_PRIORITY BIT(4)

/* As the firmware numbers them. */
enum point {
	REACTION_POINT = 1,
	NOTIFICATION_POINT
};

struct folder {
	struct kobject kobj;
	struct mlx5_core_dev *card;
	enum point point;
};

struct port {
	struct mlx5_core_dev *card;
	struct kobject *folders[FOLDERS];
	int count;
};

static const struct attribute traffic_class = { "traffic_class", 0644 };
static const struct attribute cnp_dscp = { "cnp_dscp", 0644 };
static const struct attribute cnp_priority = { "cnp_802p_prio", 0644 };
static const struct attribute enable[] = {
	{ "0", 0644 }, { "1", 0644 }, { "2", 0644 }, { "3", 0644 },
	{ "4", 0644 }, { "5", 0644 }, { "6", 0644 }, { "7", 0644 },
};

static int access_class(struct folder *folder, int *class, bool write)
{
	__be32 in = cpu_to_be32(*class), out;
	int err = mlx5_core_access_reg(folder->card, &in, sizeof(in), &out, sizeof(out),
				       MLX5_REG_LAB_TRAFFIC_CLASS, 0, write);

	*class = be32_to_cpu(out);
	return err;
}

static ssize_t show_class(struct folder *folder, char *text)
{
	int class = 0, err = access_class(folder, &class, false);

	return err || class < 0 ? err : sysfs_emit(text, "Global tclass=%d\n", class);
}

static int store_class(struct folder *folder, const char *text)
{
	int class;

	if (kstrtoint(text, 0, &class) || class > U8_MAX)
		return -EINVAL;
	return access_class(folder, &class, true);
}

static ssize_t show_cnp(struct folder *folder, const struct attribute *file, char *text)
{
	u32 in[MLX5_ST_SZ_DW(query_cong_params_in)] = {};
	u32 out[MLX5_ST_SZ_DW(query_cong_params_out)];
	void *found = MLX5_ADDR_OF(query_cong_params_out, out, congestion_parameters);
	int err;

	MLX5_SET(query_cong_params_in, in, opcode, MLX5_CMD_OP_QUERY_CONG_PARAMS);
	MLX5_SET(query_cong_params_in, in, cong_protocol, NOTIFICATION_POINT);
	err = mlx5_cmd_exec_inout(folder->card, query_cong_params, in, out);
	if (err)
		return err;
	if (file == &cnp_dscp)
		return sysfs_emit(text, "%u\n",
				  MLX5_GET(cong_control_r_roce_ecn_np, found, cnp_dscp));
	return sysfs_emit(text, "%u\n", MLX5_GET(cong_control_r_roce_ecn_np, found, cnp_802p_prio));
}

static int store_cnp(struct folder *folder, const struct attribute *file, u32 value)
{
	u32 in[MLX5_ST_SZ_DW(modify_cong_params_in)] = {};
	void *wanted = MLX5_ADDR_OF(modify_cong_params_in, in, congestion_parameters);
	__be32 *selected = MLX5_ADDR_OF(modify_cong_params_in, in, field_select);

	MLX5_SET(modify_cong_params_in, in, opcode, MLX5_CMD_OP_MODIFY_CONG_PARAMS);
	MLX5_SET(modify_cong_params_in, in, cong_protocol, NOTIFICATION_POINT);
	*selected = cpu_to_be32(file == &cnp_dscp ? SELECT_CNP_DSCP : SELECT_CNP_PRIORITY);
	MLX5_SET(cong_control_r_roce_ecn_np, wanted, cnp_dscp, value);
	MLX5_SET(cong_control_r_roce_ecn_np, wanted, cnp_802p_prio, value);
	return mlx5_cmd_exec_in(folder->card, modify_cong_params, in);
}

/* After a failed query OFED's file is empty. */
static ssize_t show_enable(struct folder *folder, int priority, char *text)
{
	u32 in[MLX5_ST_SZ_DW(query_cong_status_in)] = {};
	u32 out[MLX5_ST_SZ_DW(query_cong_status_out)];

	MLX5_SET(query_cong_status_in, in, opcode, MLX5_CMD_OP_QUERY_CONG_STATUS);
	MLX5_SET(query_cong_status_in, in, cong_protocol, folder->point);
	MLX5_SET(query_cong_status_in, in, priority, priority);
	if (mlx5_cmd_exec_inout(folder->card, query_cong_status, in, out))
		return 0;
	return sysfs_emit(text, "%u\n", MLX5_GET(query_cong_status_out, out, enable));
}

static int store_enable(struct folder *folder, int priority, u32 value)
{
	u32 in[MLX5_ST_SZ_DW(modify_cong_status_in)] = {};

	MLX5_SET(modify_cong_status_in, in, opcode, MLX5_CMD_OP_MODIFY_CONG_STATUS);
	MLX5_SET(modify_cong_status_in, in, cong_protocol, folder->point);
	MLX5_SET(modify_cong_status_in, in, priority, priority);
	MLX5_SET(modify_cong_status_in, in, enable, value);
	return mlx5_cmd_exec_in(folder->card, modify_cong_status, in);
}

static ssize_t show(struct kobject *kobj, struct attribute *file, char *text)
{
	struct folder *folder = container_of(kobj, struct folder, kobj);

	if (file == &traffic_class)
		return show_class(folder, text);
	if (file == &cnp_dscp || file == &cnp_priority)
		return show_cnp(folder, file, text);
	return show_enable(folder, file - enable, text);
}

static ssize_t store(struct kobject *kobj, struct attribute *file, const char *text, size_t size)
{
	struct folder *folder = container_of(kobj, struct folder, kobj);
	u32 value = simple_strtoul(text, NULL, 10);

	if (file == &traffic_class)
		return store_class(folder, text) ?: size;
	if (file == &cnp_dscp || file == &cnp_priority)
		return store_cnp(folder, file, value) ?: size;
	return store_enable(folder, file - enable, value) ?: size;
}

static void release(struct kobject *kobj)
{
	kfree(container_of(kobj, struct folder, kobj));
}

static const struct sysfs_ops folder_ops = { .show = show, .store = store };
static struct kobj_type folder_type = { .sysfs_ops = &folder_ops, .release = release };

/* A failure is the lab's own, and the kernel warning fails the running case. */
static struct kobject *add_folder(struct port *port, struct kobject *parent, const char *name,
				  enum point point)
{
	struct folder *folder = kzalloc(sizeof(*folder), GFP_KERNEL | __GFP_NOFAIL);

	folder->card = port->card;
	folder->point = point;
	WARN_ON(kobject_init_and_add(&folder->kobj, &folder_type, parent, name));
	return port->folders[port->count++] = &folder->kobj;
}

static void add_point(struct port *port, struct kobject *ecn, const char *name, enum point point)
{
	struct kobject *top = add_folder(port, ecn, name, point);
	struct kobject *priorities = add_folder(port, top, "enable", point);

	for (size_t i = 0; i < ARRAY_SIZE(enable); i++)
		WARN_ON(sysfs_create_file(priorities, &enable[i]));
	if (point == NOTIFICATION_POINT)
		WARN_ON(sysfs_create_file(top, &cnp_dscp) || sysfs_create_file(top, &cnp_priority));
}

static struct ib_client client;

static int add_port(struct ib_device *device)
{
	struct mlx5_core_dev *card = dev_get_drvdata(device->dev.parent);
	struct net_device *netdev = card->mlx5e_res.uplink_netdev;
	struct kobject *ecn, *tc;
	struct port *port;

	if (!netdev)
		return -EOPNOTSUPP;
	port = kzalloc(sizeof(*port), GFP_KERNEL | __GFP_NOFAIL);
	port->card = card;
	ecn = add_folder(port, &netdev->dev.kobj, "ecn", 0);
	add_point(port, ecn, "roce_np", NOTIFICATION_POINT);
	add_point(port, ecn, "roce_rp", REACTION_POINT);
	tc = add_folder(port, &device->dev.kobj, "tc", 0);
	WARN_ON(sysfs_create_file(add_folder(port, tc, "1", 0), &traffic_class));
	ib_set_client_data(device, &client, port);
	return 0;
}

static void remove_port(struct ib_device *device, void *data)
{
	struct port *port = data;

	while (port->count--)
		kobject_put(port->folders[port->count]);
	kfree(port);
}

static struct ib_client client = { .name = "ofed_files", .add = add_port, .remove = remove_port };

static int __init ofed_files_init(void)
{
	return ib_register_client(&client);
}

static void __exit ofed_files_exit(void)
{
	ib_unregister_client(&client);
}

module_init(ofed_files_init);
module_exit(ofed_files_exit);
MODULE_LICENSE("GPL");
