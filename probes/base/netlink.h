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

static inline void release_socket(struct nl_sock **socket)
{
	nl_socket_free(*socket);
}

/* A connected socket, or NULL with errno set. */
struct nl_sock *netlink_open(int protocol);

/* A request to a family of generic netlink, to add attributes to. NULL without that family. */
struct nl_msg *netlink_generic_message(const char *family_name, int command);

typedef void netlink_reader(struct nlmsghdr *answer, void *context);

/*
 * Sends the request and gives each answer to `reader` (which may be NULL), up to the
 * acknowledgement or the end of the dump. Each call has its own socket, so no call can take an
 * earlier one's acknowledgement for its own.
 */
int netlink_request(int protocol, struct nl_msg *request, netlink_reader *reader, void *context);
