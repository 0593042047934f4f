/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a command needs to know of a machine. Whatever nobody wants is not read. */
#pragma once

enum want {
	WANT_HEALTH = 1 << 0,	    /* all that the checks of a node judge from local files */
	WANT_QOS = 1 << 1,	    /* that part of the health which DCB writes change */
	WANT_TOS = 1 << 2,	    /* senders' defaults; this takes a mkdir in configfs */
	WANT_USERS = 1 << 3,	    /* who is using a port, for the guards */
	WANT_EVERY_PORT = 1 << 4,   /* every setting of every port, whatever the policy says now */
	WANT_FABRIC = 1 << 5,	    /* the subnet manager's answers; this sends packets */
	WANT_SHARP = 1 << 6,	    /* and its record of an aggregation manager */
	WANT_NEIGHBOURS = 1 << 7,   /* the switches of Ethernet rails; this runs lldpctl */
	WANT_LOCALITY = 1 << 8,	    /* the CPUs beside each device; slow on a large host */
	WANT_DEVICE_FILES = 1 << 9, /* which device file is which GPU */
	WANT_TRANSPORT = 1 << 10,   /* RDMA's counters of traffic and loss */
	WANT_CABLES = 1 << 11,	    /* the modules' memory, over their slow bus */
	WANT_NVCONFIG = 1 << 12,    /* the firmware settings that the policy pins; runs mstconfig */
	WANT_STATISTICS = 1 << 13,  /* the ports' counters: a third of a card's firmware commands */
	WANT_REUSE = 1 << 14,	    /* the last check's QoS and statistics, while they hold */
	WANT_GPUS_AWAKE = 1 << 15,  /* their health, even if asking for it starts them */
	WANT_PARTS = 1 << 16,	    /* serial numbers and addresses that no check judges */

	/* All that a verdict rests on. */
	WANT_VERDICT = WANT_HEALTH | WANT_STATISTICS,
	/* What a job's prolog has no time for, and takes from an earlier run if it judges it. */
	WANT_SLOW = WANT_FABRIC | WANT_TRANSPORT | WANT_CABLES | WANT_PARTS,
	/* What a plain check takes from an earlier run too. */
	WANT_PROGRAMS = WANT_NEIGHBOURS | WANT_NVCONFIG,
};

/* How much of a NIC function is of interest. Each level includes those before it. */
enum interest {
	INTEREST_NONE,
	INTEREST_PORT,
	INTEREST_JUDGED_PORT,
	INTEREST_RAIL
};
