/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the settings of a `roce` section share, and what their values hold. */
#pragma once

#include "policy/settings/settings.h"

/* ETS is three arrays of eight in `bytes`. The DSCP map is a mask of priorities for each DSCP. */
enum {
	ETS_PRIORITY_TC = 0,
	ETS_ALGORITHM = PRIORITIES,
	ETS_SHARE = 2 * PRIORITIES
};

/* ECN is two masks of priorities: for notifying, and above it for reacting. */
#define ECN_REACTION_SHIFT 8

/* Whether the policy has a `roce` section, and the port's QoS is within this host's reach. */
bool qos_is_managed(const struct layout *layout, const struct function *function);
/* Masks of the priorities of the policy's classes. */
int64_t qos_class_priorities(const struct roce *roce);
int64_t qos_lossless_priorities(const struct roce *roce);
/* Of a mask of priorities for each DSCP. With such a map the port goes by the VLAN's priority. */
bool qos_map_is_empty(const uint8_t *map);
/* The priority that the card gives this DSCP while it trusts DSCP. */
int qos_priority_of(const struct nic *nic, int dscp);
/* The DSCP, with the bit that says "ECN capable". */
int qos_tos(const struct policy *policy, enum roce_user user);

/* "3,6", of a mask of priorities. */
struct str qos_mask_text(int64_t mask);
struct str qos_priorities_text(const struct value *value);
