// SPDX-License-Identifier: GPL-2.0-or-later
/* Every key of the policy: its type, its range, its default and where it is stored. */
#include "policy/file/keys.h"
#include "probes/facts/xids.h"

const char *const distance_names[] = { "PIX", "PXB", "PHB", "NODE", "SYS", NULL };
const char *const role_names[] = { "rail",   "storage", "management",
				   "unused", "other",	"nvswitch-management",
				   NULL };
const char *const gpudirect_names[] = { "any", "peermem", "dmabuf", NULL };
const char *const roce_mode_names[] = { "lossless", "lossy", "spectrum-x", NULL };
const char *const roce_kept_names[] = { "max_rate", "pause", NULL };
const char *const fixup_names[] = { "modules", "link-type", "roce", "mtu", "arp", "acs", NULL };
static const char *const assignable_roles[] = { "rail", "storage", "management", "unused", NULL };
static const char *const provider_names[] = { "host", "container", NULL };
static const char *const user_names[] = { "nccl", "rdma_cm", NULL };
static const char *const reboot_policy_names[] = { "never", "once", NULL };
static const char *const slurm_action_names[] = { "drain", "log", NULL };

#define MAX_RATE 12800
#define MAX_LIMIT 1000000000
#define DEFAULT_FIX (1 << FIX_MODULES | 1 << FIX_LINK_TYPE | 1 << FIX_ROCE)

static const char *port_fault(void *owner)
{
	const struct port_rule *rule = owner;

	if (rule->address == UNSET && !rule->slot[0] && !rule->model[0])
		return "an entry needs an address, a slot or a model";
	if (rule->role == UNSET && rule->rate == UNSET && rule->link_type == UNSET)
		return "an entry needs a role, a rate or a link_type";
	return NULL;
}

static const char *class_fault(void *owner)
{
	const struct roce_class *class = owner;

	if (class->dscp == UNSET || class->priority == UNSET)
		return "a class needs a dscp and a priority";
	return NULL;
}

static const char *gpus_fault(void *owner)
{
	const struct policy *policy = owner;

	if (!policy_takes_firmware(policy->gpu_driver))
		return "driver must be a version such as \"570.133.20\"";
	return NULL;
}

static const char *pcie_fault(void *owner)
{
	int width = ((const struct policy *)owner)->pcie_width;

	if (width != UNSET && width != 12 && !powerof2(width))
		return "width must be 1, 2, 4, 8, 12, 16 or 32";
	return NULL;
}

static bool is_relative(const char *path)
{
	return path[0] && path[0] != '/';
}

static const char *rails_fault(void *owner)
{
	const struct policy *policy = owner;
	size_t length = 0;

	/* A fact holds them all, with any value. */
	for_each_entry(pin, policy->nvconfig, policy->nvconfig_count)
		length += strlen(pin->name) + strlen("=2147483647 ");
	if (length > sizeof(((struct sentence *)NULL)->value))
		return "nvconfig has more names than a report can hold; pin fewer";
	if (!policy_takes_firmware(policy->firmware))
		return "firmware must be a version such as \"28.39.1002\"";
	if (is_relative(policy->topology_file))
		return "topology_file must be an absolute path";
	return NULL;
}

static const char *infiniband_fault(void *owner)
{
	const struct policy *policy = owner;

	for_each_entry(pkey, policy->pkeys, policy->pkey_count)
		if (*pkey == PKEY_FULL_MEMBER)
			return "0x8000 is no partition key";
	return NULL;
}

static bool xid_lists_meet(const struct xid_list *a, const struct xid_list *b)
{
	for_each_entry(code, a->codes, a->count)
		for_each_entry(other, b->codes, b->count)
			if (*code == *other)
				return true;
	return false;
}

static const char *xids_fault(void *owner)
{
	const struct policy *policy = owner;

	if (xid_lists_meet(&policy->xids_fail, &policy->xids_warn) ||
	    xid_lists_meet(&policy->xids_fail, &policy->xids_ignore) ||
	    xid_lists_meet(&policy->xids_warn, &policy->xids_ignore))
		return "a number may be in only one of fail, warn and ignore";
	return NULL;
}

