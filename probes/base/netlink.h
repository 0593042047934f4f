/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One netlink request and its answers, with libnl's codes turned into errnos. */
#pragma once

#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>

#include "probes/base/memory.h"

static inline void release_message(struct nl_msg **message)
{
	nlmsg_free(*message);
}

/* A request to a family of generic netlink, to add attributes to. NULL without that family. */
struct nl_msg *netlink_generic_message(const char *family_name, int command);

typedef void netlink_reader(struct nlmsghdr *answer, void *context);

/*
 * Sends the request and gives each answer to `reader` (which may be NULL), up to the
 * acknowledgement or the end of the dump. Each call has its own socket, so no call can take an
 * earlier one's acknowledgement for its own. -EINTR: the list changed while it was dumped.
 */
int netlink_request(int protocol, struct nl_msg *request, netlink_reader *reader, void *context);

/* Gives `reader` each of the kernel's addresses, rules or the like, of all families. */
int netlink_route_dump(int type, size_t header_size, netlink_reader *reader, void *context);

/* The 32-bit attribute of that type, or `otherwise`. */
uint32_t netlink_u32(struct nlmsghdr *answer, int header_size, int type, uint32_t otherwise);
