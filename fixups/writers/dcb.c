// SPDX-License-Identifier: GPL-2.0-or-later
/* DCBX, ETS, rate limits, buffers and PFC. A message each: the kernel does not say which failed. */
#include <linux/rtnetlink.h>

#include "fixups/writers/dcb_message.h"
#include "fixups/writers/writers.h"
#include "policy/settings/qos.h"
#include "probes/state/doubts.h"

static int set_object(const char *netdev, int type, const void *object, int size, struct error *err)
{
	AUTO(release_message)
	struct nl_msg *request = dcb_message(RTM_SETDCB, DCB_CMD_IEEE_SET, netdev);
	struct nlattr *ieee = nla_nest_start(request, DCB_ATTR_IEEE);

	nla_put(request, type, size, object);
	nla_nest_end(request, ieee);
	return dcb_send(request, DCB_ATTR_IEEE, err);
}

static int write_dcbx(const struct machine *machine, const struct function *function,
		      const struct change *change, struct error *err)
{
	AUTO(release_message)
	struct nl_msg *request = dcb_message(RTM_SETDCB, DCB_CMD_SDCBX, function->nic.netdev_key.s);

	/* Firmware mode reads as the version bits, and is set with 0. */
	nla_put_u8(request, DCB_ATTR_DCBX,
		   change->to.number & DCB_CAP_DCBX_HOST ? change->to.number : 0);
	return dcb_send(request, DCB_ATTR_DCBX, err);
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

/* mlx5 writes it in ten steps, undoes none, and remembers the algorithms only after the last. */
static int write_ets(const struct machine *machine, const struct function *function,
		     const struct change *change, struct error *err)
{
	const char *netdev = function->nic.netdev_key.s;
	struct dcb_state state = { 0 };
	int r = 0;

	/* Another driver may heed the rest of the object, which must then stay as it is. */
	if (!text_equal(function->driver.value, "mlx5_core"))
		r = dcb_get_present(netdev, &state, err);
	if (r == 0)
		r = doubt_record(function, DOUBTED_ETS, DOUBT_REWRITE, err);
	if (r < 0)
		return r;
	dcb_fill_ets(&change->to, &state.ets);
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
	int r = dcb_get_present(netdev, &state, err);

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

static int set_pfc(const struct nic *nic, uint8_t priorities, struct error *err)
{
	struct ieee_pfc pfc = dcb_pfc(nic, priorities);
	int r = set_object(nic->netdev_key.s, DCB_ATTR_IEEE_PFC, &pfc, sizeof(pfc), err);

	return dcb_explain_pfc(r, err);
}

/* mlx5 sets PFC and then its buffers, and looks at those again only when the mask changes. */
static int write_pfc(const struct machine *machine, const struct function *function,
		     const struct change *change, struct error *err)
{
	bool starts_anew = change->to.number && change->to.number == change->from.number;
	int r = doubt_record(function, DOUBTED_PFC, DOUBT_REWRITE, err);

	if (r == 0 && starts_anew)
		r = set_pfc(&function->nic, 0, err);
	if (r == 0)
		r = set_pfc(&function->nic, change->to.number, err);
	if (r == 0)
		doubt_clear(function, DOUBTED_PFC);
	return r;
}

/* The same mask again touches neither the link nor buffers that the firmware manages. */
static int write_headroom(const struct machine *machine, const struct function *function,
			  const struct change *change, struct error *err)
{
	int r = set_pfc(&function->nic, change->to.number, err);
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
