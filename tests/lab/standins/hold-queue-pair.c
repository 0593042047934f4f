// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A job, as the kernel sees one: holds a queue pair on /dev/infiniband/uverbsN until killed.
 * It speaks to the kernel directly, because no provider library drives the model's queues.
 */
#include <err.h>
#include <fcntl.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

static void send_command(int fd, uint32_t command, const void *body, size_t size, size_t reply_size)
{
	struct ib_uverbs_cmd_hdr header = { command, (sizeof(header) + size) / 4, reply_size / 4 };
	char message[256];

	memcpy(message, &header, sizeof(header));
	memcpy(message + sizeof(header), body, size);
	if (write(fd, message, sizeof(header) + size) < 0)
		err(1, "verbs command %u", command);
}

#define CALL(fd, command, body, reply)            \
	((body).response = (uintptr_t)(&(reply)), \
	 send_command(fd, IB_USER_VERBS_CMD_##command, &(body), sizeof(body), sizeof(reply)))

int main(int argc, char **argv)
{
	struct ib_uverbs_get_context context = { 0 };
	struct ib_uverbs_alloc_pd pd = { 0 };
	struct ib_uverbs_create_cq cq = { .cqe = 1, .comp_channel = -1 };
	struct ib_uverbs_create_qp qp = { .qp_type = IB_UVERBS_QPT_RC };
	struct ib_uverbs_get_context_resp context_reply;
	struct ib_uverbs_alloc_pd_resp pd_reply = { 0 };
	struct ib_uverbs_create_cq_resp cq_reply = { 0 };
	struct ib_uverbs_create_qp_resp qp_reply;
	int fd;

	if (argc != 2)
		errx(2, "usage: hold-queue-pair DEVICE");
	fd = open(argv[1], O_RDWR);
	if (fd < 0)
		err(1, "%s", argv[1]);
	CALL(fd, GET_CONTEXT, context, context_reply);
	CALL(fd, ALLOC_PD, pd, pd_reply);
	CALL(fd, CREATE_CQ, cq, cq_reply);
	qp.pd_handle = pd_reply.pd_handle;
	qp.send_cq_handle = qp.recv_cq_handle = cq_reply.cq_handle;
	CALL(fd, CREATE_QP, qp, qp_reply);
	/* The child keeps the queue pair, so it exists once the caller goes on. */
	if (daemon(0, 0))
		err(1, "daemon");
	pause();
}
