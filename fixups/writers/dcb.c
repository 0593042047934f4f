// SPDX-License-Identifier: GPL-2.0-or-later
/* The DCB settings. One object a message: the kernel does not say which failed. */
#include "probes/nic/dcb.h"

#include <linux/rtnetlink.h>

#include "fixups/writers/writers.h"
#include "policy/settings/qos.h"
#include "probes/state/doubts.h"

struct reply {
	int attribute;
	int status; /* 1 until it comes */
};

/* An errno cut to eight bits; for DCBX just 1. */
static int status_from_byte(uint8_t byte)
{
	if (byte > INT8_MAX)
		return byte - 256;
	return byte ? -EINVAL : 0;
}

static void read_status(struct nlmsghdr *answer, void *context)
{
	struct reply *reply = context;
	const struct nlattr *status =
		nlmsg_find_attr(answer, sizeof(struct dcbmsg), reply->attribute);

	if (status)
		reply->status = status_from_byte(nla_get_u8(status));
}

/* The kernel acknowledges a set that the driver refused; the verdict is a byte in the reply. */
static int send_set(struct nl_msg *request, int status_attribute, struct error *err)
{
	struct reply reply = { .attribute = status_attribute, .status = 1 };
	int r = netlink_request(NETLINK_ROUTE, request, read_status, &reply);

	if (r < 0)
		return error_errno(err, r, "the kernel refused it");
	if (reply.status > 0)
		return error_set(err, -EPROTO, "the kernel did not say whether the driver took it");
	if (reply.status == 0)
		return 0;
	return error_set(err, reply.status,
			 "the driver refused it (%s); the kernel log may say why",
			 strerror(-reply.status));
}

static int set_object(const char *netdev, int type, const void *object, int size, struct error *err)
{
	AUTO(release_message)
	struct nl_msg *request = dcb_message(RTM_SETDCB, DCB_CMD_IEEE_SET, netdev);
	struct nlattr *ieee = nla_nest_start(request, DCB_ATTR_IEEE);

	nla_put(request, type, size, object);
	nla_nest_end(request, ieee);
	return send_set(request, DCB_ATTR_IEEE, err);
}

static int get(const char *netdev, struct dcb_state *ret_state, struct error *err)
{
	int r = dcb_get(netdev, ret_state);

	if (r < 0)
		return error_errno(err, r, "cannot read the present setting");
	return 0;
}

static int write_dcbx(const struct machine *machine, const struct function *function,
		      const struct change *change, struct error *err)
{
	AUTO(release_message)
	struct nl_msg *request = dcb_message(RTM_SETDCB, DCB_CMD_SDCBX, function->nic.netdev_key.s);

	/* Firmware mode reads as the version bits, and is set with 0. */
	nla_put_u8(request, DCB_ATTR_DCBX,
		   change->to.number & DCB_CAP_DCBX_HOST ? change->to.number : 0);
	return send_set(request, DCB_ATTR_DCBX, err);
}

/* Once the firmware owns DCBX again, the host could not finish putting the rest back. */
static const char *refuse_early_handback(const struct change *change, const struct changes *changes)
{
	for_each_change(other, changes)
		if (other->address == change->address && other->setting->negotiated &&
		    other->result != RESULT_APPLIED)
			return "the host keeps DCBX until this port's other settings are back; see "
			       "to those, and revert again";
	return NULL;
}

const struct writer dcbx_writer = {
	.write = write_dcbx,
	.reread = WANT_QOS,
	.refuse_undo = refuse_early_handback,
};

/* Returns how many. */
static int put_apps(struct nl_msg *request, uint64_t dscps, const uint8_t *these,
		    const uint8_t *but)
{
	int count = 0;

	for (int dscp = 0; dscp < DSCP_VALUES; dscp++) {
		for (int priority = 0; set_holds(dscps, dscp) && priority < PRIORITIES;
		     priority++) {
			struct dcb_app app = { .selector = IEEE_8021QAZ_APP_SEL_DSCP,
					       .priority = priority,
					       .protocol = dscp };

			if (!set_holds(these[dscp] & ~but[dscp], priority))
				continue;
			nla_put(request, DCB_ATTR_IEEE_APP, sizeof(app), &app);
			count++;
		}
	}
	return count;
}

