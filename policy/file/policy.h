/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the operator asks of a node. Every key is optional; UNSET stands for "not said". */
#pragma once

#include "policy/file/check_ids.h"
#include "probes/facts/ip.h"
#include "probes/facts/node.h"

#define POLICY_DEFAULT_PATH "/etc/railhead/policy.conf"
#define POLICY_LIMIT (256 << 10)
#define MAX_PORT_RULES MAX_NICS
#define MAX_CLASSES 7 /* a priority each, beside that of the notifications */
#define UNSET (-1)
#define MAX_PKEYS 32
#define MAX_NVCONFIG 16
#define MAX_PEERS 32
#define MAX_XIDS 256
#define LEAST_MTU 1280

enum distance {
	DISTANCE_PIX,
	DISTANCE_PXB,
	DISTANCE_PHB,
	DISTANCE_NODE,
	DISTANCE_SYS
};
/* A policy can name the first four. */
enum role {
	ROLE_RAIL,
	ROLE_STORAGE,
	ROLE_MANAGEMENT,
	ROLE_UNUSED,
	ROLE_OTHER,
	ROLE_NVSWITCH
};
/* Who gives Ethernet rails their addresses. */
enum addresses {
	ADDRESSES_HOST,
	ADDRESSES_CONTAINER
};
/* Who loads the GPU driver. */
enum drivers {
	DRIVERS_HOST,
	DRIVERS_CONTAINER
};
enum gpudirect {
	GPUDIRECT_ANY,
	GPUDIRECT_PEERMEM,
	GPUDIRECT_DMABUF
};
enum roce_mode {
	ROCE_LOSSLESS,
	ROCE_LOSSY,
	ROCE_SPECTRUM_X
};
enum roce_user {
	USER_NCCL,
	USER_RDMA_CM
};
enum roce_kept {
	KEEP_MAX_RATE,
	KEEP_PAUSE
};
enum fixup {
	FIX_MODULES,
	FIX_LINK_TYPE,
	FIX_ROCE,
	FIX_MTU,
	FIX_ARP,
	FIX_ACS
};
enum reboot_policy {
	REBOOT_NEVER,
	REBOOT_ONCE
};
enum slurm_action {
	SLURM_DRAIN,
	SLURM_LOG
};

extern const char *const distance_names[];
extern const char *const role_names[];
extern const char *const gpudirect_names[];
extern const char *const fixup_names[];

/* A set of enum values. */
typedef uint64_t word_set;
#define set_holds(set, value) (((set) >> (value)&1) != 0)

/* An entry of `ports`. It holds for a function that fits each of the first four that is given. */
struct port_rule {
	pci_address address;
	char slot[64];
	char model[64];
	int function; /* the last digit of its address */
	int count;    /* how many must fit */
	int role, rate, link_type;
};

/* NVIDIA's recipe, which is also its switches' default; and that of its Spectrum-X operator. */
#define DEFAULT_DSCP 26
#define SPECTRUM_X_DSCP 24

struct roce_class {
	int dscp, priority, share, lossless;
	word_set use;
};

struct roce {
	bool present;
	bool dscp_by_mode; /* the policy names none */
	int mode, dscp, priority, share, cnp_dscp, cnp_priority, ets;
	word_set keep;
	size_t class_count; /* at least 1 once the policy is read */
	struct roce_class classes[MAX_CLASSES];
};

/* Each is the least rise that counts, and the least rise an hour. */
struct error_limits {
	int link_downed, link_error_recovery, symbol_error, port_rcv_errors,
		local_link_integrity_errors, excessive_buffer_overrun_errors, pcie_correctable,
		crc_errors;
	int lost_per_million; /* this one is a share of packets */
};

struct named_number {
	char name[NVCONFIG_NAME_SIZE]; /* in capitals */
	int value;
};

struct xid_list {
	size_t count;
	int codes[MAX_XIDS];
};

struct policy {
	int gpu_count, gpu_nvlinks;
	char gpu_driver[32];
	int pcie_gen, pcie_width;
	int rail_count, affinity, link_type, rate, mtu; /* rate in Gb/s */
	int addresses;
	size_t peer_count;
	struct ip_word peers[MAX_PEERS];
	char firmware[32];
	char topology_file[256];
	size_t nvconfig_count;
	struct named_number nvconfig[MAX_NVCONFIG];
	size_t port_count;
	struct port_rule ports[MAX_PORT_RULES];
	int drivers, gpudirect;
	struct roce roce;
	size_t pkey_count;
	int pkeys[MAX_PKEYS];
	int sharp;
	word_set fix;
	int reboot;
	struct check_set checks_warn, checks_off, checks_fail;
	struct error_limits errors;
	struct xid_list xids_fail, xids_warn, xids_ignore;
	int xid_hold_after;
	int slurm_action, slurm_resume_after, slurm_policy_grace, slurm_hold_after;
	int slurm_keep_busy_drains;
	char slurm_max_drained[16];
	char slurm_scontrol[256], slurm_conf[256];
	char prometheus_folder[256];
	char feature_folder[256];
	int feature_lifetime; /* seconds */
	struct {
		char product[128], vendor[128], host[128];
	} match;
	int profile;		       /* the one that matched, from 1; 0 for none */
	bool is_empty;		       /* the text has no key at all */
	bool a_profile_sets_link_type; /* where none matched */
};

/*
 * Reads a policy for a host; with `host` NULL, no profile matches. All profiles are checked
 * either way. `name` is for messages.
 */
int policy_parse(const char *text, const char *name, const struct host *host,
		 struct policy *ret_policy, struct error *err);

void policy_set_defaults(struct policy *policy);

/* What `checks` makes of a check's findings. */
enum weight {
	WEIGHT_USUAL,
	WEIGHT_ONLY_WARNS,
	WEIGHT_WARNINGS_FAIL
};

enum weight policy_weight(const struct policy *policy, enum check_id id);

/* Whether `rails.firmware` and `gpus.driver` can hold it: digits and dots. */
bool policy_takes_version(const char *version);

/* `slurm.max_drained` in a cluster of this size; negative if it is no count and no percentage. */
int policy_drain_limit(const struct policy *policy, int nodes);

/* Whether `apply` may have to write a link type. */
bool policy_sets_link_type(const struct policy *policy);

/* By its address or its slot, and not only by a model. */
bool port_rule_names_a_card(const struct port_rule *rule);
bool port_rule_fits(const struct port_rule *rule, const struct function *function);
/* The first entry of `ports` that holds for the function, or NULL. */
const struct port_rule *policy_port_rule(const struct policy *policy,
					 const struct function *function);
/* The class whose DSCP that sender is given. */
const struct roce_class *policy_class_of(const struct policy *policy, enum roce_user user);
