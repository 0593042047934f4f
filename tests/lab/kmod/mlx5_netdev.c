// SPDX-License-Identifier: GPL-2.0-or-later
/* The Ethernet side of a port. Frames go to the netdev whose index is in the `cable` knob. */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>

#include "mlx5.h"

static netdev_tx_t transmit(struct sk_buff *skb, struct net_device *netdev)
{
	struct net_device *peer;

	rcu_read_lock();
	peer = dev_get_by_index_rcu(dev_net(netdev), port_of(netdev)->knobs.cable);
	if (peer)
		dev_forward_skb(peer, skb);
	else
		kfree_skb(skb);
	rcu_read_unlock();
	return NETDEV_TX_OK;
}

/* `ip link set X carrier off` pulls the cable. */
static int change_carrier(struct net_device *netdev, bool on)
{
	if (on)
		netif_carrier_on(netdev);
	else
		netif_carrier_off(netdev);
	return 0;
}

static int change_mtu(struct net_device *netdev, int mtu)
{
	int err = port_begin_write(port_of(netdev), SETTING_MTU);

	if (!err)
		netdev->mtu = mtu;
	return min(err, 0);
}

static const struct net_device_ops netdev_ops = {
	.ndo_start_xmit = transmit,
	.ndo_change_carrier = change_carrier,
	.ndo_change_mtu = change_mtu,
	.ndo_set_mac_address = eth_mac_addr,
};

static int get_link_settings(struct net_device *netdev, struct ethtool_link_ksettings *settings)
{
	bool up = netif_carrier_ok(netdev);

	settings->base.speed = up ? SPEED_400000 : SPEED_UNKNOWN;
	settings->base.duplex = up ? DUPLEX_FULL : DUPLEX_UNKNOWN;
	return 0;
}

static int get_down_reason(struct net_device *netdev, struct ethtool_link_ext_state_info *info)
{
	if (netif_carrier_ok(netdev) || delayed_work_pending(&port_of(netdev)->retrain))
		return -ENODATA;
	info->link_ext_state = ETHTOOL_LINK_EXT_STATE_NO_CABLE;
	return 0;
}

static const struct ethtool_ops ethtool_ops = {
	.get_link = ethtool_op_get_link,
	.get_link_ext_state = get_down_reason,
	.get_link_ksettings = get_link_settings,
};

static void retrained(struct work_struct *work)
{
	netif_carrier_on(container_of(work, struct port, retrain.work)->netdev);
}

void netdev_bounce(struct port *port)
{
	if (!netif_carrier_ok(port->netdev))
		return;
	netif_carrier_off(port->netdev);
	port->knobs.link_downed++;
	schedule_delayed_work(&port->retrain, msecs_to_jiffies(port->knobs.retrain_ms));
}

int netdev_add(struct port *port)
{
	struct pci_dev *pdev = port->pdev;
	u8 mac[ETH_ALEN] = { 2, 0, 0, 0, pdev->bus->number, pdev->devfn };
	struct net_device *netdev = alloc_etherdev(sizeof(port));
	int err;

	if (!netdev)
		return -ENOMEM;
	*(struct port **)netdev_priv(netdev) = port;
	port->netdev = netdev;
	INIT_DELAYED_WORK(&port->retrain, retrained);
	/* The guest runs no udev, so this is the name that udev would give. */
	snprintf(netdev->name, IFNAMSIZ, "enp%us0f%u", pdev->bus->number, PCI_FUNC(pdev->devfn));
	SET_NETDEV_DEV(netdev, &pdev->dev);
	eth_hw_addr_set(netdev, mac);
	netdev->netdev_ops = &netdev_ops;
	netdev->ethtool_ops = &ethtool_ops;
	netdev->max_mtu = 9978;
	dcb_init(port);
	err = register_netdev(netdev);
	if (err) {
		free_netdev(netdev);
		return err;
	}
	netif_carrier_on(netdev);
	err = ecn_add(port);
	if (err)
		netdev_remove(port);
	return err;
}

void netdev_remove(struct port *port)
{
	ecn_remove(port);
	unregister_netdev(port->netdev);
	cancel_delayed_work_sync(&port->retrain);
	free_netdev(port->netdev);
}
