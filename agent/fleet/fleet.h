/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Many nodes, and what comparing them has found.
 * Every text in here is kept once by fleet_keep(), so equal texts are equal pointers.
 */
#pragma once

#include "agent/fleet/hostlist.h"
#include "agent/fleet/member.h"
#include "agent/fleet/pool.h"
#include "agent/fleet/tally.h"
#include "probes/base/json.h"

struct plan;

struct cause {
	const struct member_fault *example; /* on the first of the hosts */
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
/* A fault that only the comparison finds. Those with the same check and advice are one cause. */
void fleet_add_fault(struct fleet *fleet, struct member *member, struct rail *rail,
		     enum status status, const char *check, const char *message,
		     const char *advice);
void fleet_free(struct fleet *fleet);

/* Files and folders. What cannot be read is recorded, and the rest still count. */
void fleet_read(struct fleet *fleet, char *const *paths, size_t count);
/* `node` is room to work in. `label` names a node that has no name, and may be NULL. */
int fleet_add_report(struct fleet *fleet, const char *path, const char *label, json_t *report,
		     struct node *node, struct error *err);

/* Fails where the plan does not fit the reports. */
int fleet_compare(struct fleet *fleet, struct error *err);

/* All of them, in runs of compare_member_kinds(); the caller frees the array. */
struct member **fleet_members_by_kind(const struct fleet *fleet);
int compare_member_kinds(const void *a, const void *b);

bool group_has_leaf(const struct group *group, const struct leaf *leaf);
/* "3 days" */
struct str long_span_text(int64_t seconds);
/* Where it belongs: "leaf3", or with a plan "leaf3 port 17". */
struct str miscable_destination(const struct miscable *miscable);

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

static inline bool miscable_is_swap(const struct miscable *miscable)
{
	return miscable->successor && miscable->successor->successor == miscable;
}
