// SPDX-License-Identifier: GPL-2.0-or-later
/* Every key of the policy: its type, its range, its default, where it is stored and its text. */
#include "policy/file/key_faults.h"
#include "policy/file/keys.h"
#include "probes/facts/xids.h"

const char *const distance_names[] = { "PIX", "PXB", "PHB", "NODE", "SYS", NULL };
const char *const role_names[] = { "rail",   "storage", "management",
				   "unused", "other",	"nvswitch-management",
				   NULL };
const char *const gpudirect_names[] = { "any", "peermem", "dmabuf", NULL };
const char *const fixup_names[] = { "modules", "link-type", "roce", "mtu", "arp", "acs", NULL };
static const char *const assignable_roles[] = { "rail", "storage", "management", "unused", NULL };
static const char *const provider_names[] = { "host", "container", NULL };
static const char *const roce_mode_names[] = { "lossless", "lossy", "spectrum-x", NULL };
static const char *const roce_kept_names[] = { "max_rate", "pause", NULL };
static const char *const user_names[] = { "nccl", "rdma_cm", NULL };
static const char *const reboot_policy_names[] = { "never", "once", NULL };
static const char *const slurm_action_names[] = { "drain", "log", NULL };

#define MAX_RATE 12800
#define MAX_LIMIT 1000000000
#define DEFAULT_FIX (1 << FIX_MODULES | 1 << FIX_LINK_TYPE | 1 << FIX_ROCE)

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
	{ .name = "address", AT(KEY_ADDRESS, address), .preset = UNSET,
	  .about = "The PCI address of the port." },
	{ .name = "slot", TEXT(slot), .takes_number = true,
	  .about = "The name or number of the physical slot that holds the card." },
	{ .name = "model", TEXT(model),
	  .about = "A shell pattern for the model name that `railhead topo` shows, such as "
		   "`\"ConnectX-6*\"`, or PCI IDs, such as `\"15b3:1021\"`." },
	{ .name = "function", INTEGER(function, 0, 7), .preset = UNSET,
	  .about = "The last digit of the PCI address. Use it to pick one port of a card." },
	{ .name = "count", INTEGER(count, 1, MAX_NICS), .preset = UNSET,
	  .about = "The least number of ports that must match this entry.",
	  .otherwise = "1" },
	{ .name = "role", WORD(role, assignable_roles), .preset = UNSET,
	  .about = "What the port is for.\n"
		   "With `\"rail\"`, railhead treats the port as a rail, and fails if it is "
		   "missing. If you list as many rails as `rails.count`, railhead looks for no "
		   "more.\n"
		   "With `\"storage\"` or `\"management\"`, the port is not a rail, and its "
		   "whole card is protected from changes.\n"
		   "With `\"unused\"`, the port is not a rail and is never checked." },
	{ .name = "rate", INTEGER(rate, 1, MAX_RATE), .preset = UNSET,
	  .about = "The lowest rate allowed for this port, in Gb/s. It overrides `rails.rate`. "
		   "A port that is not a rail is checked too once it has a rate or a link type." },
	{ .name = "link_type", LINK_TYPE(link_type), .preset = UNSET,
	  .about = "The link type that this port must have. It overrides `rails.link_type`.\n"
		   "railhead does not change a protected card, or one whose purpose it is "
		   "unsure of. To allow it, list the port by address or slot (or by model, with "
		   "a role) and set this key. A card is protected if one of its ports carries "
		   "the default route, is in a bond, or has the role storage or management. A "
		   "bond of rails is protected only from changes that take a link down." },
	{ 0 },
};
#undef OWNER

#define OWNER struct roce_class
static const struct key class_keys[] = {
	{ .name = "dscp", DSCP(dscp), .preset = UNSET,
	  .about = "The DSCP that marks the traffic of this class. Every class needs one." },
	{ .name = "priority", PRIORITY(priority), .preset = UNSET,
	  .about = "The priority of this class. Every class needs one." },
	{ .name = "share", INTEGER(share, 1, 100), .preset = UNSET,
	  .about = "The bandwidth that this class is guaranteed, in percent.",
	  .otherwise = "an even part of what is left" },
	{ .name = "lossless", BOOLEAN(lossless), .preset = UNSET,
	  .about = "Whether PFC is on for this class.",
	  .otherwise = "`true`, except in the mode `\"lossy\"`" },
	{ .name = "use", WORD_SET(use, user_names), .always_written = true,
	  .about = "Who sends in this class by default: NCCL, or programs that connect through "
		   "rdma_cm. A sender that no class names uses the first class." },
	{ 0 },
};
#undef OWNER

