/* SPDX-License-Identifier: GPL-2.0-or-later */
/* NCCL's settings in /etc/nccl.conf, and what it makes of a list of names. */
#pragma once

#include <stdbool.h>

/* NCCL drops further entries without a word, and keeps each name in a buffer of this size. */
#define NCCL_MOST_DEVICES 32
#define NCCL_MOST_INTERFACES 16
#define NCCL_NAME_SIZE 64
#define NCCL_ANY_PORT (-1)

/* A line that NCCL does not read as it was surely meant. */
enum nccl_slip {
	SLIP_EXPORT,
	SLIP_SPACE,	 /* before or after the name */
	SLIP_BYTE_ORDER, /* the mark, before the name */
	SLIP_UTF16,
	SLIP_QUOTES,
	SLIP_NO_NUMBER,
	SLIP_TRAILER, /* a space or a comment after a value that is text */
	SLIP_CARRIAGE_RETURN,
	SLIP_REPEATED, /* with another value */
};

/* What an entry of a GID table holds. */
enum gid_kind {
	GID_ROUTABLE,
	GID_EMPTY,
	GID_LINK_LOCAL,
	GID_ROCE_V1
};

extern const char *const nccl_slip_names[], *const gid_kind_names[];

/* Whether a value of NCCL_IB_HCA or NCCL_SOCKET_IFNAME selects that port of that device. */
bool nccl_list_selects(const char *list, int most_entries, const char *name, int port);

/* clang-format off */
/* A variable that the file does not set stays unseen, but for the first. */
#define NCCL_FACTS(X) \
	X(number, nccl_tc)		/* NCCL_IB_TC, as NCCL reads /etc/nccl.conf */ \
	X(flag, nccl_tc_foreign)	/* that value is not in railhead's block */ \
	X(flag, nccl_conf)		/* there is such a file */ \
	X(flag, nccl_ib_disable) \
	X(flag, nccl_dmabuf_enable) \
	X(number, nccl_gid_index) \
	X(text, nccl_net) \
	X(text, nccl_gdr_level) \
	X(paragraph, nccl_hca) \
	X(paragraph, nccl_socket_ifname) \
	X(paragraph, nccl_topo_file) \
	X(word, nccl_slip, .words = nccl_slip_names)	/* the first */ \
	X(number, nccl_slip_line) \
	X(text, nccl_slip_variable)

#define NCCL_SOCKET_FACTS(X) \
	X(flag, nccl_socket_found)	/* NCCL_SOCKET_IFNAME selects a usable interface */

#define NCCL_TOPOLOGY_FACTS(X) \
	X(flag, nccl_topo_file_found)
/* clang-format on */