/*
 * Sends `command` for each entry of `these` that is not in `but`, with the DSCPs in `last` at the
 * end. They share a message, since after each one the kernel asks the card for all of its DCB
 * state.
 */
static int send_apps(const char *netdev, uint8_t command, uint64_t last, const uint8_t *these,
		     const uint8_t *but, struct error *err)
{
	AUTO(release_message) struct nl_msg *request = dcb_message(RTM_SETDCB, command, netdev);
	struct nlattr *ieee = nla_nest_start(request, DCB_ATTR_IEEE);
	struct nlattr *table = nla_nest_start(request, DCB_ATTR_IEEE_APP_TABLE);
	int count = put_apps(request, ~last, these, but);

	count += put_apps(request, last, these, but);
	if (!count)
		return 0;
	nla_nest_end(request, table);
	nla_nest_end(request, ieee);
	return send_set(request, DCB_ATTR_IEEE, err);
}

/* The policy's own DSCPs go last, so that a map cut short never looks right. */
static int add_entries(const char *netdev, const struct value *map, const uint8_t *present,
		       struct error *err)
{
	return send_apps(netdev, DCB_CMD_IEEE_SET, map->number, map->bytes, present, err);
}

/* After a delete that the firmware refused, mlx5 miscounts its entries until it is reloaded. */
static int delete_other_entries(const struct function *function, const struct value *map,
				struct error *err)
{
	const char *netdev = function->nic.netdev_key.s;
	struct dcb_state state;
	int r = get(netdev, &state, err);

	if (r < 0 || memcmp(state.dscp_map, map->bytes, DSCP_VALUES) == 0)
		return r;
	r = doubt_record(function, DOUBTED_DSCP_MAP, DOUBT_RELOAD, err);
	if (r < 0)
		return r;
	r = send_apps(netdev, DCB_CMD_IEEE_DEL, 0, state.dscp_map, map->bytes, err);
	if (r < 0) {
		text_append(err->message, sizeof(err->message), "; " RELOAD_ADVICE,
			    address_text(function->address).s);
		return r;
	}
	return doubt_record(function, DOUBTED_DSCP_MAP, DOUBT_REWRITE, err);
}

/*
 * Adds come first: on mlx5 an add replaces, a delete leaves priority 0, and an empty table turns
 * trust off. After a refused add the card trusts PCP, with the other entries still listed, and
 * trusts DSCP again only at an add to an empty table. That table is emptied only once the
 * firmware has taken the adds, since a refused delete is worse.
 */
static int write_dscp_map(const struct machine *machine, const struct function *function,
			  const struct change *change, struct error *err)
{
	static const struct value empty;
	const char *netdev = function->nic.netdev_key.s;
	bool starts_anew = doubt_of(function, DOUBTED_DSCP_MAP) != DOUBT_NONE &&
			   !setting_equal(&setting_dscp_map, &change->from, &empty);
	const uint8_t *present = function->nic.dscp_map.value;
	int r = doubt_record(function, DOUBTED_DSCP_MAP, DOUBT_REWRITE, err);

	if (r == 0)
		r = add_entries(netdev, &change->to, present, err);
	if (r == 0 && memcmp(present, empty.bytes, DSCP_VALUES) != 0)
		r = delete_other_entries(function, starts_anew ? &empty : &change->to, err);
	if (r == 0 && starts_anew)
		r = add_entries(netdev, &change->to, empty.bytes, err);
	if (r == 0)
		doubt_clear(function, DOUBTED_DSCP_MAP);
	return r;
}

const struct writer dscp_map_writer = {
	.write = write_dscp_map,
};

/* mlx5 writes it in ten steps, undoes none, and remembers the algorithms only after the last. */
static int write_ets(const struct machine *machine, const struct function *function,
		     const struct change *change, struct error *err)
{
	const char *netdev = function->nic.netdev_key.s;
	struct dcb_state state = { 0 };
	int r = 0;

	/* Another driver may heed the rest of the object, which must then stay as it is. */
	if (!text_equal(function->driver.value, "mlx5_core"))
		r = get(netdev, &state, err);
	if (r == 0)
		r = doubt_record(function, DOUBTED_ETS, DOUBT_REWRITE, err);
	if (r < 0)
		return r;
	memcpy(state.ets.prio_tc, change->to.bytes + ETS_PRIORITY_TC, PRIORITIES);
	memcpy(state.ets.tc_tsa, change->to.bytes + ETS_ALGORITHM, PRIORITIES);
	memcpy(state.ets.tc_tx_bw, change->to.bytes + ETS_SHARE, PRIORITIES);
	r = set_object(netdev, DCB_ATTR_IEEE_ETS, &state.ets, sizeof(state.ets), err);
	if (r == 0)
		doubt_clear(function, DOUBTED_ETS);
	return r;
}

