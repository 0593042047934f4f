// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/settings/qos.h"

#include "probes/facts/models.h"

#define ECN_CAPABLE 2

/* In a guest the port is the host's, and other makers' cards have their own tools. */
bool qos_is_managed(const struct layout *layout, const struct function *function)
{
	return layout->policy->roce.present && !layout->guest &&
	       function->vendor.value == VENDOR_MELLANOX;
}

int64_t qos_class_priorities(const struct roce *roce)
{
	int64_t mask = 0;

	for_each_entry(class, roce->classes, roce->class_count)
		mask |= 1 << class->priority;
	return mask;
}

int64_t qos_lossless_priorities(const struct roce *roce)
{
	int64_t mask = 0;

	for_each_entry(class, roce->classes, roce->class_count)
		if (class->lossless)
			mask |= 1 << class->priority;
	return mask;
}

bool qos_map_is_empty(const uint8_t *map)
{
	static const uint8_t empty[DSCP_VALUES];

	return memcmp(map, empty, sizeof(empty)) == 0;
}

/* The firmware gives a DSCP that is not listed the priority of its top three bits. */
int qos_priority_of(const struct nic *nic, int dscp)
{
	int mask = nic->dscp_map.value[dscp];

	return mask ? ffs(mask) - 1 : dscp >> 3;
}

int qos_tos(const struct policy *policy, enum roce_user user)
{
	return policy_class_of(policy, user)->dscp << 2 | ECN_CAPABLE;
}

struct str qos_mask_text(int64_t mask)
{
	struct str text = { "" };

	for (int priority = 0; priority < PRIORITIES; priority++)
		if (set_holds(mask, priority))
			str_join(&text, ",", "%d", priority);
	return text.s[0] ? text : str_format("none");
}

struct str qos_priorities_text(const struct value *value)
{
	return qos_mask_text(value->number);
}