static const char *prometheus_fault(void *owner)
{
	const struct policy *policy = owner;

	if (is_relative(policy->prometheus_folder))
		return "folder must be an absolute path";
	return NULL;
}

static const char *kubernetes_fault(void *owner)
{
	const struct policy *policy = owner;

	if (is_relative(policy->feature_folder))
		return "feature_folder must be an absolute path";
	return NULL;
}

static const char *slurm_fault(void *owner)
{
	const struct policy *policy = owner;

	if (is_relative(policy->slurm_scontrol) || is_relative(policy->slurm_conf))
		return "scontrol and conf must be absolute paths";
	if (policy->slurm_max_drained[0] && policy_drain_limit(policy, 1) < 0)
		return "max_drained must be a count such as 20, or a share such as \"10%\"";
	return NULL;
}

/* clang-format off */
#define MEMBER(member) (((OWNER *)0)->member)
#define AT(kind, member) .type = (kind), .offset = offsetof(OWNER, member)
#define RANGE(from, to) .least = (from), .most = (to)
#define ARRAY(kind, array, count) \
	AT(kind, array), .count_offset = offsetof(OWNER, count), \
	.entry_size = sizeof(MEMBER(array)[0]), .most_entries = ARRAY_SIZE(MEMBER(array))
#define INTEGER(member, from, to) AT(KEY_INTEGER, member), RANGE(from, to)
#define BOOLEAN(member) AT(KEY_BOOLEAN, member)
#define WORD(member, list) AT(KEY_WORD, member), .words = (list)
#define WORD_SET(member, list) AT(KEY_WORD_SET, member), .words = (list)
#define LINK_TYPE(member) WORD(member, link_type_names), .least = LINK_INFINIBAND
#define TEXT(member) AT(KEY_TEXT, member), .most = sizeof(MEMBER(member))
#define GROUP(keys) .type = KEY_GROUP, .members = (keys)
#define LIST(array, count, keys) ARRAY(KEY_LIST, array, count), .members = (keys)
#define DSCP(member) INTEGER(member, 0, DSCP_VALUES - 1)
#define PRIORITY(member) INTEGER(member, 0, PRIORITIES - 1)
#define XIDS(list) ARRAY(KEY_INTEGERS, xids_##list.codes, xids_##list.count), RANGE(1, LAST_XID)
#define ERROR_LIMIT(member) .name = #member, INTEGER(errors.member, 1, MAX_LIMIT)

#define OWNER struct port_rule
static const struct key port_keys[] = {
	{ .name = "address", AT(KEY_ADDRESS, address), .preset = UNSET },
	{ .name = "slot", TEXT(slot), .takes_number = true },
	{ .name = "model", TEXT(model) },
	{ .name = "function", INTEGER(function, 0, 7), .preset = UNSET },
	{ .name = "count", INTEGER(count, 1, MAX_NICS), .preset = UNSET },
	{ .name = "role", WORD(role, assignable_roles), .preset = UNSET },
	{ .name = "rate", INTEGER(rate, 1, MAX_RATE), .preset = UNSET },
	{ .name = "link_type", LINK_TYPE(link_type), .preset = UNSET },
	{ 0 },
};
#undef OWNER

#define OWNER struct roce_class
static const struct key class_keys[] = {
	{ .name = "dscp", DSCP(dscp), .preset = UNSET },
	{ .name = "priority", PRIORITY(priority), .preset = UNSET },
	{ .name = "share", INTEGER(share, 1, 100), .preset = UNSET },
	{ .name = "lossless", BOOLEAN(lossless), .preset = UNSET },
	{ .name = "use", WORD_SET(use, user_names), .always_written = true },
	{ 0 },
};
#undef OWNER

