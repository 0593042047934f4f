/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Many nodes, each as a small summary of its report, and what comparing them has found.
 * Every text in here is kept once by fleet_keep(), so equal texts are equal pointers.
 */
#pragma once

#include "agent/fleet/hostlist.h"
#include "agent/fleet/pool.h"
#include "agent/fleet/tally.h"
#include "policy/findings/findings.h"
#include "probes/base/json.h"

struct leaf;
struct group;
struct plan;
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
struct fault {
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
	struct fault *faults;
	size_t rail_count, trait_count, fault_count, outlier_count, miscable_count, unseen_count;
	struct group *group;
};

struct cause {
	const struct fault *example; /* on the first of the hosts */
	enum verdict verdict;
	struct hosts hosts;
	size_t findings;
};

struct outlier {
	struct member *member;
	const struct trait *trait;
	const char *found, *usual;
	bool ends_batch; /* a batch is those that one line can tell */
};

/* How well some nodes keep to their groups' leaves. */
struct census {
	size_t cables, strays;
	size_t nodes, flawless; /* flawless: nodes without a stray cable */
};

struct leaf {
	const char *id, *name;
	const char *label;     /* the name, unless another switch has it too */
	struct group **groups; /* that it serves */
	size_t group_count;
	struct leaf *island;	    /* parent in a union-find of the leaves that share nodes */
	struct census census;	    /* of its island, if it is the root */
	struct miscable *miscables; /* the first of those that end here */
};

enum alignment {
	ALIGNED,
	ALONE, /* one node, with none to compare it to */
	TOP_OF_RACK,
	SCATTERED,
};

/* Nodes whose rail N belongs on one leaf: a scalable unit. */
struct group {
	int number; /* from 1, of the aligned ones, in the order of their hosts */
	int width;
	enum alignment alignment;
	bool overlaps; /* another has the same leaf for some rail */
	size_t founders;
	struct member **members;
	size_t count;
	struct leaf **leaves; /* by rail number; NULL where not known */
	struct tally *tallies;
};

struct miscable {
	struct member *member;
	struct rail *rail;
	const struct leaf *usual;
	struct miscable *successor; /* the one that now holds the port where this belongs */
	struct miscable *next_on_leaf;
	bool claimed;		      /* it is some other's successor */
	const char *message, *remedy; /* the first ends with the second */
};

struct unread {
	const char *path, *reason;
	bool duplicate; /* its node counts all the same */
};

struct ranked_rail {
	const struct member *member;
	const struct rail *rail;
};

/* What the operator asks of the fleet. All of it is borrowed, and may be left zero. */
struct terms {
	int64_t now, max_age; /* seconds */
	const struct hosts *expected;
	bool only_expected; /* other hosts' reports are left out */
	bool needs_peer;
	const char *policy_text, *policy_name;
	struct plan *plan;
};

struct drain_cause {
	const char *check;
	struct hosts hosts;
};

struct preview {
	struct hosts drained;
	size_t nodes, newly; /* that would be drained; those of them that are ready today */
	struct drain_cause *causes;
	size_t cause_count;
};

/* A file that held no report, and that may yet turn out to be a node's. */
struct suspect {
	const char *path, *reason;
	bool empty;
};

struct fleet {
	struct terms terms;
	struct pool pool;	/* of texts, and of the members' rails and traits */
	struct member *members; /* in Slurm's order */
	struct unread *unread;
	const char **ignored; /* files in folders that do not claim to be reports */
	struct cause *causes;
	struct outlier *outliers;
	struct leaf *leaves;
	struct group **groups;
	struct miscable *miscables;
	char **notes;
	struct suspect *suspects;
	struct ranked_rail *ranking; /* the worst first */
	struct hosts missing;
	struct preview preview;
	size_t traffic[TRAFFIC_COUNT]; /* nodes, by their least tested rail */
	size_t suspect_count, ranked_count;
	bool has_topology_file; /* the policy of the preview names one */
	size_t member_count, unread_count, ignored_count, cause_count, outlier_count, leaf_count,
		group_count, miscable_count, note_count;
	size_t aligned_groups, aligned_nodes;
	size_t split_facts;   /* that differ among like nodes, with no usual value */
	size_t divided_rails; /* crossed somewhere, with no majority to say where */
};

