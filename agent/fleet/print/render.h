/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The comparison as text, as JSON and as a page, and the wording that they share. */
#pragma once

#include "agent/fleet/plan.h"

#define MOST_RANKED 10 /* rails that the text and the page show */

void fleet_print_text(const struct fleet *fleet);
void fleet_print_json(const struct fleet *fleet);
/* One page that needs no other file; the caller frees it. */
char *fleet_html(const struct fleet *fleet);

/* A node's verdict, with what the comparison has found on it. */
enum member_standing {
	MEMBER_READY,
	MEMBER_DEGRADED,
	MEMBER_MISCABLED,
	MEMBER_REBOOT_REQUIRED,
	MEMBER_NOT_READY,
	MEMBER_STANDINGS
};

extern const char *const standing_names[MEMBER_STANDINGS], *const traffic_names[TRAFFIC_COUNT];

enum member_standing member_standing(const struct member *member);
/* Not ready with such a node, a crossed cable, or a report that is unread or missing. */
enum verdict fleet_verdict(const struct fleet *fleet);
size_t fleet_count_standing(const struct fleet *fleet, enum member_standing standing);
size_t fleet_count_unreadable(const struct fleet *fleet);
/* "64 nodes: 62 ready, 2 not-ready; 2 crossed cables" */
struct str fleet_headline(const struct fleet *fleet);
/* "64 of 64 nodes are in 2 rail-aligned groups", or nothing where there is no such group. */
struct str fleet_alignment_text(const struct fleet *fleet);

/* Each of these is empty where there is nothing to say. */
/* "4096 cables planned: 4082 right, 2 wrong, 4 not seen, 8 on nodes with no report" */
struct str fleet_plan_text(const struct fleet *fleet);
/* "Nodes by test traffic: 30 with a peer, 1 in loopback" */
struct str fleet_traffic_text(const struct fleet *fleet);
/* "The policy would drain 212 of 512 nodes: nic.firmware 200, port.mtu 12" */
struct str fleet_preview_text(const struct fleet *fleet);
/* "The oldest report is 3 days old" */
struct str fleet_age_text(const struct fleet *fleet);
/* "90 errors an hour, 8400 losses a second, paused 12.0% of the time" */
struct str strain_text(const struct strain *strain);
/* "rail 3", or the plan's own word where the node has no such rail. */
struct str planned_rail_name(const struct planned_cable *cable);

/* Planned cables that were not seen, for one reason. */
struct blind_spot {
	const char *reason;
	const struct planned_cable *first;
	size_t count;
	struct hosts hosts;
};

struct blind_spots {
	struct blind_spot *list;
	size_t count;
};

struct blind_spots fleet_blind_spots(const struct fleet *fleet);
void blind_spots_free(struct blind_spots *spots);

/* Outliers that one line can tell. */
struct outlier_batch {
	const struct outlier *first;
	size_t count;
	struct hosts hosts;
	struct str found; /* for measurements, their range */
};

/* Start with a zeroed batch. Frees it at the end. */
bool fleet_next_batch(const struct fleet *fleet, struct outlier_batch *batch);
/* "rail 3, mlx5_3, 0000:3c:00.0, slot 39", or nothing for the whole node. */
struct str outlier_place(const struct outlier *outlier);
/* "mlx5_3, 0000:3c:00.0, slot 39" */
struct str rail_device(const struct rail *rail);