#define OWNER struct policy
static const struct key gpus_keys[] = {
	{ .name = "count", INTEGER(gpu_count, 0, MAX_GPUS), .preset = UNSET },
	{ .name = "driver", TEXT(gpu_driver) },
	{ .name = "nvlinks", INTEGER(gpu_nvlinks, 0, MAX_NVLINKS), .preset = UNSET },
	{ 0 },
};

static const struct key pcie_keys[] = {
	{ .name = "gen", INTEGER(pcie_gen, 1, 7), .preset = UNSET },
	{ .name = "width", INTEGER(pcie_width, 1, 32), .preset = UNSET },
	{ 0 },
};

static const struct key rails_keys[] = {
	{ .name = "count", INTEGER(rail_count, 0, MAX_NICS), .preset = UNSET },
	{ .name = "affinity", WORD(affinity, distance_names), .preset = UNSET },
	{ .name = "link_type", LINK_TYPE(link_type), .preset = UNSET },
	{ .name = "rate", INTEGER(rate, 1, MAX_RATE), .preset = UNSET },
	{ .name = "mtu", INTEGER(mtu, LEAST_MTU, 65535), .preset = UNSET },
	{ .name = "addresses", WORD(addresses, provider_names), .preset = UNSET },
	{ .name = "peers", ARRAY(KEY_PREFIXES, peers, peer_count) },
	{ .name = "firmware", TEXT(firmware) },
	{ .name = "topology_file", TEXT(topology_file) },
	{ .name = "nvconfig", ARRAY(KEY_NAMED_NUMBERS, nvconfig, nvconfig_count),
	  RANGE(0, NUMBER_MAX) },
	{ 0 },
};

/* The defaults are NVIDIA's recipe. Those left UNSET depend on other keys: see complete_roce(). */
static const struct key roce_keys[] = {
	{ .name = "mode", WORD(roce.mode, roce_mode_names), .preset = ROCE_LOSSLESS,
	  .always_written = true },
	{ .name = "dscp", DSCP(roce.dscp), .preset = UNSET },
	{ .name = "priority", PRIORITY(roce.priority), .preset = UNSET },
	{ .name = "share", INTEGER(roce.share, 1, 100), .preset = UNSET },
	{ .name = "cnp_dscp", DSCP(roce.cnp_dscp), .preset = 48, .always_written = true },
	{ .name = "cnp_priority", PRIORITY(roce.cnp_priority), .preset = 6,
	  .always_written = true },
	{ .name = "ets", BOOLEAN(roce.ets), .preset = UNSET },
	{ .name = "keep", WORD_SET(roce.keep, roce_kept_names) },
	{ .name = "classes", LIST(roce.classes, roce.class_count, class_keys),
	  .fault = class_fault },
	{ 0 },
};

static const struct key infiniband_keys[] = {
	{ .name = "pkeys", ARRAY(KEY_INTEGERS, pkeys, pkey_count), RANGE(1, UINT16_MAX),
	  .always_written = true },
	{ .name = "sharp", BOOLEAN(sharp), .preset = false, .always_written = true },
	{ 0 },
};

static const struct key checks_keys[] = {
	{ .name = "warn", AT(KEY_CHECK_SET, checks_warn), .always_written = true },
	{ .name = "off", AT(KEY_CHECK_SET, checks_off), .always_written = true },
	{ .name = "fail", AT(KEY_CHECK_SET, checks_fail) },
	{ 0 },
};

static const struct key errors_keys[] = {
	{ ERROR_LIMIT(link_downed), .preset = 3 },
	{ ERROR_LIMIT(link_error_recovery), .preset = 50 },
	{ ERROR_LIMIT(symbol_error), .preset = 500 },
	{ ERROR_LIMIT(port_rcv_errors), .preset = 500 },
	{ ERROR_LIMIT(local_link_integrity_errors), .preset = 3 },
	{ ERROR_LIMIT(excessive_buffer_overrun_errors), .preset = 3 },
	{ ERROR_LIMIT(pcie_correctable), .preset = 100 },
	{ ERROR_LIMIT(crc_errors), .preset = 500 },
	{ ERROR_LIMIT(lost_per_million), .preset = 100 },
	{ 0 },
};

