// SPDX-License-Identifier: GPL-2.0-or-later
/* A NIC function's network interface in sysfs. */
#include <net/if.h>

#include "probes/machine/counters.h"
#include "probes/machine/reader.h"

static void read_netdev(const struct reading *reading)
{
	struct dir dir = netdev_dir(reading->root, reading->function);
	AUTO_CLOSE int held = dir_hold(&dir);
	struct nic *nic = &reading->function->nic;
	struct number flags = read_number(&dir, "flags", FACT_UNSEEN);

	nic->admin_up = known(flags) ? number_of(!!(flags.value & IFF_UP)) : flags;
	nic->mtu = read_number(&dir, "mtu", dir.live ? FACT_UNREADABLE : FACT_UNSEEN);
}

const struct reader netdev_reader = {
	.name = "netdev",
	.what = "its interface's flags and MTU",
	.facts = &netdev_block,
	.pass = PASS_DETAILS,
	.subject = EACH_PORT,
	.needs = WANT_HEALTH,
	.applies = has_netdev,
	.read = read_netdev,
};

/* In other modes a member stands by on purpose. */
static void read_bond(const struct reading *reading)
{
	struct dir dir = netdev_dir(reading->root, reading->function);
	struct text text = read_text(&dir, "master/bonding/mode", FACT_UNSEEN);
	struct nic *nic = &reading->function->nic;

	if (known(text) && !text_after(text.value, "802.3ad"))
		return;
	if (known(text))
		text = read_text(&dir, "bonding_slave/state", FACT_UNSEEN);
	nic->aggregated =
		(struct number){ .is = text.is, .value = text_equal(text.value, "active") };
}

static bool is_in_a_bond(const struct reading *reading)
{
	return known(reading->function->nic.bond);
}

const struct reader bond_reader = {
	.name = "bond",
	.what = "its state in its bond",
	.facts = &bond_block,
	.pass = PASS_DETAILS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.applies = is_in_a_bond,
	.read = read_bond,
};

static void read_carrier(const struct reading *reading)
{
	struct dir dir = netdev_dir(reading->root, reading->function);
	struct nic *nic = &reading->function->nic;

	/* The kernel refuses to show carrier and speed of an interface that is down. */
	if (is_false(nic->admin_up))
		nic->carrier = number_of(false);
	else
		nic->carrier = read_number(&dir, "carrier", FACT_UNSEEN);
}

const struct reader carrier_reader = {
	.name = "carrier",
	.what = "its carrier",
	.facts = &carrier_block,
	.pass = PASS_NETWORK,
	.subject = EACH_PORT,
	.needs = WANT_HEALTH,
	.flags = TAKES_NETWORK_LOCK,
	.applies = has_netdev,
	.read = read_carrier,
};

static bool may_have_speed(const struct reading *reading)
{
	const struct nic *nic = &reading->function->nic;

	return has_netdev(reading) && !is_false(nic->carrier) && !known(nic->qos_age);
}

static void read_speed(const struct reading *reading)
{
	struct dir dir = netdev_dir(reading->root, reading->function);
	struct number speed = read_number(&dir, "speed", FACT_UNSEEN);

	/* A driver that does not know it gives -1 or EINVAL, which a capture keeps as no text. */
	if (speed.value <= 0 &&
	    (known(speed) || speed.is.error == EINVAL || speed.is.error == ENODATA))
		speed = (struct number){ 0 };
	reading->function->nic.speed = speed;
}

const struct reader speed_reader = {
	.name = "speed",
	.what = "its speed",
	.facts = &speed_block,
	.pass = PASS_NETWORK,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.flags = ASKS_FIRMWARE | TAKES_NETWORK_LOCK,
	.applies = may_have_speed,
	.read = read_speed,
};

static void read_arp(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	struct dir dir = netdev_sysctl_dir(reading->root, nic);

	nic->arp_ignore = read_number(&dir, "arp_ignore", FACT_UNSEEN);
	nic->arp_announce = read_number(&dir, "arp_announce", FACT_UNSEEN);
	nic->rp_filter = read_number(&dir, "rp_filter", FACT_UNSEEN);
}

const struct reader arp_reader = {
	.name = "arp",
	.what = "its ARP settings",
	.facts = &arp_block,
	.pass = PASS_DETAILS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.flags = SOS_TOO,
	.applies = has_ethernet_netdev,
	.read = read_arp,
};

static void read_carrier_losses(const struct reading *reading)
{
	struct dir dir = netdev_dir(reading->root, reading->function);
	struct number changes = read_number(&dir, "carrier_changes", FACT_UNSEEN);
	struct nic *nic = &reading->function->nic;

	if (changes.value > 0 || unreadable(changes))
		nic->carrier_losses =
			(struct counter){ .is = changes.is, .value = changes.value / 2 };
	nic->link_life = netdev_link_life(&dir, changes);
}

const struct reader carrier_losses_reader = {
	.name = "carrier_losses",
	.what = "its count of carrier changes",
	.facts = &carrier_losses_block,
	.pass = PASS_DETAILS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.applies = has_ethernet_netdev,
	.read = read_carrier_losses,
};
