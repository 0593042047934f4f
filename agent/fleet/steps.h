/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The steps of fleet_compare(), in their order. */
#pragma once

#include "agent/fleet/fleet.h"

void fleet_settle_members(struct fleet *fleet);
void fleet_judge_suspects(struct fleet *fleet);
void fleet_find_missing(struct fleet *fleet);
void fleet_number_rails(struct fleet *fleet);
void fleet_find_outliers(struct fleet *fleet);
void fleet_find_leaves(struct fleet *fleet);
void fleet_find_groups(struct fleet *fleet);
int fleet_match_plan(struct fleet *fleet, struct error *err);
void fleet_judge_groups(struct fleet *fleet);
void fleet_judge_cables(struct fleet *fleet);
void fleet_note_cabling(struct fleet *fleet);
void fleet_find_dead_leaves(struct fleet *fleet);
void fleet_judge_addresses(struct fleet *fleet);
void fleet_judge_subnets(struct fleet *fleet);
void fleet_judge_reports(struct fleet *fleet);
void fleet_sum_up_preview(struct fleet *fleet);
void fleet_rank_rails(struct fleet *fleet);
void fleet_find_causes(struct fleet *fleet);
