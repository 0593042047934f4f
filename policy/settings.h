/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The settings that railhead can change: how each is found in the facts, what the policy wants
 * of it, and how the two compare. A check and its fixup share this one comparison. Pure.
 */
#pragma once

#include "policy/layout.h"

enum setting_id {
	SETTING_MLX5_IB,
	SETTING_IB_UVERBS,
	SETTING_IB_UMAD,
	SETTING_RDMA_UCM,
	SETTING_NVIDIA_PEERMEM,
	SETTING_LINK_TYPE,
	SETTING_MTU,
	SETTING_ARP_IGNORE,
	SETTING_ARP_ANNOUNCE,
	SETTING_RP_FILTER,
	SETTING_ACS,
	SETTING_DCBX,
	SETTING_DSCP_MAP,
	SETTING_ETS,
	SETTING_PFC,
	SETTING_ECN,
	SETTING_CNP_DSCP,
	SETTING_CNP_PRIORITY,
	SETTING_RDMA_CM_TOS,
	SETTING_TRAFFIC_CLASS,
	SETTING_NCCL_TC,
	SETTING_COUNT,
};

/*
 * Most settings are a number. The DSCP map is a mask of priorities for each DSCP in `bytes`, with
 * the policy's own DSCPs marked in `number`. ETS is three arrays of eight. ECN is two masks.
 */
struct value {
	int64_t number;
	uint8_t bytes[DSCP_VALUES];
};

enum {
	ETS_PRIORITY_TC = 0,
	ETS_ALGORITHM = PRIORITIES,
	ETS_SHARE = 2 * PRIORITIES
};
#define ECN_REACTION_SHIFT 8

struct setting {
	const char *name; /* in reports and journals */
	const char *title;
	enum fixup fixup;
	struct str (*text)(const struct value *value);
};

extern const struct setting settings[SETTING_COUNT];

/* Where one setting stands. `wanted` is `found` where the policy is content with it. */
struct comparison {
	struct fact is; /* of `found` */
	bool asked;	/* the policy has a view on this setting here */
	bool differs;
	struct value found, wanted;
};

/* `function` is NULL for a setting of the whole node. */
struct fact setting_read(enum setting_id id, const struct node *node,
			 const struct function *function, struct value *ret_value);
bool setting_equal(enum setting_id id, const struct value *found, const struct value *wanted);
struct comparison setting_compare(enum setting_id id, const struct layout *layout,
				  const struct function *function);
