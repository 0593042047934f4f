/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One function of the model ConnectX, shared by the stand-ins for mlx5_core and mlx5_ib. */
#pragma once

#include <linux/netdevice.h>
#include <linux/pci.h>
#include <net/dcbnl.h>

#define DSCP_VALUES 64

/* What a knob can single out. mlx5_knobs.c has their names. */
enum setting {
	SETTING_NONE,
	SETTING_DCBX,
	SETTING_DSCP_MAP,
	SETTING_ETS,
	SETTING_PFC,
	SETTING_ECN,
	SETTING_CNP_DSCP,
	SETTING_CNP_PRIORITY,
	SETTING_TRAFFIC_CLASS,
	SETTING_MTU,
};

/* The files of /sys/kernel/lab/ADDRESS/, which docs/lab.md explains. */
struct knobs {
	u32 refuse, ignore, signal_at; /* enum setting */
	u32 signal, signal_skip;
	u32 stall_rdma, stall_dcb;
	u32 writes, retrain_ms, cable;
	u32 state, phys_state, width, speed, sm_lid;
	u32 link_downed, symbol_error;
};

/* The congestion control registers, which both flavours of the driver show. */
struct congestion {
	u32 np_enable, rp_enable; /* masks of priorities */
	u32 cnp_dscp, cnp_priority, cnp_priority_mode;
};

struct port {
	struct kobject kobj; /* the knobs' directory, which owns this struct */
	struct list_head list;
	struct pci_dev *pdev;
	struct net_device *netdev; /* NULL on InfiniBand */
	struct dentry *debugfs;
	bool ofed;
	struct knobs knobs;
	wait_queue_head_t knob_turned;
	struct delayed_work retrain;

	u8 dcbx, pfc;
	u16 cable_length;
	struct ieee_ets ets;
	u8 dscp_map[DSCP_VALUES]; /* the hardware's, which DCB does not show */
	struct congestion congestion;
	struct list_head ecn_dirs;

	struct lab_ib *ib;
};

static inline struct port *port_of(struct net_device *netdev)
{
	return *(struct port **)netdev_priv(netdev);
}

/* mlx5_main.c: tells mlx5_ib of each port, present or later. NULL removes them all again. */
struct port_client {
	void (*add)(struct port *port);
	void (*remove)(struct port *port);
};

void port_set_client(const struct port_client *client);

/* mlx5_knobs.c */
int knobs_init(void);
void knobs_exit(void);
/* A zeroed port with its knobs, freed by kobject_put(). */
struct port *port_new(struct pci_dev *pdev);
/* Every write starts here: 0 to go on, 1 to report success and do nothing, or an errno. */
int port_begin_write(struct port *port, enum setting setting);
/* Sleeps while the knob is set, where no signal reaches, as a firmware command can. */
void port_stall(struct port *port, const u32 *knob);

/* mlx5_netdev.c */
int netdev_add(struct port *port);
void netdev_remove(struct port *port);
void netdev_bounce(struct port *port);

/* mlx5_dcb.c */
void dcb_init(struct port *port);

/* mlx5_ecn.c */
int ecn_add(struct port *port);
void ecn_remove(struct port *port);
