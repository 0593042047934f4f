// SPDX-License-Identifier: GPL-2.0-or-later
/* Who is using a port, by RDMA netlink: programs, guests and the kernel's storage clients. */
#include <rdma/rdma_netlink.h>

#include "probes/base/netlink.h"
#include "probes/base/worker.h"
#include "probes/machine/names.h"
#include "probes/machine/reader.h"

/* The kernel's numbering: management queue pairs, which every port has. */
#define QP_TYPE_GSI 1

#define PROGRAM_NAME "railhead"

struct users {
	int64_t queue_pairs;
	struct str other; /* or empty */
};

struct census {
	const struct dir *root;
	const char *device;
	int64_t index;
	struct users *users;
	bool holder_has_ended; /* the process that opened the device */
};

static void find_index(struct nlmsghdr *answer, void *context)
{
	const struct nlattr *name = nlmsg_find_attr(answer, 0, RDMA_NLDEV_ATTR_DEV_NAME);
	const struct nlattr *index = nlmsg_find_attr(answer, 0, RDMA_NLDEV_ATTR_DEV_INDEX);
	struct census *census = context;

	if (name && index && nla_strcmp(name, census->device) == 0)
		census->index = nla_get_u32(index);
}

static const struct nlattr *member_of(const struct nlattr *entry, int type)
{
	return nla_find(nla_data(entry), nla_len(entry), type);
}

/* The driver's own queue pairs, and IPoIB's, are there on an idle port too. */
static bool carries_traffic(struct nlattr *entry)
{
	static const char *const idle_owners[] = { "mlx5_ib", "ib_core", "ib_ipoib" };
	const struct nlattr *type = member_of(entry, RDMA_NLDEV_ATTR_RES_TYPE);
	const struct nlattr *owner = member_of(entry, RDMA_NLDEV_ATTR_RES_KERN_NAME);

	if (type && nla_get_u8(type) <= QP_TYPE_GSI)
		return false;
	for_each_row(module, idle_owners)
		if (owner && nla_strcmp(owner, *module) == 0)
			return false;
	return true;
}

static void count_entries(struct nlmsghdr *answer, void *context)
{
	struct nlattr *table = nlmsg_find_attr(answer, 0, RDMA_NLDEV_ATTR_RES_QP), *entry;
	struct census *census = context;
	int left;

	if (!table)
		return;
	nla_for_each_nested(entry, table, left)
		census->users->queue_pairs += carries_traffic(entry);
}

/* Queue pairs made through DEVX are in no list, so whoever has the device open may hold some. */
static void note_holder(struct census *census, struct nlattr *entry)
{
	const struct nlattr *holder = member_of(entry, RDMA_NLDEV_ATTR_RES_PID);
	uint32_t pid = holder ? nla_get_u32(holder) : 0;
	struct dir process = dir_at(census->root, "proc/%u", pid);
	struct str name;

	if (member_of(entry, RDMA_NLDEV_ATTR_RES_KERN_NAME))
		return;
	if (dir_read_text(&process, "comm", name.s, sizeof(name.s)) < 0)
		census->holder_has_ended = true;
	else if (!text_equal(name.s, PROGRAM_NAME) &&
		 !text_equal(name.s, program_invocation_short_name))
		census->users->other =
			str_format("%s (process %u) has %s open", name.s, pid, census->device);
}

static void find_holders(struct nlmsghdr *answer, void *context)
{
	struct nlattr *table = nlmsg_find_attr(answer, 0, RDMA_NLDEV_ATTR_RES_CTX), *entry;
	int left;

	if (!table)
		table = nlmsg_find_attr(answer, 0, RDMA_NLDEV_ATTR_RES_PD);
	if (!table)
		return;
	nla_for_each_nested(entry, table, left)
		note_holder(context, entry);
}

