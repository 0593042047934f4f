// SPDX-License-Identifier: GPL-2.0-or-later
#include "fixups/plan/plan.h"

#include "fixups/plan/guards.h"
#include "fixups/plan/protection.h"
#include "fixups/plan/whole_qos.h"
#include "policy/settings/qos.h"
#include "policy/settings/qos_limits.h"

bool plan_may_change(const struct layout *layout, const struct changes *changes,
		     const struct setting *setting, pci_address address)
{
	return set_holds(layout->policy->fix, setting->fixup) &&
	       !changes_find(changes, setting, address);
}

static void plan_setting(const struct layout *layout, const struct function *function,
			 const struct setting *setting, bool force, struct changes *changes)
{
	pci_address address = function ? function->address : UNSET;
	struct comparison comparison;
	struct change *change;
	bool redo;

	if (!plan_may_change(layout, changes, setting, address))
		return;
	comparison = setting_compare(setting, layout, function);
	redo = setting->redo_after && known(comparison) &&
	       changes_find(changes, setting->redo_after, address);
	if (!comparison.differs && !comparison.doubt && !redo)
		return;
	change = changes_add(changes, setting, address, &comparison.found, &comparison.wanted);
	guard_change(layout, force, change);
}

static void plan_subject(const struct layout *layout, const struct function *function,
			 enum stage stage, bool force, struct changes *changes)
{
	for_each_setting(setting)
		if (setting->stage == stage)
			plan_setting(layout, function, setting, force, changes);
}

void plan_settings(const struct layout *layout, enum stage stage, bool force,
		   struct changes *changes)
{
	for_each_function(function, layout->node)
		if (function_takes_commands(function))
			plan_subject(layout, function, stage, force, changes);
	plan_subject(layout, NULL, stage, force, changes);
	qos_hold_up(layout, changes);
}

/*
 * Even a refused write makes the buffers the driver's, and the firmware still moves those. So the
 * move is trusted only on a port without a DSCP map, which no other tool has set up.
 */
static bool firmware_manages_buffers(const struct function *function, const struct changes *done)
{
	const struct change *map = changes_find(done, &setting_dscp_map, function->address);
	const struct change *pfc = changes_find(done, &setting_pfc, function->address);
	const struct byte_list *now = &function->nic.priority_buffer;

	if (!map || !qos_map_is_empty(map->from.bytes) || !pfc || !known(*now))
		return false;
	return firmware_has_moved_buffers(&pfc->old_priority_buffer, now->value);
}

void plan_headroom(const struct layout *layout, const struct changes *done, struct changes *changes)
{
	if (!set_holds(layout->policy->fix, FIX_ROCE))
		return;
	for_each_rail(rail, layout) {
		const struct function *function = rail->function;
		struct comparison pfc = setting_compare(&setting_pfc, layout, function);
		struct change *change;

		if (!pfc.asked || pfc.differs || pfc.doubt || !pfc.found.number)
			continue;
		if (!function_takes_commands(function) || !known(function->nic.speed) ||
		    !known(function->nic.buffer_sizes) || protection_of_card(layout, rail).s[0])
			continue;
		if (firmware_manages_buffers(function, done))
			continue;
		change = changes_add(changes, &setting_pfc, function->address, &pfc.found,
				     &pfc.found);
		change->only_headroom = true;
	}
}
