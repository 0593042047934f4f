// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Verbs that create objects and do nothing with them. The RDMA core attaches ib_umad and rdma_cm
 * only to a device that has them all, and it keeps the books on users' queue pairs itself.
 */
#include "mlx5_ib.h"

/* clang-format off */
/* INIT_RDMA_OBJ_SIZE() wants a wrapper around each object. */
struct lab_ah { struct ib_ah core; };
struct lab_cq { struct ib_cq core; };
struct lab_pd { struct ib_pd core; };
struct lab_qp { struct ib_qp core; };
struct lab_ucontext { struct ib_ucontext core; };

#define SUCCEED(name, ...) static int name(__VA_ARGS__) { return 0; }
SUCCEED(alloc_ucontext, struct ib_ucontext *context, struct ib_udata *udata)
SUCCEED(handle_pd, struct ib_pd *pd, struct ib_udata *udata)
SUCCEED(create_cq, struct ib_cq *cq, const struct ib_cq_init_attr *attr, struct ib_udata *udata)
SUCCEED(destroy_cq, struct ib_cq *cq, struct ib_udata *udata)
SUCCEED(poll_cq, struct ib_cq *cq, int count, struct ib_wc *wc)
SUCCEED(notify_cq, struct ib_cq *cq, enum ib_cq_notify_flags flags)
SUCCEED(modify_qp, struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
SUCCEED(query_qp, struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_qp_init_attr *init)
SUCCEED(destroy_qp, struct ib_qp *qp, struct ib_udata *udata)
SUCCEED(post_recv, struct ib_qp *qp, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
SUCCEED(create_ah, struct ib_ah *ah, struct rdma_ah_init_attr *attr, struct ib_udata *udata)
SUCCEED(destroy_ah, struct ib_ah *ah, u32 flags)
SUCCEED(dereg_mr, struct ib_mr *mr, struct ib_udata *udata)
SUCCEED(modify_port, struct ib_device *device, u32 port, int mask, struct ib_port_modify *change)
/* clang-format on */

static void dealloc_ucontext(struct ib_ucontext *context)
{
}

static int create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	static atomic_t last = ATOMIC_INIT(1);

	if (attr->qp_type == IB_QPT_SMI || attr->qp_type == IB_QPT_GSI)
		qp->qp_num = attr->qp_type == IB_QPT_GSI;
	else
		qp->qp_num = atomic_inc_return(&last);
	return 0;
}

static int post_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	*bad = wr;
	return -EOPNOTSUPP;
}

static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 address, int access,
				 struct ib_udata *udata)
{
	return ERR_PTR(-EOPNOTSUPP);
}

const struct ib_device_ops verbs_ops = {
	.alloc_ucontext = alloc_ucontext,
	.dealloc_ucontext = dealloc_ucontext,
	.alloc_pd = handle_pd,
	.dealloc_pd = handle_pd,
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.poll_cq = poll_cq,
	.req_notify_cq = notify_cq,
	.create_qp = create_qp,
	.modify_qp = modify_qp,
	.query_qp = query_qp,
	.destroy_qp = destroy_qp,
	.post_send = post_send,
	.post_recv = post_recv,
	.create_ah = create_ah,
	.create_user_ah = create_ah,
	.destroy_ah = destroy_ah,
	.get_dma_mr = get_dma_mr,
	.reg_user_mr = reg_user_mr,
	.dereg_mr = dereg_mr,
	.modify_port = modify_port,
	INIT_RDMA_OBJ_SIZE(ib_ah, lab_ah, core),
	INIT_RDMA_OBJ_SIZE(ib_cq, lab_cq, core),
	INIT_RDMA_OBJ_SIZE(ib_pd, lab_pd, core),
	INIT_RDMA_OBJ_SIZE(ib_qp, lab_qp, core),
	INIT_RDMA_OBJ_SIZE(ib_ucontext, lab_ucontext, core),
};
