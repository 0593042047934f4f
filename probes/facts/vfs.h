/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The VFs and subfunctions of an Ethernet port that has no RoCE address of its own. */
#pragma once

/* clang-format off */
#define VF_FACTS(X) \
	X(number, vfs_usable)		/* with an RDMA device here, or lent */ \
	X(number, vfs_lent, .runs_on = true) /* to containers or guests */ \
	/* one whose netdev is here, and its RDMA device is not */ \
	X(text, vf_stranded, .is_label = true) \
	/* the one that has an address here; the rest is of it */ \
	X(text, vf_rdma, .is_label = true) \
	X(text, vf_netdev, .is_label = true) \
	X(number, vf_state) \
	X(number, vf_mtu) \
	X(number, vf_gid_index) \
	X(flag, vf_gid_is_ipv6)
/* clang-format on */