#define OWNER struct policy
static const struct key gpus_keys[] = {
	{ .name = "count", INTEGER(gpu_count, 0, MAX_GPUS), .preset = UNSET,
	  .about = "The number of GPUs. With 0 the node is a CPU node, and its best RDMA card "
		   "is the rail.",
	  .otherwise = "as many as the GPU baseboard holds" },
	{ .name = "driver", TEXT(gpu_driver),
	  .about = "The oldest version of NVIDIA's driver that may be loaded, such as "
		   "`\"570.133.20\"`." },
	{ .name = "nvlinks", INTEGER(gpu_nvlinks, 0, MAX_NVLINKS), .preset = UNSET,
	  .about = "The number of NVLinks that must be up on each GPU. With 0, railhead checks "
		   "neither NVLink nor its switches.",
	  .otherwise = "as many as the GPU's model or the node's other GPUs have" },
	{ 0 },
};

static const struct key pcie_keys[] = {
	{ .name = "gen", INTEGER(pcie_gen, 1, 7), .preset = UNSET,
	  .about = "The lowest PCIe generation allowed. Every link between the CPU and a GPU or "
		   "a rail must be capable of it." },
	{ .name = "width", INTEGER(pcie_width, 1, 32), .preset = UNSET,
	  .about = "The lowest number of lanes that each of those links must be capable of: 1, "
		   "2, 4, 8, 12, 16 or 32." },
	{ 0 },
};

static const struct key rails_keys[] = {
	{ .name = "count", INTEGER(rail_count, 0, MAX_NICS), .preset = UNSET,
	  .about = "The number of rails. Each PCI function counts as one, so a card with two "
		   "ports in use counts twice." },
	{ .name = "affinity", WORD(affinity, distance_names), .preset = UNSET,
	  .about = "The farthest that a GPU may be from its rail. `\"PIX\"` is one PCIe switch, "
		   "and `\"PXB\"` is several. `\"PHB\"` is through one host bridge of a CPU, "
		   "`\"NODE\"` is within one NUMA node, and `\"SYS\"` is anywhere.",
	  .otherwise = "`\"PXB\"`, and on Grace the same socket" },
	{ .name = "link_type", LINK_TYPE(link_type), .preset = UNSET,
	  .about = "The link type that every rail must have. `railhead apply` changes a card's "
		   "link type only if the policy gives one. You may also write `\"ib\"` or "
		   "`\"eth\"`." },
	{ .name = "rate", INTEGER(rate, 1, MAX_RATE), .preset = UNSET,
	  .about = "The lowest rate allowed for a rail, in Gb/s.",
	  .otherwise = "the rate of the other rails" },
	{ .name = "mtu", INTEGER(mtu, LEAST_MTU, 65535), .preset = UNSET,
	  .about = "The lowest MTU allowed on an Ethernet rail's interface." },
	{ .name = "addresses", WORD(addresses, provider_names), .preset = UNSET,
	  .about = "Who gives the Ethernet rails their IP addresses. With `\"host\"`, each rail "
		   "or one of its virtual functions (VFs) must have an address. With "
		   "`\"container\"`, a rail needs none, and the interface of a rail without VFs "
		   "may be down.",
	  .otherwise = "railhead goes by what the node shows" },
	{ .name = "peers", ARRAY(KEY_PREFIXES, peers, peer_count),
	  .about = "Where the Ethernet rails must have a route to, such as `[ \"10.0.0.0/12\" "
		   "]`. A prefix that holds the addresses of some rails applies only to those "
		   "rails. Any other entry applies to every rail of its address family." },
	{ .name = "firmware", TEXT(firmware),
	  .about = "The oldest firmware version allowed on a rail, such as `\"28.39.1002\"`." },
	{ .name = "topology_file", TEXT(topology_file),
	  .about = "The absolute path of an NCCL topology file that says which rail belongs to "
		   "which GPU. Use it in a virtual machine, whose PCIe tree hides the real one. "
		   "Any kind of file that `--from` reads will do." },
	{ .name = "nvconfig", ARRAY(KEY_NAMED_NUMBERS, nvconfig, nvconfig_count),
	  RANGE(0, NUMBER_MAX),
	  .about = "Firmware settings that every rail must run with, such as `{ ATS_ENABLED = "
		   "0; }`. Write the number that `mstconfig query` shows in brackets, or `true` "
		   "or `false`. railhead checks these settings, and does not write them." },
	{ 0 },
};

