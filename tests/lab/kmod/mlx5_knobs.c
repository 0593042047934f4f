// SPDX-License-Identifier: GPL-2.0-or-later
/* The faults of each port. They are in sysfs, because lockdown closes debugfs. */
#include <linux/sched/signal.h>
#include <rdma/ib_verbs.h>

#include "mlx5.h"

static const char *const setting_names[] = {
	[SETTING_NONE] = "none",
	[SETTING_DCBX] = "dcbx",
	[SETTING_DSCP_MAP] = "dscp_map",
	[SETTING_ETS] = "ets",
	[SETTING_PFC] = "pfc",
	[SETTING_ECN] = "ecn",
	[SETTING_CNP_DSCP] = "cnp_dscp",
	[SETTING_CNP_PRIORITY] = "cnp_priority",
	[SETTING_TRAFFIC_CLASS] = "traffic_class",
	[SETTING_MTU] = "mtu",
};

enum form {
	NUMBER,
	SETTING,
	MAP
};

struct knob {
	struct attribute attribute;
	enum form form;
	size_t offset; /* in struct port */
};

/* clang-format off */
#define KNOB(name, form) { { #name, 0644 }, form, offsetof(struct port, knobs.name) }
/* clang-format on */

static const struct knob knobs[] = {
	KNOB(refuse, SETTING),
	KNOB(ignore, SETTING),
	KNOB(signal_at, SETTING),
	KNOB(signal, NUMBER),
	KNOB(signal_skip, NUMBER),
	KNOB(stall_rdma, NUMBER),
	KNOB(stall_dcb, NUMBER),
	KNOB(writes, NUMBER),
	KNOB(retrain_ms, NUMBER),
	KNOB(cable, NUMBER),
	KNOB(state, NUMBER),
	KNOB(phys_state, NUMBER),
	KNOB(width, NUMBER),
	KNOB(speed, NUMBER),
	KNOB(sm_lid, NUMBER),
	KNOB(link_downed, NUMBER),
	KNOB(symbol_error, NUMBER),
	{ { "hardware_dscp_map", 0444 }, MAP, offsetof(struct port, dscp_map) },
};

static struct kobject *root;

static ssize_t show(struct kobject *kobj, struct attribute *attribute, char *text)
{
	const struct knob *knob = container_of(attribute, struct knob, attribute);
	void *value = (void *)container_of(kobj, struct port, kobj) + knob->offset;
	int dscp;

	if (knob->form == NUMBER)
		return sysfs_emit(text, "%u\n", *(u32 *)value);
	if (knob->form == SETTING)
		return sysfs_emit(text, "%s\n", setting_names[*(u32 *)value]);
	for (dscp = 0; dscp < DSCP_VALUES; dscp++)
		text[dscp] = '0' + ((u8 *)value)[dscp];
	text[dscp] = '\n';
	return DSCP_VALUES + 1;
}

static ssize_t store(struct kobject *kobj, struct attribute *attribute, const char *text,
		     size_t size)
{
	const struct knob *knob = container_of(attribute, struct knob, attribute);
	struct port *port = container_of(kobj, struct port, kobj);
	int value;

	if (knob->form == SETTING)
		value = sysfs_match_string(setting_names, text);
	else if (kstrtoint(text, 0, &value))
		return -EINVAL;
	if (value < 0 || knob->form == MAP)
		return -EINVAL;
	*(u32 *)((void *)port + knob->offset) = value;
	wake_up_all(&port->knob_turned);
	return size;
}

static void release(struct kobject *kobj)
{
	kfree(container_of(kobj, struct port, kobj));
}

static const struct sysfs_ops knob_ops = { .show = show, .store = store };
static struct kobj_type port_type = { .sysfs_ops = &knob_ops, .release = release };

struct port *port_new(struct pci_dev *pdev)
{
	struct port *port = kzalloc(sizeof(*port), GFP_KERNEL);
	int i, err;

	if (!port)
		return NULL;
	port->pdev = pdev;
	init_waitqueue_head(&port->knob_turned);
	port->knobs = (struct knobs){
		.signal = SIGKILL,
		.retrain_ms = 100,
		.state = IB_PORT_ACTIVE,
		.phys_state = IB_PORT_PHYS_STATE_LINK_UP,
		.width = IB_WIDTH_4X,
		.speed = IB_SPEED_NDR,
		.sm_lid = 1,
	};
	err = kobject_init_and_add(&port->kobj, &port_type, root, "%s", pci_name(pdev));
	for (i = 0; !err && i < ARRAY_SIZE(knobs); i++)
		err = sysfs_create_file(&port->kobj, &knobs[i].attribute);
	if (!err)
		return port;
	kobject_put(&port->kobj);
	return NULL;
}

/* The whole process group gets the signal, since the writer may be a forked worker. */
static void signal_writer(struct knobs *knobs)
{
	if (knobs->signal_skip) {
		knobs->signal_skip--;
		return;
	}
	knobs->signal_at = SETTING_NONE;
	kill_pgrp(task_pgrp(current), knobs->signal, 1);
}

int port_begin_write(struct port *port, enum setting setting)
{
	port->knobs.writes++;
	if (port->knobs.signal_at == setting)
		signal_writer(&port->knobs);
	if (port->knobs.refuse == setting)
		return -EINVAL;
	return port->knobs.ignore == setting;
}
EXPORT_SYMBOL_GPL(port_begin_write);

void port_stall(struct port *port, const u32 *knob)
{
	wait_event(port->knob_turned, !READ_ONCE(*knob));
}
EXPORT_SYMBOL_GPL(port_stall);

int knobs_init(void)
{
	root = kobject_create_and_add("lab", kernel_kobj);
	return root ? 0 : -ENOMEM;
}

void knobs_exit(void)
{
	kobject_put(root);
}
