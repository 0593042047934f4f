// SPDX-License-Identifier: GPL-2.0-or-later
/* An RDMA device as jobs meet it: whether it opens, its active MTU, and whether it has DMA-BUF. */
#include "probes/base/libraries.h"
#include "probes/machine/reader.h"

static void read_mtu(struct ibv_context *context, struct nic *nic)
{
	for_each_entry(port, nic->ports, nic->port_count) {
		/* The exported call fills the older part of it, under another type's name. */
		struct ibv_port_attr attributes = { 0 };

		if (state_is_active(port->state) &&
		    libibverbs.query_port(context, port->number.value, (void *)&attributes) == 0 &&
		    attributes.active_mtu >= IBV_MTU_256 && attributes.active_mtu <= IBV_MTU_4096) {
			nic->rdma_mtu = number_of(128 << attributes.active_mtu);
			return;
		}
	}
}

/* As NCCL asks: only a stack that has the call goes as far as to refuse a bad descriptor. */
static struct number try_dmabuf(struct ibv_context *context)
{
	struct ibv_pd *domain;
	int refusal;

	if (!libibverbs.reg_dmabuf_mr)
		return number_of(false);
	domain = libibverbs.alloc_pd(context);
	if (!domain)
		return (struct number){ .is = fact_unreadable(errno ? errno : EIO) };
	errno = 0;
	libibverbs.reg_dmabuf_mr(domain, 0, 0, 0, -1, 0);
	refusal = errno;
	libibverbs.dealloc_pd(domain);
	return number_of(refusal != EOPNOTSUPP && refusal != EPROTONOSUPPORT);
}

static struct ibv_device *find_in(struct ibv_device **list, const char *name)
{
	for (struct ibv_device **device = list; device && *device; device++)
		if (text_equal(libibverbs.get_device_name(*device), name))
			return *device;
	return NULL;
}

/* libibverbs makes its list by visiting every device, so each worker keeps it. */
static struct ibv_device *find_device(const char *name)
{
	static struct ibv_device **list;
	struct ibv_device *device = find_in(list, name);

	if (device)
		return device;
	if (list)
		libibverbs.free_device_list(list);
	list = libibverbs.get_device_list(NULL);
	return find_in(list, name);
}

static void open_device(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	struct ibv_context *context;
	struct ibv_device *device;
	struct error ignored;
	int r = libibverbs_load(&ignored);

	if (r < 0) {
		set_unreadable(nic->verbs_opens, r);
		return;
	}
	errno = 0;
	device = find_device(nic->rdma_key.s);
	context = device ? libibverbs.open_device(device) : NULL;
	nic->verbs_opens = number_of(context != NULL);
	if (context) {
		read_mtu(context, nic);
		/* It costs firmware commands, and no other GPU driver is judged by the answer. */
		if (is_true(reading->node->host.nvidia_open))
			nic->takes_dmabuf = try_dmabuf(context);
		libibverbs.close_device(context);
	} else if (error_is_shortage(errno) ||
		   (device && geteuid() != 0 && (errno == EACCES || errno == EPERM))) {
		set_unreadable(nic->verbs_opens, errno);
	}
}

/* On Ethernet the active MTU follows the interface's. On InfiniBand the fabric may change it. */
static bool would_answer_alike(const struct reading *reading, const struct nic *then)
{
	const struct nic *nic = &reading->function->nic;

	if (is_true(reading->node->host.nvidia_open) && !known(then->takes_dmabuf))
		return false;
	return runs_ethernet(reading) && text_equal(then->rdma_key.s, nic->rdma_key.s) &&
	       known(then->rdma_mtu) && known(nic->mtu) && then->mtu.value == nic->mtu.value;
}

/* Opening costs a dozen firmware commands, so a run that probes again does not repeat it. */
static void read_verbs(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;

	for_each_entry(then, reading->questions->opened, reading->questions->opened_count) {
		if (then->address != reading->function->address ||
		    !would_answer_alike(reading, &then->nic))
			continue;
		nic->verbs_opens = then->nic.verbs_opens;
		nic->rdma_mtu = then->nic.rdma_mtu;
		nic->takes_dmabuf = then->nic.takes_dmabuf;
		return;
	}
	open_device(reading);
}

const struct reader verbs_reader = {
	.name = "verbs",
	.what = "its verbs device",
	.facts = &verbs_block,
	.pass = PASS_DETAILS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.flags = LIVE_ONLY | ASKS_FIRMWARE,
	.applies = has_rdma_device,
	.read = read_verbs,
};