/* The defaults are NVIDIA's recipe. Those left UNSET depend on other keys: see complete_roce(). */
static const struct key roce_keys[] = {
	{ .name = "mode", WORD(roce.mode, roce_mode_names), .preset = ROCE_LOSSLESS,
	  .always_written = true,
	  .about = "How the network deals with congestion. In every mode, railhead makes the "
		   "card trust the DSCP, and sets the DSCP map and the ToS that senders use.\n"
		   "`\"lossless\"` turns PFC on for the priorities of the classes, and sets "
		   "ETS, ECN and the marking of congestion notifications.\n"
		   "`\"lossy\"` does the same with PFC off.\n"
		   "`\"spectrum-x\"` turns PFC on, leaves ETS alone, and leaves ECN and the "
		   "notifications to NVIDIA's DOCA software." },
	{ .name = "dscp", DSCP(roce.dscp), .preset = UNSET,
	  .about = "The DSCP that marks RDMA traffic. Under the default of the mode "
		   "`\"spectrum-x\"`, rails that mark with 26 only warn, but `railhead apply` "
		   "changes them. So write 26 here if your Spectrum-X fabric uses that.",
	  .otherwise = "26, and 24 in the mode `\"spectrum-x\"`" },
	{ .name = "priority", PRIORITY(roce.priority), .preset = UNSET,
	  .about = "The priority of RDMA traffic.",
	  .otherwise = "3" },
	{ .name = "share", INTEGER(roce.share, 1, 100), .preset = UNSET,
	  .about = "The bandwidth that RDMA traffic is guaranteed, in percent. Classes without "
		   "a share and all other traffic divide the rest evenly." },
	{ .name = "cnp_dscp", DSCP(roce.cnp_dscp), .preset = 48, .always_written = true,
	  .about = "The DSCP that marks congestion notifications (CNPs)." },
	{ .name = "cnp_priority", PRIORITY(roce.cnp_priority), .preset = 6,
	  .always_written = true,
	  .about = "The priority of congestion notifications." },
	{ .name = "ets", BOOLEAN(roce.ets), .preset = UNSET,
	  .about = "Whether railhead sets ETS. With `false`, it leaves ETS as it is.",
	  .otherwise = "`true`, and `false` in the mode `\"spectrum-x\"`" },
	{ .name = "keep", WORD_SET(roce.keep, roce_kept_names),
	  .about = "Settings that railhead neither checks nor changes. `\"max_rate\"` keeps a "
		   "rate limit on the classes that NCCL and rdma_cm send in. `\"pause\"` keeps "
		   "global pause, which stops all traffic of a link whenever one queue is full. "
		   "You can keep global pause only if no class has PFC." },
	{ .name = "classes", LIST(roce.classes, roce.class_count, class_keys),
	  .fault = class_fault,
	  .about = "Several classes of RDMA traffic, in place of `roce.dscp`, `roce.priority` "
		   "and `roce.share`. No two classes may have the same DSCP, priority or use. "
		   "With several classes, railhead clears OFED's traffic class override, which "
		   "would force them into one." },
	{ 0 },
};

static const struct key infiniband_keys[] = {
	{ .name = "pkeys", ARRAY(KEY_INTEGERS, pkeys, pkey_count), RANGE(1, UINT16_MAX),
	  .always_written = true, .in_hex = true,
	  .about = "The partitions that every InfiniBand rail must be in, such as `[ 0x8001 ]`. "
		   "A key with its top bit set asks for full membership." },
	{ .name = "sharp", BOOLEAN(sharp), .preset = false, .always_written = true,
	  .about = "With `true`, each rail's subnet must have a SHARP aggregation manager. That "
		   "is one process for a whole subnet, so all nodes fail at once when it dies. "
		   "If jobs can do without it, list `ib.sharp` under `checks.warn`." },
	{ 0 },
};

