// SPDX-License-Identifier: GPL-2.0-or-later
/* The stand-in for mlx5_ib: what the RDMA core asks of a device and its port. */
#include <linux/module.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_pma.h>

#include "mlx5_ib.h"

#define ROCE_GIDS 16

static bool roce = true;
module_param(roce, bool, 0644);
MODULE_PARM_DESC(roce, "give Ethernet ports an RDMA device; 0 leaves them to Soft-RoCE");

/* On a card these queries are firmware commands, which can hang. */
static struct port *ask_firmware(struct ib_device *device)
{
	struct port *port = lab_ib_of(device)->port;

	port_stall(port, &port->knobs.stall_rdma);
	return port;
}

static int query_device(struct ib_device *device, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	*attr = (struct ib_device_attr){
		.fw_ver = 28ull << 32 | 39 << 16 | 1002,
		.sys_image_guid = device->node_guid,
		.vendor_id = 0x02c9,
		.vendor_part_id = ask_firmware(device)->pdev->device,
		.max_pkeys = 1,
		.max_qp = 16,
		.max_qp_wr = 4096,
		.max_cq = 16,
		.max_cqe = 4096,
		.max_pd = 16,
		.max_send_sge = 2,
		.max_recv_sge = 2,
		.kernel_cap_flags = IBK_LOCAL_DMA_LKEY,
	};
	return 0;
}

static void describe_ethernet(const struct net_device *netdev, struct ib_port_attr *attr)
{
	attr->ip_gids = true;
	attr->gid_tbl_len = ROCE_GIDS;
	attr->active_mtu = iboe_get_mtu(netdev->mtu);
	if (netif_running(netdev) && netif_carrier_ok(netdev))
		return;
	/* mlx5 says this of a pulled cable too, and falls back to 40 Gb/s. */
	attr->state = IB_PORT_DOWN;
	attr->phys_state = IB_PORT_PHYS_STATE_DISABLED;
	attr->active_speed = IB_SPEED_QDR;
}

static int query_port(struct ib_device *device, u32 number, struct ib_port_attr *attr)
{
	struct port *port = ask_firmware(device);

	attr->state = port->knobs.state;
	attr->phys_state = port->knobs.phys_state;
	attr->active_speed = port->knobs.speed;
	attr->active_width = port->knobs.width;
	attr->max_mtu = attr->active_mtu = IB_MTU_4096;
	attr->gid_tbl_len = attr->pkey_tbl_len = 1;
	if (port->netdev) {
		describe_ethernet(port->netdev, attr);
	} else {
		attr->lid = port->pdev->bus->number;
		attr->sm_lid = port->knobs.sm_lid;
	}
	return 0;
}

static int get_immutable(struct ib_device *device, u32 number, struct ib_port_immutable *fixed)
{
	bool ethernet = lab_ib_of(device)->port->netdev;

	fixed->core_cap_flags =
		ethernet ? RDMA_CORE_PORT_IBA_ROCE | RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP
			 : RDMA_CORE_PORT_IBA_IB;
	fixed->gid_tbl_len = ethernet ? ROCE_GIDS : 1;
	fixed->pkey_tbl_len = 1;
	fixed->max_mad_size = IB_MGMT_MAD_SIZE;
	return 0;
}

static enum rdma_link_layer get_link_layer(struct ib_device *device, u32 number)
{
	return lab_ib_of(device)->port->netdev ? IB_LINK_LAYER_ETHERNET : IB_LINK_LAYER_INFINIBAND;
}

static int query_gid(struct ib_device *device, u32 number, int index, union ib_gid *gid)
{
	gid->global.subnet_prefix = cpu_to_be64(0xfe80ull << 48);
	gid->global.interface_id = device->node_guid;
	return 0;
}

static int query_pkey(struct ib_device *device, u32 number, u16 index, u16 *pkey)
{
	*pkey = IB_DEFAULT_PKEY_FULL;
	return 0;
}