static const struct key xids_keys[] = {
	{ .name = "fail", XIDS(fail) },
	{ .name = "warn", XIDS(warn) },
	{ .name = "ignore", XIDS(ignore) },
	{ .name = "hold_after", INTEGER(xid_hold_after, 0, MAX_LIMIT), .preset = 3 },
	{ 0 },
};

static const struct key slurm_keys[] = {
	{ .name = "action", WORD(slurm_action, slurm_action_names), .preset = SLURM_DRAIN },
	{ .name = "resume_after", INTEGER(slurm_resume_after, 0, MAX_LIMIT), .preset = 300 },
	{ .name = "policy_grace", INTEGER(slurm_policy_grace, 0, MAX_LIMIT), .preset = 86400 },
	{ .name = "max_drained", TEXT(slurm_max_drained), .takes_number = true },
	{ .name = "hold_after", INTEGER(slurm_hold_after, 0, MAX_LIMIT), .preset = 4 },
	{ .name = "keep_busy_drains", BOOLEAN(slurm_keep_busy_drains), .preset = false },
	{ .name = "scontrol", TEXT(slurm_scontrol) },
	{ .name = "conf", TEXT(slurm_conf) },
	{ 0 },
};

static const struct key prometheus_keys[] = {
	{ .name = "folder", TEXT(prometheus_folder) },
	{ 0 },
};

/* Labels must outlast the timer's longest gap, and not the hour after which a report expires. */
static const struct key kubernetes_keys[] = {
	{ .name = "feature_folder", TEXT(feature_folder) },
	{ .name = "expire_after", INTEGER(feature_lifetime, 420, 3600), .preset = 900 },
	{ 0 },
};

static const struct key match_keys[] = {
	{ .name = "product", TEXT(match.product) },
	{ .name = "vendor", TEXT(match.vendor) },
	{ .name = "host", TEXT(match.host) },
	{ 0 },
};

#define COMMON_KEYS \
	{ .name = "gpus", GROUP(gpus_keys), .fault = gpus_fault }, \
	{ .name = "pcie", GROUP(pcie_keys), .fault = pcie_fault }, \
	{ .name = "rails", GROUP(rails_keys), .fault = rails_fault }, \
	{ .name = "ports", LIST(ports, port_count, port_keys), .fault = port_fault }, \
	{ .name = "drivers", WORD(drivers, provider_names), .preset = DRIVERS_HOST }, \
	{ .name = "gpudirect", WORD(gpudirect, gpudirect_names), .preset = GPUDIRECT_ANY, \
	  .always_written = true }, \
	{ .name = "roce", GROUP(roce_keys) }, \
	{ .name = "infiniband", GROUP(infiniband_keys), .fault = infiniband_fault }, \
	{ .name = "fix", WORD_SET(fix, fixup_names), .preset = DEFAULT_FIX, \
	  .always_written = true }, \
	{ .name = "reboot", WORD(reboot, reboot_policy_names), .preset = REBOOT_NEVER }, \
	{ .name = "checks", GROUP(checks_keys) }, \
	{ .name = "errors", GROUP(errors_keys) }, \
	{ .name = "xids", GROUP(xids_keys), .fault = xids_fault }, \
	{ .name = "slurm", GROUP(slurm_keys), .fault = slurm_fault }, \
	{ .name = "kubernetes", GROUP(kubernetes_keys), .fault = kubernetes_fault }, \
	{ .name = "prometheus", GROUP(prometheus_keys), .fault = prometheus_fault }

const struct key policy_keys[] = {
	COMMON_KEYS,
	{ .name = "profiles", .type = KEY_ELSEWHERE },
	{ 0 },
};

const struct key profile_keys[] = {
	{ .name = "match", GROUP(match_keys) },
	COMMON_KEYS,
	{ 0 },
};
/* clang-format on */