const struct writer ets_writer = {
	.write = write_ets,
};

static int write_max_rate(const struct machine *machine, const struct function *function,
			  const struct change *change, struct error *err)
{
	struct ieee_maxrate rates;

	for (int class = 0; class < PRIORITIES; class ++)
		rates.tc_maxrate[class] = change->to.numbers[class] * UINT64_C(1000);
	return set_object(function->nic.netdev_key.s, DCB_ATTR_IEEE_MAXRATE, &rates, sizeof(rates),
			  err);
}

const struct writer max_rate_writer = {
	.write = write_max_rate,
};

/* A buffer that has grown stays lossy until PFC is turned on anew. */
static int write_buffers(const struct machine *machine, const struct function *function,
			 const struct change *change, struct error *err)
{
	const char *netdev = function->nic.netdev_key.s;
	struct dcb_state state;
	bool grows = false;
	int r = get(netdev, &state, err);

	if (r < 0)
		return r;
	if (!state.has_buffers)
		return error_set(err, -EIO, "the driver did not show the present buffers");
	for (int buffer = 0; buffer < PRIORITIES; buffer++) {
		grows |= change->to.numbers[buffer] > change->from.numbers[buffer];
		state.buffers.buffer_size[buffer] = change->to.numbers[buffer];
	}
	if (grows)
		r = doubt_record(function, DOUBTED_PFC, DOUBT_REWRITE, err);
	if (r < 0)
		return r;
	r = set_object(netdev, DCB_ATTR_DCB_BUFFER, &state.buffers, sizeof(state.buffers), err);
	if (r == -ENOMEM && !grows)
		return error_set(err, r,
				 "that is too small while PFC is on; to have it all the same, run "
				 "`dcb pfc set dev %s prio-pfc all:off` and try again",
				 function->nic.netdev.value);
	return r;
}

const struct writer buffers_writer = {
	.write = write_buffers,
};

/* A delay of 0 leaves the cable's length as it is. */
static int set_pfc(const char *netdev, uint8_t priorities, struct error *err)
{
	struct ieee_pfc pfc = { .pfc_en = priorities };
	int r = set_object(netdev, DCB_ATTR_IEEE_PFC, &pfc, sizeof(pfc), err);

	if (r == -ENOMEM)
		return error_set(
			err, r,
			"the receive buffer of a priority is too small to be lossless; the "
			"next `railhead apply` enlarges it, or says why it cannot");
	return r;
}

/* mlx5 sets PFC and then its buffers, and looks at those again only when the mask changes. */
static int write_pfc(const struct machine *machine, const struct function *function,
		     const struct change *change, struct error *err)
{
	const char *netdev = function->nic.netdev_key.s;
	bool starts_anew = change->to.number && change->to.number == change->from.number;
	int r = doubt_record(function, DOUBTED_PFC, DOUBT_REWRITE, err);

	if (r == 0 && starts_anew)
		r = set_pfc(netdev, 0, err);
	if (r == 0)
		r = set_pfc(netdev, change->to.number, err);
	if (r == 0)
		doubt_clear(function, DOUBTED_PFC);
	return r;
}

/* The same mask again touches neither the link nor buffers that the firmware manages. */
static int write_headroom(const struct machine *machine, const struct function *function,
			  const struct change *change, struct error *err)
{
	int r = set_pfc(function->nic.netdev_key.s, change->to.number, err);
	struct error ignored;

	/* -ENOMEM: the buffer is lossless, and small for this speed. roce.qos warns of that. */
	if (r == 0 || r == -ENOMEM)
		return 0;
	doubt_record(function, DOUBTED_PFC, DOUBT_REWRITE, &ignored);
	return r;
}

const struct writer pfc_writer = {
	.write = write_pfc,
	.resend = write_headroom,
};
