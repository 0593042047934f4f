// SPDX-License-Identifier: GPL-2.0-or-later
#include "fixups/plan/whole_qos.h"

#include "fixups/plan/busy_port.h"

static bool is_obstacle(const struct change *change)
{
	if (change->held_up || change->moot || change->only_headroom || change->address == UNSET)
		return false;
	if (change->result == RESULT_FAILED)
		return change->setting->part_of_qos;
	return change->result == RESULT_REFUSED && change->setting->holds_up_qos;
}

/* A setting of the whole node steers traffic on every port. */
static bool goes_with(const struct change *change, pci_address port)
{
	return change->setting->part_of_qos &&
	       (change->address == port || change->address == UNSET);
}

static const struct change *find_obstacle(const struct changes *changes,
					  const struct change *change)
{
	for_each_change(other, changes)
		if (is_obstacle(other) && goes_with(change, other->address))
			return other;
	return NULL;
}

void qos_hold_behind(const struct change *obstacle, struct change *change)
{
	if (change->result != RESULT_PLANNED || !is_obstacle(obstacle) ||
	    !goes_with(change, obstacle->address))
		return;
	change->held_up = true;
	if (obstacle->result == RESULT_FAILED)
		change_end(change, RESULT_REFUSED,
			   "it works only together with the change of %s, which failed",
			   obstacle->setting->name);
	else
		change_end(change, RESULT_REFUSED,
			   "it works only together with the change of %s, which was refused: %s",
			   obstacle->setting->name, obstacle->detail);
}

/* What cannot be read gets no change, and so would not be missed. */
static void hold_behind_unread(const struct layout *layout, const struct function *port,
			       struct changes *changes)
{
	for_each_setting(setting) {
		struct comparison comparison;

		if (!setting->holds_up_qos)
			continue;
		comparison = setting_compare(setting, layout, port);
		if (!comparison.asked || !unreadable(comparison))
			continue;
		for_each_change(change, changes) {
			if (change->result != RESULT_PLANNED || !goes_with(change, port->address))
				continue;
			change->held_up = true;
			change_end(
				change, RESULT_REFUSED,
				"it works only together with the %s of %s, which cannot be read; "
				"`railhead check` says why",
				setting->title, address_text(port->address).s);
		}
	}
}

void qos_hold_up(const struct layout *layout, struct changes *changes)
{
	for_each_change(obstacle, changes) {
		if (!is_obstacle(obstacle))
			continue;
		for_each_change(change, changes)
			qos_hold_behind(obstacle, change);
	}
	for_each_rail(rail, layout)
		hold_behind_unread(layout, rail->function, changes);
}

/* Why the port would not be as before even with its other changes taken back, or NULL. */
static const char *no_way_back(const struct node *node, const struct change *obstacle)
{
	const struct function *function = change_function(obstacle, node);
	const struct setting *setting = obstacle->setting;
	struct value found;

	if (!function || !function_takes_commands(function) || obstacle->abandoned)
		return "the card does not answer";
	if (is_true(node->host.lldpad))
		return "lldpad is setting the port too";
	if (setting_doubt(setting, function) == DOUBT_RELOAD)
		return "no write can fix the DSCP map";
	/* The next run finds a buffer that is too small only while PFC is on. */
	if (setting == &setting_pfc &&
	    (setting_value(setting, node, function, &found).state != FACT_KNOWN ||
	     !setting_equal(setting, &found, &obstacle->from)))
		return "PFC is no longer as it was";
	return NULL;
}

/* Once the firmware owns DCBX again, the host could not finish or mend the rest. */
static bool host_has_work_left(const struct node *node, const struct changes *changes,
			       const struct change *dcbx)
{
	const struct function *function = change_function(dcbx, node);

	for_each_change(change, changes)
		if (change->address == dcbx->address && change->setting->negotiated &&
		    (change->result == RESULT_APPLIED || setting_doubt(change->setting, function)))
			return true;
	return false;
}

static const char *why_it_stays(const struct node *node, const struct changes *changes,
				const struct change *change, struct value *old)
{
	const char *cause = NULL;

	for_each_change(other, changes)
		if (!cause && is_obstacle(other) && other->address == change->address)
			cause = no_way_back(node, other);
	if (!cause && change->setting == &setting_dcbx && host_has_work_left(node, changes, change))
		cause = "the port's other settings are not all as they were";
	if (!cause && change->setting->limit_undo)
		cause = change->setting->limit_undo(&change->to, old);
	return cause;
}

static void note_stays(struct change *change, const struct change *obstacle, const char *cause)
{
	change_end(
		change, RESULT_APPLIED,
		"it was not put back when %s could not be changed, so the QoS is changed in part: "
		"%s",
		obstacle->setting->name, cause);
}

void qos_plan_undos(const struct layout *layout, bool force, enum stage stage,
		    struct changes *changes, struct changes *undos)
{
	for (size_t i = changes->count; i-- > 0;) {
		struct change *change = &changes->list[i];
		const struct change *obstacle = find_obstacle(changes, change);
		struct value old = change->from;
		const char *cause;

		/* A detail says that an earlier stage has been here. */
		if (!obstacle || change->setting->stage != stage ||
		    change->result != RESULT_APPLIED || change->detail[0] ||
		    setting_equal(change->setting, &change->from, &change->to))
			continue;
		cause = why_it_stays(layout->node, changes, change, &old);
		if (cause)
			note_stays(change, obstacle, cause);
		else
			guard_traffic(layout, force,
				      changes_add(undos, change->setting, change->address,
						  &change->to, &old));
	}
	qos_hold_up(layout, undos);
}

void qos_note_undos(const struct changes *undos, struct changes *changes)
{
	for_each_change(undo, undos) {
		struct change *change = changes_find(changes, undo->setting, undo->address);
		const struct change *obstacle = find_obstacle(changes, change);

		if (undo->result == RESULT_REFUSED) {
			note_stays(change, obstacle, undo->detail);
			continue;
		}
		change->held_up = true;
		if (undo->result == RESULT_APPLIED)
			change_end(
				change, RESULT_REFUSED,
				"it was written and put back, as it works only together with %s, "
				"which could not be changed",
				obstacle->setting->name);
		else
			change_end(change, RESULT_FAILED,
				   "it was written, and could not be put back when %s could not be "
				   "changed: %s",
				   obstacle->setting->name, undo->detail);
	}
}
