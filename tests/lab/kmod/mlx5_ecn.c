// SPDX-License-Identifier: GPL-2.0-or-later
/* /sys/class/net/X/ecn/, which only OFED has. Values are cut to their field, never refused. */
#include "mlx5.h"

enum role {
	NOTIFICATION_POINT,
	REACTION_POINT
};

struct dir {
	struct kobject kobj;
	struct list_head list;
	struct port *port;
	enum role role;
};

static const struct attribute cnp_dscp = { "cnp_dscp", 0644 };
static const struct attribute cnp_priority = { "cnp_802p_prio", 0644 };
static const struct attribute enable[] = {
	{ "0", 0644 }, { "1", 0644 }, { "2", 0644 }, { "3", 0644 },
	{ "4", 0644 }, { "5", 0644 }, { "6", 0644 }, { "7", 0644 },
};

static u32 *enable_mask(struct dir *dir)
{
	struct congestion *congestion = &dir->port->congestion;

	return dir->role == NOTIFICATION_POINT ? &congestion->np_enable : &congestion->rp_enable;
}

static ssize_t show(struct kobject *kobj, struct attribute *file, char *text)
{
	struct dir *dir = container_of(kobj, struct dir, kobj);

	if (file == &cnp_dscp)
		return sysfs_emit(text, "%u\n", dir->port->congestion.cnp_dscp);
	if (file == &cnp_priority)
		return sysfs_emit(text, "%u\n", dir->port->congestion.cnp_priority);
	return sysfs_emit(text, "%u\n", *enable_mask(dir) >> (file - enable) & 1);
}

static ssize_t store(struct kobject *kobj, struct attribute *file, const char *text, size_t size)
{
	struct dir *dir = container_of(kobj, struct dir, kobj);
	struct congestion *congestion = &dir->port->congestion;
	u32 value = simple_strtoul(text, NULL, 10);
	enum setting setting = SETTING_ECN;
	int err;

	if (file == &cnp_dscp)
		setting = SETTING_CNP_DSCP;
	if (file == &cnp_priority)
		setting = SETTING_CNP_PRIORITY;
	err = port_begin_write(dir->port, setting);
	if (err)
		return err < 0 ? err : size;
	if (file == &cnp_dscp) {
		congestion->cnp_dscp = value & 63;
	} else if (file == &cnp_priority) {
		congestion->cnp_priority = value & 7;
		congestion->cnp_priority_mode = 0;
	} else {
		*enable_mask(dir) &= ~BIT(file - enable);
		*enable_mask(dir) |= (value & 1) << (file - enable);
	}
	return size;
}

static void release(struct kobject *kobj)
{
	kfree(container_of(kobj, struct dir, kobj));
}

static const struct sysfs_ops dir_ops = { .show = show, .store = store };
static struct kobj_type dir_type = { .sysfs_ops = &dir_ops, .release = release };

/* NULL on failure, and for a parent that failed. */
static struct kobject *add_dir(struct port *port, struct kobject *parent, const char *name,
			       enum role role)
{
	struct dir *dir = parent ? kzalloc(sizeof(*dir), GFP_KERNEL) : NULL;

	if (!dir)
		return NULL;
	dir->port = port;
	dir->role = role;
	list_add(&dir->list, &port->ecn_dirs);
	return kobject_init_and_add(&dir->kobj, &dir_type, parent, name) ? NULL : &dir->kobj;
}

static int add_role(struct port *port, struct kobject *ecn, const char *name, enum role role)
{
	struct kobject *top = add_dir(port, ecn, name, role);
	struct kobject *priorities = add_dir(port, top, "enable", role);
	int i, err = priorities ? 0 : -ENOMEM;

	for (i = 0; !err && i < ARRAY_SIZE(enable); i++)
		err = sysfs_create_file(priorities, &enable[i]);
	if (err || role == REACTION_POINT)
		return err;
	return sysfs_create_file(top, &cnp_dscp) ?: sysfs_create_file(top, &cnp_priority);
}

int ecn_add(struct port *port)
{
	struct kobject *ecn;

	INIT_LIST_HEAD(&port->ecn_dirs);
	if (!port->ofed)
		return 0;
	ecn = add_dir(port, &port->netdev->dev.kobj, "ecn", NOTIFICATION_POINT);
	return add_role(port, ecn, "roce_np", NOTIFICATION_POINT)
		       ?: add_role(port, ecn, "roce_rp", REACTION_POINT);
}

void ecn_remove(struct port *port)
{
	struct dir *dir, *next;

	list_for_each_entry_safe(dir, next, &port->ecn_dirs, list)
		kobject_put(&dir->kobj);
}
