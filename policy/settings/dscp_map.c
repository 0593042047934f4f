// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether a port trusts DSCP, and the priority that each DSCP gets. */
#include "policy/settings/qos.h"

#define MOST_SHOWN 8 /* entries */
#define MOST_CONTRASTED 4

/* By the firmware's own map. */
static uint8_t default_priority_mask(int dscp)
{
	return 1 << (dscp >> 3);
}

static struct fact read_dscp_map(const struct node *node, const struct function *function,
				 struct value *value)
{
	memcpy(value->bytes, function->nic.dscp_map.value, DSCP_VALUES);
	return function->nic.dscp_map.is;
}

/*
 * All 64 entries are written, as the kernel does not show what the card holds for the others.
 * A map that somebody else left with fewer is taken as it is, if none of them is wrong.
 */
static bool want_dscp_map(const struct layout *layout, const struct function *function,
			  struct value *value)
{
	const struct roce *roce = &layout->policy->roce;
	struct value whole = { 0 };
	uint64_t named;

	if (!qos_is_managed(layout, function))
		return false;
	named = UINT64_C(1) << roce->cnp_dscp;
	for (int dscp = 0; dscp < DSCP_VALUES; dscp++)
		whole.bytes[dscp] = default_priority_mask(dscp);
	whole.bytes[roce->cnp_dscp] = 1 << roce->cnp_priority;
	for_each_entry(class, roce->classes, roce->class_count) {
		whole.bytes[class->dscp] = 1 << class->priority;
		named |= UINT64_C(1) << class->dscp;
	}
	for (int dscp = 0; dscp < DSCP_VALUES; dscp++)
		if (value->bytes[dscp] != whole.bytes[dscp] &&
		    (value->bytes[dscp] || set_holds(named, dscp)))
			*value = whole;
	value->number = (int64_t)named;
	return true;
}

/* Shows the policy's own entries and those that are not the firmware's default. */
static struct str dscp_map_text(const struct value *value)
{
	struct str text = { "trust dscp" };
	int listed = 0, shown = 0;

	for (int dscp = 0; dscp < DSCP_VALUES; dscp++)
		listed += value->bytes[dscp] != 0;
	for (int dscp = 0; dscp < DSCP_VALUES; dscp++) {
		uint8_t mask = value->bytes[dscp];

		if (!mask || (mask == default_priority_mask(dscp) &&
			      !set_holds((uint64_t)value->number, dscp) && listed > MOST_SHOWN))
			continue;
		if (++shown <= MOST_SHOWN)
			str_join(&text, " ", "%d:%s", dscp, qos_mask_text(mask).s);
	}
	if (shown > MOST_SHOWN)
		str_join(&text, " ", "and %d more", shown - MOST_SHOWN);
	if (listed > MOST_SHOWN && listed < DSCP_VALUES)
		str_join(&text, " ", "(%d of %d listed)", listed, DSCP_VALUES);
	return listed ? text : str_format("trust pcp");
}

static struct str dscp_map_difference(const struct value *value, const struct value *other)
{
	uint64_t named = (uint64_t)(value->number | other->number), wrong = 0, shown;
	struct str text = { "" };

	if (qos_map_is_empty(value->bytes) || qos_map_is_empty(other->bytes))
		return text;
	for (int dscp = 0; dscp < DSCP_VALUES; dscp++) {
		bool in_both = value->bytes[dscp] && other->bytes[dscp];

		if (value->bytes[dscp] != other->bytes[dscp] && (in_both || set_holds(named, dscp)))
			wrong |= UINT64_C(1) << dscp;
	}
	/* The policy's own entries carry the traffic, so they are never left out. */
	shown = wrong & named;
	for (int dscp = 0; dscp < DSCP_VALUES && __builtin_popcountll(shown) < MOST_CONTRASTED;
	     dscp++)
		shown |= wrong & UINT64_C(1) << dscp;
	for (int dscp = 0; dscp < DSCP_VALUES; dscp++) {
		if (!set_holds(shown, dscp))
			continue;
		if (value->bytes[dscp])
			str_join(&text, ", ", "%d on priority %s", dscp,
				 qos_mask_text(value->bytes[dscp]).s);
		else
			str_join(&text, ", ", "%d not listed", dscp);
	}
	if (wrong != shown)
		str_join(&text, " ", "and %d more", __builtin_popcountll(wrong & ~shown));
	return text;
}

static enum doubt dscp_map_doubt(const struct function *function)
{
	return function->nic.dscp_map_doubt.value;
}

/* A job keeps the DSCP that it started with, whatever the policy says by now. */
static bool map_takes_pfc_away(const struct nic *nic, const struct value *from,
			       const struct value *to)
{
	for (int dscp = 0; dscp < DSCP_VALUES; dscp++) {
		/* The card holds a priority for a DSCP that is not listed, too. */
		uint8_t mask = from->bytes[dscp] ?: default_priority_mask(dscp);

		if ((mask & nic->pfc.value) && !(to->bytes[dscp] & nic->pfc.value))
			return true;
	}
	/* Lossless by its VLAN priority, traffic would lose that; so would all in a rewrite. */
	return nic->pfc.value && (qos_map_is_empty(from->bytes) || known(nic->dscp_map_doubt));
}

/* Entries that were added stay: after a delete that the card refuses, only a reload mends it. */
static const char *limit_map_undo(const struct value *written, struct value *old)
{
	bool had_entries = !qos_map_is_empty(old->bytes);

	for (int dscp = 0; dscp < DSCP_VALUES; dscp++)
		if (!old->bytes[dscp])
			old->bytes[dscp] = written->bytes[dscp];
	if (had_entries)
		return NULL;
	return "if the card refused to remove its entries, only a reboot would fix that";
}

const struct setting setting_dscp_map = {
	.name = "dscp_map",
	.title = "trust and DSCP map",
	.short_title = "DSCP",
	.subject = ON_ETHERNET_RAIL,
	.fixup = FIX_ROCE,
	.stage = STAGE_ROCE,
	.group = GROUP_QOS,
	.shape = VALUE_BYTES,
	.read = read_dscp_map,
	.want = want_dscp_map,
	.text = dscp_map_text,
	.difference = dscp_map_difference,
	.doubt = dscp_map_doubt,
	.limit_undo = limit_map_undo,
	.change_drops_packets = map_takes_pfc_away,
	.part_of_qos = true,
	.holds_up_qos = true,
	.negotiated = true,
};
