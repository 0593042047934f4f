// SPDX-License-Identifier: GPL-2.0-or-later
#include "fixups/writers/first_qos.h"

#include <linux/rtnetlink.h>

#include "fixups/writers/dcb_message.h"
#include "policy/settings/qos.h"
#include "policy/settings/qos_limits.h"
#include "probes/state/doubts.h"

/* As they follow each other in the list of settings. */
enum part {
	FIRST_MAP,
	FIRST_ETS,
	FIRST_PFC,
	FIRST_QOS_PARTS
};

static const struct {
	const struct setting *setting;
	enum doubted doubted;
} rows[] = {
	[FIRST_MAP] = { &setting_dscp_map, DOUBTED_DSCP_MAP },
	[FIRST_ETS] = { &setting_ets, DOUBTED_ETS },
	[FIRST_PFC] = { &setting_pfc, DOUBTED_PFC },
};

enum fate {
	NOT_TRIED,
	TAKEN,
	REFUSED, /* or it may have been */
};

struct fates {
	enum fate of[FIRST_QOS_PARTS];
};

static bool has_algorithms(const struct value *ets, const uint8_t *algorithms)
{
	return memcmp(ets->bytes + ETS_ALGORITHM, algorithms, PRIORITIES) == 0;
}

/* Global pause comes just before PFC, if it changes too. */
static size_t place_of(const struct change *changes, enum part part)
{
	if (part == FIRST_PFC && changes[part].setting == &setting_pause)
		return part + 1;
	return part;
}

size_t first_qos_length(const struct function *function, const struct change *changes, size_t count)
{
	size_t pfc;

	if (count < FIRST_QOS_PARTS || !text_equal(function->driver.value, "mlx5_core"))
		return 0;
	pfc = place_of(changes, FIRST_PFC);
	if (pfc >= count)
		return 0;
	for (enum part part = 0; part < FIRST_QOS_PARTS; part++) {
		const struct change *change = &changes[place_of(changes, part)];

		if (change->setting != rows[part].setting || change->address != function->address ||
		    change->result != RESULT_PLANNED || setting_doubt(change->setting, function))
			return 0;
	}
	/* Each part must leave a trace that fates_by_state() can find. */
	if (!qos_map_is_empty(changes[FIRST_MAP].from.bytes) ||
	    has_algorithms(&changes[FIRST_ETS].to, function->nic.tc_algorithm.value) ||
	    changes[pfc].from.number != 0)
		return 0;
	return pfc + 1;
}

int first_qos_write(const struct machine *machine, const struct function *function,
		    const struct change *change, struct error *err)
{
	AUTO(release_message)
	struct nl_msg *request =
		dcb_message(RTM_SETDCB, DCB_CMD_IEEE_SET, function->nic.netdev_key.s);
	struct nlattr *ieee = nla_nest_start(request, DCB_ATTR_IEEE);
	struct ieee_pfc pfc =
		dcb_pfc(&function->nic, change[place_of(change, FIRST_PFC)].to.number);
	const struct value *map = &change[FIRST_MAP].to;
	struct ieee_ets ets = { 0 };

	for_each_row(row, rows) {
		int r = doubt_record(function, row->doubted, DOUBT_REWRITE, err);

		if (r < 0)
			return r;
	}
	dcb_fill_ets(&change[FIRST_ETS].to, &ets);
	nla_put(request, DCB_ATTR_IEEE_ETS, sizeof(ets), &ets);
	nla_put(request, DCB_ATTR_IEEE_PFC, sizeof(pfc), &pfc);
	dcb_put_apps(request, map->number, map->bytes, change[FIRST_MAP].from.bytes);
	nla_nest_end(request, ieee);
	return dcb_send(request, DCB_ATTR_IEEE, err);
}

/* The kernel sets ETS, then PFC, then the map, and stops at the first refusal. */
static struct fates fates_by_state(const struct function *function, const struct change *changes,
				   int r)
{
	struct fates fates = { .of = { REFUSED, REFUSED, REFUSED } };
	int64_t wanted_pfc = changes[place_of(changes, FIRST_PFC)].to.number;
	struct dcb_state now;
	bool has_map;

	if (r == -ENODEV || dcb_get(function->nic.netdev_key.s, &now) < 0 || !now.has_ets ||
	    !now.has_pfc)
		return fates;
	has_map = !qos_map_is_empty(now.dscp_map);
	/* mlx5 remembers the algorithms only after the last step of ETS. */
	if (!has_algorithms(&changes[FIRST_ETS].to, now.ets.tc_tsa)) {
		/* A trace of a later part contradicts that, and then all stay in doubt. */
		if (!has_map && !now.pfc.pfc_en)
			fates.of[FIRST_PFC] = fates.of[FIRST_MAP] = NOT_TRIED;
		return fates;
	}
	fates.of[FIRST_ETS] = TAKEN;
	if (has_map) {
		fates.of[FIRST_PFC] = TAKEN;
		return fates;
	}
	if (now.pfc.pfc_en != wanted_pfc || r == -ENOMEM)
		fates.of[FIRST_MAP] = NOT_TRIED;
	/* The mask is PFC's only step, unless the buffers are the driver's. Then either failed. */
	else if (now.has_buffers && firmware_has_moved_buffers(&function->nic.priority_buffer,
							       now.buffers.prio2buffer))
		fates.of[FIRST_PFC] = TAKEN;
	return fates;
}

void first_qos_conclude(const struct function *function, struct change *changes, int r,
			struct error *err)
{
	struct fates fates = { .of = { TAKEN, TAKEN, TAKEN } };

	if (r < 0)
		fates = fates_by_state(function, changes, r);
	if (fates.of[FIRST_PFC] == REFUSED && fates.of[FIRST_MAP] == NOT_TRIED)
		dcb_explain_pfc(r, err);
	for (enum part part = 0; part < FIRST_QOS_PARTS; part++) {
		struct change *change = &changes[place_of(changes, part)];

		change->written = fates.of[part] == TAKEN;
		if (fates.of[part] == REFUSED)
			change_end(change, RESULT_FAILED, "%s", err->message);
		else
			doubt_clear(function, rows[part].doubted);
	}
}
