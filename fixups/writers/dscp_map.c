// SPDX-License-Identifier: GPL-2.0-or-later
/* A port's DSCP map, which is a table of entries to add and to delete. */
#include <linux/rtnetlink.h>

#include "fixups/writers/dcb_message.h"
#include "fixups/writers/writers.h"
#include "policy/settings/qos.h"
#include "probes/state/doubts.h"

/* The entries share a message, since after each one the kernel reads all of the card's QoS. */
static int send_apps(const char *netdev, uint8_t command, uint64_t last, const uint8_t *these,
		     const uint8_t *but, struct error *err)
{
	AUTO(release_message) struct nl_msg *request = dcb_message(RTM_SETDCB, command, netdev);
	struct nlattr *ieee = nla_nest_start(request, DCB_ATTR_IEEE);

	if (!dcb_put_apps(request, last, these, but))
		return 0;
	nla_nest_end(request, ieee);
	return dcb_send(request, DCB_ATTR_IEEE, err);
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
	int r = dcb_get_present(netdev, &state, err);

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
			   !qos_map_is_empty(change->from.bytes);
	const uint8_t *present = function->nic.dscp_map.value;
	int r = doubt_record(function, DOUBTED_DSCP_MAP, DOUBT_REWRITE, err);

	if (r == 0)
		r = add_entries(netdev, &change->to, present, err);
	if (r == 0 && !qos_map_is_empty(present))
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
