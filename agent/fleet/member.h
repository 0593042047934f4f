/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One node of a fleet, as a small summary of its report. Its texts are kept by fleet_keep(). */
#pragma once

#include "policy/findings/findings.h"

struct leaf;
struct group;
struct miscable;
struct outlier;
struct planned_cable;

/* What `accept` sent over a rail. Only traffic with a peer passes the cable. */
enum traffic {
	TRAFFIC_NONE,
	TRAFFIC_LOOPBACK,
	TRAFFIC_PEER,
	TRAFFIC_COUNT
};

/* What slows a job on a rail. */
struct strain {
	double errors, losses; /* in a second */
	double paused;	       /* a share of the time */
	bool since_boot;       /* the report had no earlier sample */
};

struct rail {
	pci_address nic;
	int number;	    /* the same on every node of a kind; UNSET where that cannot be told */
	enum status status; /* the worst of the findings on it, its GPU and their bridges */
	const char *check;  /* of that finding */
	const char *rdma, *netdev, *slot, *serial;
	const char *subnet, *addresses;
	const char *down_shape, *down_message;		   /* of the finding that it has no link */
	const char *switch_id, *switch_name, *switch_port; /* NULL where not known */
	bool switchless;				   /* it is up, and no switch is there */
	bool divided;					   /* as by group_is_divided() */
	int64_t bandwidth;				   /* Mb/s, or UNSET */
	enum traffic traffic;
	struct strain strain;
	const struct planned_cable *planned;
	struct leaf *leaf;
	size_t company; /* cables of this rail number on that leaf */
	const struct miscable *miscable;
	const struct outlier *outlier; /* one of them */
};

enum scale {
	SCALE_NONE, /* a value is the usual one, or it is not */
	SCALE_BANDWIDTH,
	SCALE_LATENCY,
};

/* One fact of one device, to be compared with the same fact elsewhere. */
struct trait {
	const char *fact;
	const char *cohort;  /* besides the kind of node, what must be alike to compare */
	const char *value;   /* NULL for a measurement */
	pci_address subject; /* UNSET for the whole node */
	int32_t amount;
	int16_t rail; /* a place in the member's rails, or UNSET */
	uint8_t scale;
};

/* A node's findings of one cause. */
struct member_fault {
	enum status status;
	const char *check, *shape;
	const char *message, *advice; /* of the first */
	bool is_shared;		      /* the message is about all the nodes that have it */
	size_t count;
};

/* What made a report. */
enum run {
	RUN_CHECK,
	RUN_ACCEPT,
	RUN_PARTIAL, /* with --only */
};

/* A node's report, judged again under the policy of a preview. */
struct forecast {
	bool was_ready;
	struct check_set drains;   /* the checks that would keep it from being ready */
	struct check_set unjudged; /* those that need facts which its own policy did not ask for */
};

struct member {
	const char *host, *path, *time, *platform, *reason, *boot_id;
	int64_t instant, uptime; /* seconds, or UNSET */
	enum run run;
	size_t checks_left_out;
	struct forecast forecast;
	bool from_file;	  /* `time` is when a saved file was judged */
	bool met_peer;	  /* an `accept` of it was against another node */
	bool has_twin;	  /* another machine has its name */
	bool doubted;	  /* the comparison has given it a warning */
	bool planned;	  /* the plan has a cable of it */
	const char *kind; /* nodes of one kind should be built and set up alike */
	enum verdict verdict;
	bool nameless;	    /* `host` comes from the file's name */
	bool divided;	    /* one of its rails is */
	bool gaps_are_sure; /* its own devices tell where each missing one belongs */
	int width;	    /* rail numbers in use, with those of missing rails */
	struct rail *rails;
	struct trait *traits;
	struct member_fault *faults;
	size_t rail_count, trait_count, fault_count, outlier_count, miscable_count, unseen_count;
	struct group *group;
};

#define for_each_member_rail(it, member) for_each_entry(it, (member)->rails, (member)->rail_count)

/* Counts it with one of the same cause, if the member has one. Its texts are kept ones. */
void member_add_fault(struct member *member, struct member_fault fault);
void member_free(struct member *member);
bool member_has_fault(const struct member *member, const char *check);
/* Whether the node's own check of that fact has found fault with it. */
bool trait_is_faulted(const struct member *member, const struct trait *trait);
const struct rail *member_rail(const struct member *member, int number);
/* "rail 3", or "rail at 0000:3c:00.0" where its number cannot be told. */
struct str rail_name(const struct rail *rail);
/* "leaf3 port 17" */
struct str rail_far_end(const struct rail *rail);

/* The rail's number, or UNSET. */
static inline int trait_rail(const struct member *member, const struct trait *trait)
{
	return trait->rail == UNSET ? UNSET : member->rails[trait->rail].number;
}

/* With the comparison's own warnings. */
static inline enum verdict member_verdict(const struct member *member)
{
	return member->doubted && member->verdict == VERDICT_READY ? VERDICT_DEGRADED
								   : member->verdict;
}

static inline bool member_is_clean(const struct member *member)
{
	return member->verdict == VERDICT_READY && !member->outlier_count &&
	       !member->miscable_count && !member->unseen_count && !member->divided &&
	       !member->doubted;
}
