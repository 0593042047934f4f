/* SPDX-License-Identifier: GPL-2.0-or-later */
/* This node's state in Slurm and the count of railhead's drains, through scontrol. */
#pragma once

#include "policy/file/policy.h"

#define DRAIN_PREFIX "railhead:"

struct scontrol {
	char program[PATH_MAX];
	struct str node;
};

struct slurm_state {
	bool drained;
	bool down; /* or failed, or not yet in service */
	bool rebooting, powering_down;
	bool busy;
	struct str reason;
};

struct slurm_census {
	int nodes;
	int drained_earlier; /* by railhead: before this node, or all if this one is not */
};

/* Also sets SLURM_CONF where slurmd has one, since hooks inherit no environment. */
int scontrol_find(const struct policy *policy, const struct host *host,
		  struct scontrol *ret_scontrol, struct error *err);
int scontrol_query(const struct scontrol *scontrol, struct slurm_state *ret_state,
		   struct error *err);
int scontrol_count(const struct scontrol *scontrol, struct slurm_census *ret_census,
		   struct error *err);
int scontrol_drain(const struct scontrol *scontrol, const char *reason, struct error *err);
int scontrol_undrain(const struct scontrol *scontrol, struct error *err);

/* In place. */
void scontrol_clean_reason(char *reason);

/* These read `scontrol show node`, of one node and of all, and cut it up. */
int scontrol_parse_node(char *output, struct slurm_state *ret_state);
int scontrol_parse_cluster(char *output, const char *own_name, struct slurm_census *ret_census);
