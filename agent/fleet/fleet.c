// SPDX-License-Identifier: GPL-2.0-or-later
/* The steps of the comparison, in their order. */

#include "agent/fleet/steps.h"

int fleet_compare(struct fleet *fleet, struct error *err)
{
	int r;

	fleet_settle_members(fleet);
	fleet_judge_suspects(fleet);
	fleet_find_missing(fleet);
	fleet_number_rails(fleet);
	fleet_find_outliers(fleet);
	fleet_find_leaves(fleet);
	fleet_find_groups(fleet);
	r = fleet_match_plan(fleet, err);
	if (r < 0)
		return r;
	fleet_judge_groups(fleet);
	fleet_judge_cables(fleet);
	fleet_note_cabling(fleet);
	fleet_find_dead_leaves(fleet);
	fleet_judge_addresses(fleet);
	fleet_judge_subnets(fleet);
	fleet_judge_reports(fleet);
	fleet_sum_up_preview(fleet);
	fleet_rank_rails(fleet);
	fleet_find_causes(fleet);
	return 0;
}
