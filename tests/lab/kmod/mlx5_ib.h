/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The RDMA device of a port. It answers queries and moves no data. */
#pragma once

#include <rdma/ib_verbs.h>

#include "mlx5.h"

struct lab_ib {
	struct ib_device device;
	struct port *port;
	struct dentry *cc_params;
	struct kobject *tc, *tc_port;
	int traffic_class; /* -1: not set */
};

static inline struct lab_ib *lab_ib_of(struct ib_device *device)
{
	return container_of(device, struct lab_ib, device);
}

/* mlx5_ib_verbs.c */
extern const struct ib_device_ops verbs_ops;

/* mlx5_ib_qos.c */
int qos_add(struct lab_ib *ib);
void qos_remove(struct lab_ib *ib);