static const struct key checks_keys[] = {
	{ .name = "warn", AT(KEY_CHECK_SET, checks_warn), .always_written = true,
	  .about = "Checks whose failures count only as warnings." },
	{ .name = "off", AT(KEY_CHECK_SET, checks_off), .always_written = true,
	  .about = "Checks that do not run." },
	{ .name = "fail", AT(KEY_CHECK_SET, checks_fail),
	  .about = "Checks whose warnings count as failures. A check that is also under "
		   "`checks.warn` only warns." },
	{ 0 },
};

static const struct key errors_keys[] = {
	{ ERROR_LIMIT(link_downed), .preset = 3,
	  .about = "The limit for flaps, in which a link goes down and comes back. It applies "
		   "to InfiniBand and to Ethernet." },
	{ ERROR_LIMIT(link_error_recovery), .preset = 50,
	  .about = "The limit for the times that an InfiniBand link had to train again after "
		   "errors." },
	{ ERROR_LIMIT(symbol_error), .preset = 500,
	  .about = "The limit for damaged symbols on an InfiniBand link." },
	{ ERROR_LIMIT(port_rcv_errors), .preset = 500,
	  .about = "The limit for InfiniBand packets that arrived with an error." },
	{ ERROR_LIMIT(local_link_integrity_errors), .preset = 3,
	  .about = "The limit for the times that an InfiniBand link had more physical errors "
		   "than the port's own threshold." },
	{ ERROR_LIMIT(excessive_buffer_overrun_errors), .preset = 3,
	  .about = "The limit for the times that an InfiniBand port's receive buffer kept "
		   "overflowing." },
	{ ERROR_LIMIT(pcie_correctable), .preset = 100,
	  .about = "The limit for correctable PCIe (AER) errors. They only warn." },
	{ ERROR_LIMIT(crc_errors), .preset = 500,
	  .about = "The limit for damaged Ethernet frames." },
	{ ERROR_LIMIT(lost_per_million), .preset = 100,
	  .about = "The number of lost packets in a million at which `roce.loss` warns." },
	{ 0 },
};

static const struct key xids_keys[] = {
	{ .name = "fail", XIDS(fail),
	  .about = "Xids that fail the node, such as `[ 74, 94 ]`." },
	{ .name = "warn", XIDS(warn),
	  .about = "Xids that warn for a day." },
	{ .name = "ignore", XIDS(ignore),
	  .about = "Xids that give no finding." },
	{ .name = "hold_after", INTEGER(xid_hold_after, 0, MAX_LIMIT), .preset = 3,
	  .about = "A GPU that logs the same serious Xid in this many boots fails until you run "
		   "`railhead clear`. Each must come within a week of running time after the "
		   "one before. With 0, no GPU is held." },
	{ 0 },
};

static const struct key slurm_keys[] = {
	{ .name = "action", WORD(slurm_action, slurm_action_names), .preset = SLURM_DRAIN,
	  .about = "With `\"log\"`, the hooks only log what they find. They drain no node and "
		   "stop no job." },
	{ .name = "resume_after", INTEGER(slurm_resume_after, 0, MAX_LIMIT), .preset = 300,
	  .about = "The seconds for which a node must stay healthy before railhead ends its own "
		   "drain. It waits longer if the fault has come back before." },
	{ .name = "policy_grace", INTEGER(slurm_policy_grace, 0, MAX_LIMIT), .preset = 86400,
	  .about = "The seconds for which railhead does not drain for a failure that only a "
		   "changed policy causes. An `apply` or a reboot ends this time early." },
	{ .name = "max_drained", TEXT(slurm_max_drained), .takes_number = true,
	  .about = "A count such as 20, or a share of all nodes such as `\"10%\"`. Once "
		   "railhead has drained this many nodes, it drains more only for faults that "
		   "are surely the node's own.",
	  .otherwise = "no limit" },
	{ .name = "hold_after", INTEGER(slurm_hold_after, 0, MAX_LIMIT), .preset = 4,
	  .about = "A node that a hardware fault drains this many times, each within a week of "
		   "the last, stays drained until you run `railhead clear`. With 0, only a "
		   "fatal error keeps it drained." },
	{ .name = "keep_busy_drains", BOOLEAN(slurm_keep_busy_drains), .preset = false,
	  .about = "With `true`, a drain that railhead made while jobs were running stays until "
		   "you run `railhead clear`. Such a drain may hide a failed epilog." },
	{ .name = "scontrol", TEXT(slurm_scontrol),
	  .about = "The absolute path of `scontrol`.",
	  .otherwise = "railhead looks beside slurmd, and then in the usual places" },
	{ .name = "conf", TEXT(slurm_conf),
	  .about = "The absolute path that `scontrol` gets as `SLURM_CONF`.",
	  .otherwise = "the one that slurmd uses" },
	{ 0 },
};