#define for_each_member(it, fleet) for_each_entry(it, (fleet)->members, (fleet)->member_count)
#define for_each_member_rail(it, member) for_each_entry(it, (member)->rails, (member)->rail_count)

/* In printable ASCII. */
const char *fleet_keep(struct fleet *fleet, const char *format, ...) PRINTF_LIKE(2);
/* As it is, for a path. */
const char *fleet_keep_exact(struct fleet *fleet, const char *text);
/* "hosts: text", or only the text where `hosts` is NULL. Says nothing of no hosts. */
void fleet_note(struct fleet *fleet, const struct hosts *hosts, const char *format, ...)
	PRINTF_LIKE(3);
/* Continues the last note with "; label on hosts". */
void fleet_note_side(struct fleet *fleet, const char *label, const struct hosts *hosts);
void fleet_add_unread(struct fleet *fleet, const char *path, const char *reason, bool duplicate);
void fleet_ignore(struct fleet *fleet, const char *path);
/* Counts it with one of the same cause, if the member has one. Its texts are kept ones. */
void member_add_fault(struct member *member, struct fault fault);
/* A fault that only the comparison finds. Those with the same check and advice are one cause. */
void fleet_add_fault(struct fleet *fleet, struct member *member, struct rail *rail,
		     enum status status, const char *check, const char *message,
		     const char *advice);
void member_free(struct member *member);
void fleet_free(struct fleet *fleet);

/* Files and folders. What cannot be read is recorded, and the rest still count. */
void fleet_read(struct fleet *fleet, char *const *paths, size_t count);
/* `node` is room to work in. `label` names a node that has no name, and may be NULL. */
int fleet_add_report(struct fleet *fleet, const char *path, const char *label, json_t *report,
		     struct node *node, struct error *err);

/* The steps of fleet_compare(), in their order. */
void fleet_settle_members(struct fleet *fleet);
void fleet_judge_suspects(struct fleet *fleet);
void fleet_find_missing(struct fleet *fleet);
void fleet_number_rails(struct fleet *fleet);
void fleet_find_outliers(struct fleet *fleet);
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
/* Fails where the plan does not fit the reports. */
int fleet_compare(struct fleet *fleet, struct error *err);

/* All of them, in runs of compare_member_kinds(); the caller frees the array. */
struct member **fleet_members_by_kind(const struct fleet *fleet);
int compare_member_kinds(const void *a, const void *b);

bool group_has_leaf(const struct group *group, const struct leaf *leaf);
bool member_has_fault(const struct member *member, const char *check);
const struct rail *member_rail(const struct member *member, int number);
/* "3 days" */
struct str long_span_text(int64_t seconds);
/* "rail 3", or "rail at 0000:3c:00.0" where its number cannot be told. */
struct str rail_name(const struct rail *rail);
/* Where it belongs: "leaf3", or with a plan "leaf3 port 17". */
struct str miscable_destination(const struct miscable *miscable);
/* "leaf3 port 17" */
struct str rail_far_end(const struct rail *rail);

/* The rail's number, or UNSET. */
static inline int trait_rail(const struct member *member, const struct trait *trait)
{
	return trait->rail == UNSET ? UNSET : member->rails[trait->rail].number;
}

/* Where the group's rail belongs, or NULL where there is no group or no majority. */
static inline const struct leaf *group_leaf(const struct group *group, int number)
{
	return group && number != UNSET ? tally_winner(group->tallies[number]) : NULL;
}

static inline bool member_is_aligned(const struct member *member)
{
	return member->group && member->group->alignment == ALIGNED;
}

/* For meeting each aligned group once, in the order of their numbers. */
static inline bool member_leads_group(const struct member *member)
{
	return member_is_aligned(member) && member == member->group->members[0];
}

/* Its group has this rail on several leaves, and it is not sure which is right. */
static inline bool group_is_divided(const struct group *group, int number)
{
	return group->tallies[number].next_most && !group_leaf(group, number);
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

static inline bool miscable_is_swap(const struct miscable *miscable)
{
	return miscable->successor && miscable->successor->successor == miscable;
}
