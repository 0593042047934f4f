// SPDX-License-Identifier: GPL-2.0-or-later
/* The steps of a stage of `apply` and of `revert`. Link types take a way of their own. */
#include "fixups/apply/apply.h"
#include "fixups/apply/revert.h"
#include "fixups/firmware/link_type.h"

void plan_stage(const struct layout *layout, enum stage stage, bool force, struct changes *changes)
{
	if (stage == STAGE_LINK_TYPE)
		link_type_plan(layout, force, changes);
	else
		plan_settings(layout, stage, force, changes);
}

static void fail_planned(struct changes *changes, const char *step, const struct error *cause)
{
	for_each_change(change, changes)
		if (change->result == RESULT_PLANNED)
			change_end(change, RESULT_FAILED,
				   "not written, as %s: %s; make room there and run again", step,
				   cause->message);
}

static void withdraw_report(const struct workbench *bench)
{
	struct error cause;

	if (changes_count_planned(bench->changes) && bench->prepare(bench->context, &cause) < 0)
		fail_planned(bench->changes, "the old report could not be withdrawn", &cause);
}

static int carry_out(const struct workbench *bench, enum stage stage, struct error *err)
{
	withdraw_report(bench);
	if (stage != STAGE_LINK_TYPE)
		return apply_planned(bench, err);
	if (!changes_count_planned(bench->changes) ||
	    link_type_write(bench->machine, bench->node, bench->changes))
		return 0;
	/* The writes may have failed because the cards are gone. */
	return bench->refresh(bench->context, err);
}

/* `revert` needs both records, so nothing is written while either is out of order. */
static void record_old_values(const struct workbench *bench)
{
	struct error cause;

	if (!changes_count_planned(bench->changes))
		return;
	if (link_type_record_intent(bench->machine, bench->node, bench->changes, &cause) < 0 ||
	    journal_record(bench->machine, bench->node, bench->changes, &cause) < 0)
		fail_planned(bench->changes, "the old value could not be saved in the journal",
			     &cause);
}

static void record_pending_link_types(const struct workbench *bench)
{
	struct error cause;

	if (link_type_record_outcome(bench->machine, bench->node, bench->changes,
				     bench->first_of_boot, &cause) == 0)
		return;
	for_each_change(change, bench->changes)
		if (change->result == RESULT_PENDING_REBOOT)
			change_end(change, RESULT_PENDING_REBOOT,
				   "reboot to activate it; later runs will not know that: %s",
				   cause.message);
}

int apply_stage(const struct workbench *bench, enum stage stage, struct error *err)
{
	int r;

	if (stage == STAGE_LINK_TYPE)
		link_type_query(bench->machine, bench->node, bench->layout, bench->boot);
	plan_stage(bench->layout, stage, bench->force, bench->changes);
	/* A disk too full for the journal takes no new report, and the old must not stand. */
	withdraw_report(bench);
	record_old_values(bench);
	r = carry_out(bench, stage, err);
	if (r == 0 && stage == STAGE_LINK_TYPE)
		record_pending_link_types(bench);
	return r;
}

int revert_all(const struct workbench *bench, size_t *ret_damaged_lines, struct error *err)
{
	AUTO(journal_free) struct journal journal = { 0 };
	struct error ignored;
	int r = journal_load(bench->machine, bench->node, &journal, err);

	*ret_damaged_lines = journal.damaged_lines;
	revert_sort(&journal);
	for (int stage = STAGE_COUNT - 1; r == 0 && stage >= 0; stage--) {
		if (stage == STAGE_LINK_TYPE)
			link_type_plan_revert(bench->machine, bench->node, bench->changes);
		else
			revert_plan_stage(bench, &journal, stage);
		r = carry_out(bench, stage, err);
	}
	if (r < 0)
		return r;
	/* An entry that stays behind is harmless: the next run finds its value already back. */
	link_type_record_outcome(bench->machine, bench->node, bench->changes, false, &ignored);
	revert_keep_unrestored(&journal, bench->changes);
	journal.damaged_lines = 0;
	journal_save(bench->machine, bench->node, &journal, &ignored);
	return 0;
}
