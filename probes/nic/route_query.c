// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/nic/route_query.h"

#include <linux/neighbour.h>
#include <linux/rtnetlink.h>

#include "probes/base/netlink.h"

struct lookup {
	const struct ip *to, *from; /* `from` may be NULL */
	int out, in;		    /* interfaces, or 0 */
	unsigned int flags;
};

struct result {
	int type, ifindex;
	struct ip gateway;
};

static void read_result(struct nlmsghdr *answer, void *context)
{
	const struct rtmsg *header = nlmsg_data(answer);
	const struct nlattr *gateway = nlmsg_find_attr(answer, sizeof(*header), RTA_GATEWAY);
	const struct nlattr *other_family = nlmsg_find_attr(answer, sizeof(*header), RTA_VIA);
	struct result *result = context;

	result->type = header->rtm_type;
	result->ifindex = (int)netlink_u32(answer, sizeof(*header), RTA_OIF, 0);
	if (gateway) {
		result->gateway = ip_of(header->rtm_family, nla_data(gateway), IP_NO_LENGTH);
	} else if (other_family) {
		const struct rtvia *via = nla_data(other_family);

		result->gateway = ip_of(via->rtvia_family, via->rtvia_addr, IP_NO_LENGTH);
	}
}

static int look_up(const struct lookup *lookup, struct result *ret_result)
{
	AUTO(release_message) struct nl_msg *request = must(nlmsg_alloc_simple(RTM_GETROUTE, 0));
	struct rtmsg header = { .rtm_family = lookup->to->family,
				.rtm_dst_len = ip_bits(lookup->to),
				.rtm_src_len = lookup->from ? ip_bits(lookup->from) : 0,
				.rtm_flags = lookup->flags };

	*ret_result = (struct result){ 0 };
	nlmsg_append(request, &header, sizeof(header), NLMSG_ALIGNTO);
	nla_put(request, RTA_DST, (int)ip_size(lookup->to), lookup->to->bytes);
	if (lookup->from)
		nla_put(request, RTA_SRC, (int)ip_size(lookup->from), lookup->from->bytes);
	if (lookup->out)
		nla_put_u32(request, RTA_OIF, lookup->out);
	if (lookup->in)
		nla_put_u32(request, RTA_IIF, lookup->in);
	/* The RDMA core looks up as root, whoever runs the job. */
	nla_put_u32(request, RTA_UID, 0);
	return netlink_request(NETLINK_ROUTE, request, read_result, ret_result);
}

/* No route, one of the types unreachable, prohibit and blackhole, or the reverse-path filter. */
static bool is_refusal(int r)
{
	return r == -ENETUNREACH || r == -EHOSTUNREACH || r == -EACCES || r == -EINVAL ||
	       r == -EXDEV;
}

int route_query(const struct route_source *source, const struct ip *peer,
		struct route_answer *ret_answer)
{
	struct lookup lookup = { .to = peer, .from = &source->address, .out = source->ifindex };
	struct result result;
	int r = look_up(&lookup, &result);

	*ret_answer = (struct route_answer){ .outcome = ROUTE_NONE,
					     .ifindex = result.ifindex,
					     .gateway = result.gateway };
	if (r < 0)
		return is_refusal(r) ? 0 : r;
	/* To IPv6 the interface is only a preference. */
	if (result.type == RTN_UNICAST && result.ifindex != source->ifindex) {
		ret_answer->outcome = ROUTE_ELSEWHERE;
		return 0;
	}
	/* With no route, IPv4 answers that the peer is on the link. Asking for the route tells. */
	lookup.flags = RTM_F_FIB_MATCH;
	r = look_up(&lookup, &result);
	ret_answer->outcome = r < 0 ? ROUTE_ASSUMED : ROUTE_FOUND;
	return is_refusal(r) ? 0 : r;
}

bool route_is_local(const struct ip *address)
{
	struct result result;

	return look_up(&(struct lookup){ .to = address }, &result) == 0 && result.type == RTN_LOCAL;
}

struct number route_accepts(const struct route_source *source, const struct ip *peer)
{
	struct lookup lookup = { .to = &source->address, .from = peer, .in = source->ifindex };
	struct result result;
	int r = look_up(&lookup, &result);

	if (r < 0 && !is_refusal(r))
		return (struct number){ .is = fact_unreadable(r) };
	return number_of(r == 0);
}

static void read_state(struct nlmsghdr *answer, void *context)
{
	*(uint16_t *)context = ((const struct ndmsg *)nlmsg_data(answer))->ndm_state;
}

struct number route_neighbour_failed(int ifindex, const struct ip *neighbour)
{
	AUTO(release_message) struct nl_msg *request = must(nlmsg_alloc_simple(RTM_GETNEIGH, 0));
	struct ndmsg header = { .ndm_family = neighbour->family, .ndm_ifindex = ifindex };
	uint16_t state = NUD_NONE;
	int r;

	nlmsg_append(request, &header, sizeof(header), NLMSG_ALIGNTO);
	nla_put(request, NDA_DST, (int)ip_size(neighbour), neighbour->bytes);
	r = netlink_request(NETLINK_ROUTE, request, read_state, &state);
	/* Before Linux 5.0 there is no asking for one neighbour. */
	if (r == -EOPNOTSUPP)
		return (struct number){ 0 };
	/* RDMA traffic keeps no entry alive, so it is normal to have none. */
	if (r < 0 && r != -ENOENT)
		return (struct number){ .is = fact_unreadable(r) };
	return number_of(state == NUD_FAILED);
}