static void get_firmware(struct ib_device *device, char *text)
{
	strscpy(text, "28.39.1002", IB_FW_VERSION_NAME_MAX);
}

/* The RDMA core fills ports/1/counters/ through this. Counters stop at their ceiling. */
static int process_mad(struct ib_device *device, int flags, u32 number, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *out_size, u16 *out_pkey)
{
	struct ib_pma_portcounters *counters = (void *)((struct ib_pma_mad *)out)->data;
	struct knobs *knobs = &ask_firmware(device)->knobs;

	if (in->mad_hdr.mgmt_class != IB_MGMT_CLASS_PERF_MGMT)
		return IB_MAD_RESULT_FAILURE;
	memset(out, 0, sizeof(*out));
	out->mad_hdr = in->mad_hdr;
	out->mad_hdr.method = IB_MGMT_METHOD_GET_RESP;
	if (in->mad_hdr.attr_id == IB_PMA_PORT_COUNTERS) {
		counters->symbol_error_counter =
			cpu_to_be16(min_t(u32, knobs->symbol_error, U16_MAX));
		counters->link_downed_counter = min_t(u32, knobs->link_downed, U8_MAX);
	}
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

static ssize_t board_id_show(struct device *dev, struct device_attribute *attribute, char *text)
{
	struct lab_ib *ib = rdma_device_to_drv_device(dev, struct lab_ib, device);

	return sysfs_emit(text, "LAB_%04x\n", ib->port->pdev->device);
}

static DEVICE_ATTR_RO(board_id);
static struct attribute *device_files[] = { &dev_attr_board_id.attr, NULL };
static const struct attribute_group device_group = { .attrs = device_files };

static const struct ib_device_ops query_ops = {
	.owner = THIS_MODULE,
	/* libibverbs picks a provider by this, and siw's asks nothing of the kernel's driver. */
	.driver_id = RDMA_DRIVER_SIW,
	.uverbs_abi_ver = 1,
	.device_group = &device_group,
	.query_device = query_device,
	.query_port = query_port,
	.get_port_immutable = get_immutable,
	.get_link_layer = get_link_layer,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
	.get_dev_fw_str = get_firmware,
	.process_mad = process_mad,
};

static int register_device(struct lab_ib *ib)
{
	struct ib_device *device = &ib->device;
	struct port *port = ib->port;
	int err;

	device->node_type = RDMA_NODE_IB_CA;
	device->node_guid = cpu_to_be64(0x0002c90300000000ull | pci_dev_id(port->pdev));
	device->phys_port_cnt = 1;
	device->num_comp_vectors = 1;
	device->dev.parent = &port->pdev->dev;
	ib_set_device_ops(device, &query_ops);
	ib_set_device_ops(device, &verbs_ops);
	err = port->netdev ? ib_device_set_netdev(device, port->netdev, 1) : 0;
	return err ?: ib_register_device(device, "mlx5_%d", NULL);
}

/* A failure here is the lab's own, and the kernel warning fails the running case. */
static void add(struct port *port)
{
	struct lab_ib *ib;

	if (port->netdev && !roce)
		return;
	ib = ib_alloc_device(lab_ib, device);
	if (WARN_ON(!ib))
		return;
	ib->port = port;
	if (WARN_ON(register_device(ib))) {
		ib_dealloc_device(&ib->device);
		return;
	}
	WARN_ON(qos_add(ib));
	port->ib = ib;
}

static void remove(struct port *port)
{
	if (!port->ib)
		return;
	qos_remove(port->ib);
	ib_unregister_device(&port->ib->device);
	ib_dealloc_device(&port->ib->device);
	port->ib = NULL;
}

static const struct port_client client = { .add = add, .remove = remove };

static int __init mlx5_ib_init(void)
{
	port_set_client(&client);
	return 0;
}

static void __exit mlx5_ib_exit(void)
{
	port_set_client(NULL);
}

module_init(mlx5_ib_init);
module_exit(mlx5_ib_exit);
MODULE_LICENSE("GPL");