static int dump(int command, netlink_reader *reader, struct census *census)
{
	AUTO(release_message)
	struct nl_msg *request =
		must(nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), NLM_F_DUMP));

	if (census->index >= 0)
		nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, census->index);
	return netlink_request(NETLINK_RDMA, request, reader, census);
}

/* Before Linux 5.14 contexts are not listed, and protection domains come nearest. */
static int dump_holders(struct census *census)
{
	int r;

	census->holder_has_ended = false;
	r = dump(RDMA_NLDEV_CMD_RES_CTX_GET, find_holders, census);
	return r == -EINVAL ? dump(RDMA_NLDEV_CMD_RES_PD_GET, find_holders, census) : r;
}

static int count_device(const struct dir *root, const char *name, struct users *users)
{
	struct census census = { .root = root, .device = name, .index = -1, .users = users };
	int r = dump(RDMA_NLDEV_CMD_GET, find_index, &census);

	if (r < 0)
		return r;
	if (census.index < 0)
		return -ENODEV;
	r = dump(RDMA_NLDEV_CMD_RES_QP_GET, count_entries, &census);
	if (r == 0)
		r = dump_holders(&census);
	/* A check's worker takes its context with it. One that stays has passed to a child. */
	if (r == 0 && census.holder_has_ended)
		r = dump_holders(&census);
	if (census.holder_has_ended && !users->other.s[0])
		users->other = str_format("a program has %s open", name);
	return r;
}

static bool shows_any(const struct dir *device, const char *folder)
{
	AUTO(listing_free) struct listing names = { 0 };

	return dir_list(device, folder, &names) == 0 && names.count;
}

/* A VF's or a subfunction's traffic leaves by the same port. */
static int count_child(const struct reading *reading, const char *name, struct users *users)
{
	struct dir child = dir_at(reading->device, "%s", name);
	AUTO(listing_free) struct listing devices = { 0 };

	worker_heartbeat();
	if (dir_list(&child, "infiniband", &devices) == 0 && devices.count)
		return count_device(reading->root, devices.names[0], users);
	/* With an interface on the host and no RDMA device at all, it has RoCE turned off. */
	if (dir_has(&child, "driver") &&
	    (names_are_elsewhere(&child, "infiniband") || !shows_any(&child, "net")))
		users->other = str_format("a guest or a container has its %s", name);
	return 0;
}

static int count_children(const struct reading *reading, struct users *users)
{
	AUTO(listing_free) struct listing entries = { 0 };
	int r = dir_list(reading->device, ".", &entries);

	for_each_entry(entry, entries.names, entries.count) {
		if (r < 0 || users->queue_pairs || users->other.s[0])
			break;
		if (text_after(*entry, "virtfn") || strstr(*entry, SUBFUNCTION))
			r = count_child(reading, *entry, users);
	}
	return r;
}

static void read_queue_pairs(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	struct users users = { 0 };
	int r = 0;

	if (known(nic->rdma))
		r = count_device(reading->root, nic->rdma_key.s, &users);
	else if (names_are_elsewhere(reading->device, "infiniband"))
		users.other = str_format("a container has its RDMA device");
	if (r == 0 && known(nic->soft_rdma))
		r = count_device(reading->root, nic->soft_rdma_key.s, &users);
	if (r == 0)
		r = count_children(reading, &users);
	nic->queue_pairs = number_of(users.queue_pairs);
	nic->other_user = (struct sentence){ 0 };
	if (users.other.s[0])
		set_text(nic->other_user, users.other.s);
	if (r < 0)
		set_unreadable(nic->queue_pairs, r);
}

const struct reader queue_pairs_reader = {
	.name = "queue_pairs",
	.what = "its queue pairs",
	.facts = &queue_pair_block,
	.pass = PASS_DETAILS,
	.subject = EACH_PORT,
	.needs = WANT_USERS,
	.flags = LIVE_ONLY | ASKS_FIRMWARE,
	.read = read_queue_pairs,
};
