// SPDX-License-Identifier: GPL-2.0-or-later
/* What jobs need of the host: libibverbs, locked memory and Fabric Manager; and a valid policy. */
#include "policy/findings/check.h"
#include "policy/settings/gpudirect.h"

static bool lacks_library(const struct fabric_port *port)
{
	struct number opens = port->function->nic.verbs_opens;

	return unreadable(opens) && error_is_library(opens.is.error);
}

/* One finding for all the rails. What is there and does not load may be railhead's own trouble. */
static void judge_verbs_library(struct judge *judge)
{
	struct finding *finding;

	for_each_rail(port, judge->layout) {
		if (!lacks_library(port))
			continue;
		if (port->function->nic.verbs_opens.is.error == ELIBACC) {
			finding = note(judge, STATUS_FAIL, NULL,
				       "libibverbs is not installed, so no rail opens");
			contrast(finding, str_format("no libibverbs"), str_format("libibverbs"));
			advise(finding, "Install ibverbs-providers, or on RHEL libibverbs.");
		} else {
			finding = note(judge, STATUS_UNKNOWN, NULL, "libibverbs cannot be loaded");
			finding->own_trouble = true;
			advise(finding,
			       "Check again; if it stays so, `ibv_devinfo` shows the error.");
		}
		return;
	}
}

static void judge_host_verbs(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	struct number opens = function->nic.verbs_opens;
	struct finding *finding;

	if (lacks_library(port) ||
	    note_if_unread(judge, function, opens.is, "whether it opens through libibverbs"))
		return;
	if (opens.value) {
		note(judge, STATUS_PASS, function, "opens through libibverbs");
		return;
	}
	finding = note(judge, STATUS_FAIL, function, "does not open through libibverbs");
	contrast(finding, str_format("does not open"), str_format("opens"));
	if (is_false(judge->node->modules.ib_uverbs))
		advise(finding, "The module ib_uverbs is not loaded; `railhead apply` loads it.");
	else
		advise(finding, "Install the card's provider (ibverbs-providers), and check "
				"/dev/infiniband; `ibv_devinfo` shows the error.");
}

const struct check check_host_verbs = {
	.id = CHECK_host_verbs,
	.judge_node = judge_verbs_library,
	.judge_port = judge_host_verbs,
	.scope = SCOPE_RAIL,
	.can_fail = true,
	.follows_apply = true,
	.settles = true,
	.step = IN_STEP(STEP_PORTS),
	.stops_traffic = true,
	.finds = "Fails if a rail cannot be opened through libibverbs, the library that jobs use "
		 "for RDMA.",
	.reads = "railhead opens each rail as a job would. This works only on a running machine.",
	.matters = "If the card's libibverbs provider or its device file is missing, NCCL falls "
		   "back to TCP.",
	.mend = "Load ib_uverbs, and install the card's libibverbs provider.",
};

static void judge_host_memlock(struct judge *judge)
{
	const struct host *host = &judge->node->host;
	struct number limit = host->slurmd_memlock;

	if (note_if_unread(judge, NULL, limit.is, "slurmd's locked-memory limit"))
		return;
	if (absent(limit))
		note_skip(judge, WHY_NOT_APPLICABLE, NULL,
			  "slurmd is neither running nor installed");
	else
		note_slurmd_memlock(judge, limit.value,
				    is_true(host->slurmd_running) ? "slurmd" : "slurmd's unit");
}

const struct check check_host_memlock = {
	.id = CHECK_host_memlock,
	.judge_node = judge_host_memlock,
	.can_fail = true,
	.finds = "Fails if slurmd may lock only a limited amount of memory.",
	.reads = "The limits of the running slurmd, or else its unit files. railhead does not ask "
		 "D-Bus, which is missing in a capture and early in the boot.",
	.matters = "Jobs inherit the limit, and then cannot register memory for RDMA. The "
		   "settings in limits.conf do not apply to services.",
	.mend = "Set LimitMEMLOCK=infinity under [Service] in slurmd.service.",
};

static void advise_on_starting_manager(const struct judge *judge, struct finding *finding)
{
	const struct text *version = &judge->node->host.nvidia_version;

	if (judge->policy->drivers == DRIVERS_CONTAINER)
		advise(finding, "The driver's pod starts it. If this lasts, read that pod's log.");
	else
		advise(finding,
		       "Start nvidia-fabricmanager.service. Its version must be exactly the "
		       "driver's%s%s.",
		       known(*version) ? ", " : "", version->value);
}

static void judge_host_fabric_manager(struct judge *judge)
{
	const struct layout *layout = judge->layout;
	const struct modules *modules = &judge->node->modules;
	struct number running = judge->node->host.fabric_manager;
	struct finding *finding;

	/* In a Grace rack it runs on the switch trays. */
	if (layout->grace || !platform_has_nvswitch(layout->platform, judge->node, layout->guest)) {
		note_skip(judge, WHY_NOT_APPLICABLE, NULL, "there is no NVSwitch on this node");
	} else if (is_false(modules->nvidia) || gpu_driver_is_awaited(layout)) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL,
			  "it cannot run without the NVIDIA driver");
	} else if (note_if_unread(judge, NULL, running.is, "the running processes")) {
		return;
	} else if (running.value) {
		note(judge, STATUS_PASS, NULL, "Fabric Manager is running");
	} else {
		finding = note(judge, STATUS_FAIL, NULL,
			       "Fabric Manager is not running, so CUDA cannot start on this "
			       "NVSwitch board");
		contrast(finding, str_format("not running"), str_format("running"));
		advise_on_starting_manager(judge, finding);
		if (layout->platform->traits & PLATFORM_MANAGEMENT_NICS &&
		    is_false(modules->ib_umad))
			advise(finding, "On this board it also needs the module ib_umad, which is "
					"not loaded.");
	}
}

const struct check check_host_fabric_manager = {
	.id = CHECK_host_fabric_manager,
	.judge_node = judge_host_fabric_manager,
	.can_fail = true,
	.settles = true,
	.step = IN_STEP(STEP_GPUDIRECT),
	.stops_traffic = true,
	.finds = "Fails if the GPU board has NVSwitches and NVIDIA's Fabric Manager is not "
		 "running.",
	.reads = "The names of the running processes.",
	.matters = "Without it, nvidia-smi looks normal but every CUDA program fails to start.",
	.mend = "Start nvidia-fabricmanager.service. Its version must be exactly that of the "
		"driver.",
};

static void judge_host_policy(struct judge *judge)
{
	const struct sentence *fault = &judge->node->host.policy_fault;

	if (known(*fault))
		advise(note(judge, STATUS_WARN, NULL,
			    "the policy is broken, so the last good one was used: %s",
			    fault->value),
		       "Correct it; `railhead validate` checks it. Until then apply changes "
		       "nothing.");
	else
		note(judge, STATUS_PASS, NULL, "the policy is valid");
}

const struct check check_host_policy = {
	.id = CHECK_host_policy,
	.judge_node = judge_host_policy,
	.finds = "Warns if the policy is broken, so that an unattended run used the last good "
		 "one. A policy also counts as broken if it has become empty, has gone, or names "
		 "a missing file.",
	.reads = "The policy, and the copy that the last published run kept. Only the Slurm hooks "
		 "and `check --periodic` use that copy. Every other run exits with 2.",
	.matters = "One bad edit, pushed to every node, would otherwise drain them all.",
	.mend = "Correct the policy, and check it with `railhead validate`.",
};
