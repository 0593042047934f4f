// SPDX-License-Identifier: GPL-2.0-or-later
/* The checks that hold for an image whichever kernel it boots. */
#include "policy/checks/image/checks.h"

static void judge_image_verbs(struct judge *judge)
{
	const struct sentence *missing = &judge->image->verbs_missing;

	if (known(*missing))
		advise(note_fault(judge, STATUS_FAIL, "missing", "installed", "the image lacks %s",
				  missing->value),
		       "Install libibverbs1 and ibverbs-providers, or libibverbs on an rpm "
		       "system.");
	else if (!note_unread_file(judge, &judge->image->verbs_unread))
		note(judge, STATUS_PASS, NULL, "libibverbs and the mlx5 provider are installed");
}

const struct check check_image_verbs = {
	.id = CHECK_image_verbs,
	.judge_node = judge_image_verbs,
	.can_fail = true,
	.finds = "Fails if the image lacks libibverbs, libmlx5, the mlx5 provider or its driver "
		 "file.",
	.reads = "The library folders and /etc/libibverbs.d.",
	.matters = "NCCL loads these libraries when a job starts, and falls back to TCP without "
		   "them.",
	.mend = "Install rdma-core's libraries and providers, or OFED's.",
};

static bool is_unlimited(const struct text *limit)
{
	static const char *const words[] = { "unlimited", "infinity", "-1", NULL };

	return text_index(words, limit->value) >= 0;
}

static const char *limit_text(const struct text *limit)
{
	return known(*limit) ? limit->value : "not set";
}

static void judge_logins(struct judge *judge)
{
	const struct text *soft = &judge->image->login_soft, *hard = &judge->image->login_hard;
	struct str found = str_format("soft %s, hard %s", limit_text(soft), limit_text(hard));

	if (note_unread_file(judge, &judge->image->limits_unread))
		return;
	if (is_unlimited(soft) && is_unlimited(hard))
		note(judge, STATUS_PASS, NULL, "logins may lock unlimited memory");
	else
		advise(note_fault(judge, STATUS_WARN, found.s, "unlimited",
				  "logins may lock only so much memory (%s)", found.s),
		       "Put `* - memlock unlimited` in a file in /etc/security/limits.d.");
}

static void judge_image_memlock(struct judge *judge)
{
	struct number limit = judge->image->slurmd_memlock;

	judge_logins(judge);
	if (unreadable(limit))
		advise(note(judge, STATUS_UNKNOWN, NULL,
			    "cannot read slurmd's unit or a drop-in: %s", strerror(limit.is.error)),
		       "Run railhead as a user who may read it.");
	else if (!known(limit))
		note_skip(judge, WHY_NOT_APPLICABLE, NULL, "slurmd is not installed");
	else
		note_slurmd_memlock(judge, limit.value, "slurmd's unit");
}

const struct check check_image_memlock = {
	.id = CHECK_image_memlock,
	.judge_node = judge_image_memlock,
	.can_fail = true,
	.finds = "Fails if slurmd's unit limits locked memory. Warns if login sessions have such "
		 "a limit.",
	.reads = "slurmd's unit files, and the lines for `*` in limits.conf and limits.d.",
	.matters = "RDMA locks every buffer in memory. Services and logins each have their own "
		   "setting, and neither applies to the other.",
	.mend = "Set LimitMEMLOCK=infinity under [Service] in slurmd.service, and `* - memlock "
		"unlimited` in limits.d.",
};

static void judge_image_tools(struct judge *judge)
{
	const struct policy *policy = judge->policy;
	size_t before = judge->findings->count;

	if ((policy_sets_link_type(policy) || policy->a_profile_sets_link_type) &&
	    !judge->image->has_firmware_tool)
		advise(note_fault(
			       judge, STATUS_FAIL, "missing", "mstconfig or mlxconfig",
			       "the policy sets a link type, and the image has neither mstconfig "
			       "nor mlxconfig"),
		       "Install mstflint, or take \"link-type\" out of the policy's `fix`.");
	if (policy->roce.present && judge->image->lldpad_unit == UNIT_ENABLED)
		advise(note_fault(judge, STATUS_WARN, "enabled", "masked",
				  "lldpad starts at boot, and may undo the policy's RoCE settings"),
		       "Run `systemctl mask lldpad.service lldpad.socket` in the image, or turn "
		       "DCB off for the rails in lldptool.");
	if (judge->findings->count == before)
		note(judge, STATUS_PASS, NULL,
		     "the image has the tools that `railhead apply` needs, and no service that is "
		     "known to undo its work");
}

const struct check check_image_tools = {
	.id = CHECK_image_tools,
	.judge_node = judge_image_tools,
	.can_fail = true,
	.finds = "Fails if the policy sets a link type, and the image has neither mstconfig nor "
		 "mlxconfig. Warns if the policy has a `roce` section and lldpad is enabled.",
	.reads = "The folders that hold programs, and the links that enable lldpad's units.",
	.matters = "Without the tool, a replacement card keeps its factory link type. lldpad "
		   "overwrites the PFC and ETS settings that railhead makes.",
	.mend = "Install mstflint, and mask lldpad.",
};

static void judge_image_agent(struct judge *judge)
{
	static const struct {
		const char *state, *advice;
	} units[] = {
		[UNIT_MISSING] = { .state = "not installed",
				   .advice = "Install railhead in the image, and enable it." },
		[UNIT_MASKED] = { .state = "masked",
				  .advice = "Run `systemctl unmask railhead.service` in the image, "
					    "and enable it." },
		[UNIT_DISABLED] = { .state = "not enabled",
				    .advice = "Run `systemctl enable railhead.service` in the "
					      "image." },
	};
	const struct image *image = judge->image;
	size_t before = judge->findings->count;

	if (image->agent_unit != UNIT_ENABLED)
		advise(note_fault(judge, STATUS_FAIL, units[image->agent_unit].state, "enabled",
				  "railhead.service is %s", units[image->agent_unit].state),
		       "%s", units[image->agent_unit].advice);
	else if (known(image->agent_program_missing))
		advise(note_fault(judge, STATUS_FAIL, "missing", "installed",
				  "railhead.service runs %s, which is not in the image",
				  image->agent_program_missing.value),
		       "Reinstall railhead in the image.");
	note_unread_file(judge, &image->agent_unread);
	if (known(image->policy_fault))
		advise(note_fault(judge, STATUS_FAIL, "broken", "valid",
				  "the image's policy is broken: %s", image->policy_fault.value),
		       "Correct it; `railhead validate --policy FILE` checks it.");
	if (judge->findings->count == before)
		note(judge, STATUS_PASS, NULL, "railhead.service is enabled, and its policy valid");
}

const struct check check_image_agent = {
	.id = CHECK_image_agent,
	.judge_node = judge_image_agent,
	.can_fail = true,
	.finds = "Fails if railhead.service is not enabled, its program is missing, or the "
		 "image's policy is broken.",
	.reads = "The unit and its links, and the policy in the image.",
	.matters = "Installing the package does not enable railhead, and with a broken policy "
		   "`apply` changes nothing.",
	.mend = "Run `systemctl enable railhead.service` and `railhead validate` in the "
		"image.",
};