static const struct key prometheus_keys[] = {
	{ .name = "folder", TEXT(prometheus_folder),
	  .about = "The absolute path of node_exporter's textfile folder. Each run that "
		   "publishes its report, such as the timer's, writes `railhead.prom` there." },
	{ 0 },
};

/* Labels must outlast the timer's longest gap, and not the hour after which a report expires. */
static const struct key kubernetes_keys[] = {
	{ .name = "feature_folder", TEXT(feature_folder),
	  .about = "The absolute path of node-feature-discovery's folder of feature files. Each "
		   "run that publishes its report writes the node's labels to the file "
		   "`railhead` there." },
	{ .name = "expire_after", INTEGER(feature_lifetime, 420, 3600), .preset = 900,
	  .about = "The seconds after which the labels expire, unless another check renews them." },
	{ 0 },
};

static const struct key match_keys[] = {
	{ .name = "product", TEXT(match.product),
	  .about = "The product name in the machine's DMI data." },
	{ .name = "vendor", TEXT(match.vendor),
	  .about = "The system vendor in the machine's DMI data." },
	{ .name = "host", TEXT(match.host),
	  .about = "The host name, whole or up to its first dot." },
	{ 0 },
};

#define COMMON_KEYS \
	{ .name = "gpus", GROUP(gpus_keys), .fault = gpus_fault, \
	  .about = "What the GPUs must have." }, \
	{ .name = "pcie", GROUP(pcie_keys), .fault = pcie_fault, \
	  .about = "What the PCIe links of the GPUs and rails must be capable of." }, \
	{ .name = "rails", GROUP(rails_keys), .fault = rails_fault, \
	  .about = "What every rail must have. A rail is a network port that carries the " \
		   "traffic of a GPU to other nodes. Unless `ports` says otherwise, the rails " \
		   "are the RDMA ports nearest to the GPUs, of the card model that sits " \
		   "beside the most GPUs." }, \
	{ .name = "ports", LIST(ports, port_count, port_keys), .fault = port_fault, \
	  .about = "Rules for single ports, such as a storage card. A port follows the first " \
		   "entry that it matches.\n" \
		   "An entry needs an `address`, a `slot` or a `model`, and a port must match " \
		   "all that the entry gives. The entry also needs a `role`, a `rate` or a " \
		   "`link_type`.\n" \
		   "`nic.count` warns of an entry that matches no port, or fewer than its " \
		   "`count`. It fails if that entry gives the role rail, or gives a rate or a " \
		   "link type together with an address, a slot or a count. It also warns when " \
		   "an earlier, wider entry keeps a named port from its role." }, \
	{ .name = "drivers", WORD(drivers, provider_names), .preset = DRIVERS_HOST, \
	  .about = "Who loads the GPU driver. Write `\"container\"` if a pod does, as with " \
		   "NVIDIA's GPU Operator. `railhead apply` then neither waits for the driver " \
		   "nor loads nvidia_peermem, and the node is not ready until the driver is " \
		   "there." }, \
	{ .name = "gpudirect", WORD(gpudirect, gpudirect_names), .preset = GPUDIRECT_ANY, \
	  .always_written = true, \
	  .about = "How the cards must be able to reach GPU memory (GPUDirect RDMA): through " \
		   "the module nvidia_peermem, through DMA-BUF, or by either." }, \
	{ .name = "roce", GROUP(roce_keys), \
	  .about = "Quality of service (QoS) for RDMA over Ethernet (RoCE). railhead sets QoS " \
		   "only if the policy has this group, and only on Ethernet rails. An empty " \
		   "group, `roce = { };`, gives NVIDIA's defaults. The values must agree with " \
		   "those of your switches.\n" \
		   "A DSCP is the mark in a packet's IP header that chooses one of eight " \
		   "priorities. The ToS is the byte that holds it. PFC pauses one priority " \
		   "instead of dropping its packets. ECN marks packets in a full queue, and " \
		   "the receiver answers with a congestion notification that slows the " \
		   "sender. ETS divides the bandwidth between classes of traffic." }, \
	{ .name = "infiniband", GROUP(infiniband_keys), .fault = infiniband_fault, \
	  .about = "What every InfiniBand rail must have." }, \
	{ .name = "fix", WORD_SET(fix, fixup_names), .preset = DEFAULT_FIX, \
	  .always_written = true, \
	  .about = "What `railhead apply` may change. With an empty list it changes nothing.\n" \
		   "`\"modules\"` loads missing kernel modules. `\"link-type\"` stores the " \
		   "policy's link type in a card's firmware. `\"roce\"` sets the QoS of the " \
		   "`roce` group. `\"mtu\"` raises the MTU to `rails.mtu`. `\"arp\"` sets the " \
		   "ARP sysctls of rails that share a subnet. `\"acs\"` stops the PCIe " \
		   "switches between GPUs and rails from redirecting traffic through the CPU." }, \
	{ .name = "reboot", WORD(reboot, reboot_policy_names), .preset = REBOOT_NEVER, \
	  .about = "Whether railhead may reboot the node. With `\"once\"`, the first `apply " \
		   "--boot` of a boot reboots if it has written a link type. It does so " \
		   "before slurmd runs, and at most once for each change. A node that could " \
		   "not remember that it had rebooted, such as a diskless one, does not " \
		   "reboot." }, \
	{ .name = "checks", GROUP(checks_keys), \
	  .about = "Makes single checks stricter or milder, or turns them off. `railhead " \
		   "explain` lists their ids." }, \
	{ .name = "errors", GROUP(errors_keys), \
	  .about = "Limits for error counters. railhead compares each counter with samples " \
		   "that earlier runs kept, so only its rise matters.\n" \
		   "A port's counter fails the node if it rises by its limit within ten " \
		   "minutes, or within an hour at three or more separate times. Flaps also " \
		   "fail it if they come at four times as many separate times in a day as " \
		   "their limit. A rise of twice the limit in a day is a warning. If checks " \
		   "lie more than an hour apart, the rise must keep that pace over the whole " \
		   "gap." }, \
	{ .name = "xids", GROUP(xids_keys), .fault = xids_fault, \
	  .about = "An Xid is the number of an error that NVIDIA's driver logs for a GPU, and " \
		   "an SXid is that of an NVSwitch. These lists overrule railhead's own table " \
		   "of them. A number may be in only one list." }, \
	{ .name = "slurm", GROUP(slurm_keys), .fault = slurm_fault, \
	  .about = "How the hooks `slurm-health` and `slurm-prolog` drain and undrain the " \
		   "node." }, \
	{ .name = "kubernetes", GROUP(kubernetes_keys), .fault = kubernetes_fault, \
	  .about = "How railhead tells Kubernetes whether the node may take pods. " \
		   "`slurm.policy_grace` applies here too." }, \
	{ .name = "prometheus", GROUP(prometheus_keys), .fault = prometheus_fault, \
	  .about = "Where railhead writes its metrics." }

#define MATCH_KEY \
	{ .name = "match", GROUP(match_keys), \
	  .about = "Which nodes the profile is for. Give at least one key; a node must match " \
		   "all that you give. The values are shell patterns, in which case does not " \
		   "matter." }

/* For the manual, which does not repeat the common keys under `profiles`. */
static const struct key profile_only_keys[] = {
	MATCH_KEY,
	{ 0 },
};

const struct key policy_keys[] = {
	COMMON_KEYS,
	{ .name = "profiles", .type = KEY_ELSEWHERE, .members = profile_only_keys,
	  .about = "Different values for different kinds of node, in one file. Each profile is "
		   "a group with a `match` and any of the other keys. The first profile that "
		   "matches overrides the top level key by key. A list is replaced whole." },
	{ 0 },
};

const struct key profile_keys[] = {
	MATCH_KEY,
	COMMON_KEYS,
	{ 0 },
};
/* clang-format on */
