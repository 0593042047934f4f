// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/base/netlink.h"

#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#define DUMP_TRIES 5

struct exchange {
	netlink_reader *reader;
	void *context;
	bool done, interrupted;
	int error;
};

static int on_answer(struct nl_msg *message, void *data)
{
	const struct exchange *exchange = data;

	if (exchange->reader)
		exchange->reader(nlmsg_hdr(message), exchange->context);
	return NL_OK;
}

static int on_end(struct nl_msg *message, void *data)
{
	const struct nlmsghdr *header = nlmsg_hdr(message);
	struct exchange *exchange = data;

	/* A dump that broke off ends like any other, but for the errno in its last message. */
	if (header->nlmsg_type == NLMSG_DONE &&
	    nlmsg_datalen(header) >= (int)sizeof(exchange->error))
		memcpy(&exchange->error, nlmsg_data(header), sizeof(exchange->error));
	exchange->done = true;
	return NL_STOP;
}

static int on_interruption(struct nl_msg *message, void *data)
{
	((struct exchange *)data)->interrupted = true;
	return NL_OK;
}

/* libnl's own translation merges errnos that the callers must tell apart. */
static int on_error(struct sockaddr_nl *from, struct nlmsgerr *error, void *data)
{
	((struct exchange *)data)->error = error->error;
	return NL_STOP;
}

static void release_socket(struct nl_sock **socket)
{
	nl_socket_free(*socket);
}

/* A connected socket, or NULL with errno set. */
static struct nl_sock *netlink_open(int protocol)
{
	struct nl_sock *socket = must(nl_socket_alloc());
	int saved;

	errno = EIO;
	if (nl_connect(socket, protocol) == 0) {
		nl_socket_enable_msg_peek(socket);
		return socket;
	}
	saved = errno;
	nl_socket_free(socket);
	errno = saved;
	return NULL;
}

struct nl_msg *netlink_generic_message(const char *family_name, int command)
{
	AUTO(release_socket) struct nl_sock *socket = netlink_open(NETLINK_GENERIC);
	int family = socket ? genl_ctrl_resolve(socket, family_name) : -1;
	struct nl_msg *request;

	if (family < 0)
		return NULL;
	request = must(nlmsg_alloc());
	genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, 0, command, 1);
	return request;
}

int netlink_request(int protocol, struct nl_msg *request, netlink_reader *reader, void *context)
{
	AUTO(release_socket) struct nl_sock *socket = netlink_open(protocol);
	struct exchange exchange = { .reader = reader, .context = context };

	if (!socket)
		return -errno;
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, on_answer, &exchange);
	nl_socket_modify_cb(socket, NL_CB_ACK, NL_CB_CUSTOM, on_end, &exchange);
	nl_socket_modify_cb(socket, NL_CB_FINISH, NL_CB_CUSTOM, on_end, &exchange);
	nl_socket_modify_cb(socket, NL_CB_DUMP_INTR, NL_CB_CUSTOM, on_interruption, &exchange);
	nl_socket_modify_err_cb(socket, NL_CB_CUSTOM, on_error, &exchange);
	if (nl_send_auto(socket, request) < 0)
		return -EIO;
	while (!exchange.done)
		if (nl_recvmsgs_default(socket) < 0)
			return exchange.error < 0 ? exchange.error : -EIO;
	if (exchange.error < 0)
		return exchange.error;
	return exchange.interrupted ? -EINTR : 0;
}

struct answers {
	struct nlmsghdr **list;
	size_t count;
};

static void keep_answer(struct nlmsghdr *answer, void *context)
{
	struct answers *answers = context;

	append(answers->list, answers->count,
	       memcpy(alloc_zeroed(answer->nlmsg_len), answer, answer->nlmsg_len));
}

static void answers_free(struct answers *answers)
{
	for_each_entry(answer, answers->list, answers->count)
		free(*answer);
	free(answers->list);
	*answers = (struct answers){ 0 };
}

static int dump_once(int type, size_t header_size, struct answers *ret_answers)
{
	AUTO(release_message) struct nl_msg *request = must(nlmsg_alloc_simple(type, NLM_F_DUMP));

	memset(must(nlmsg_reserve(request, header_size, NLMSG_ALIGNTO)), 0, header_size);
	answers_free(ret_answers);
	return netlink_request(NETLINK_ROUTE, request, keep_answer, ret_answers);
}

int netlink_route_dump(int type, size_t header_size, netlink_reader *reader, void *context)
{
	AUTO(answers_free) struct answers answers = { 0 };
	int r = -EINTR;

	for (int tries = 0; r == -EINTR && tries < DUMP_TRIES; tries++)
		r = dump_once(type, header_size, &answers);
	/*
	 * Where containers come and go all the time, the last list is as good as any can be. And a
	 * kernel that has no such objects has none to lose.
	 */
	if (r < 0 && r != -EINTR && r != -EOPNOTSUPP)
		return r;
	for_each_entry(answer, answers.list, answers.count)
		reader(*answer, context);
	return 0;
}

uint32_t netlink_u32(struct nlmsghdr *answer, int header_size, int type, uint32_t otherwise)
{
	const struct nlattr *attribute = nlmsg_find_attr(answer, header_size, type);

	return attribute ? nla_get_u32(attribute) : otherwise;
}
