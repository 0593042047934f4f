// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether each link trained as well as its ends allow. */
#include "probes/facts/link.h"
#include "policy/checks/pci/hops.h"

static bool is_capped(const struct hop *hop)
{
	return hop->upper && hop->upper->target_gen.value &&
	       hop->upper->target_gen.value < hop_possible(hop).gen;
}

static bool is_pinned(const struct hop *hop)
{
	return is_true(hop->lower->speed_pinned) ||
	       (hop->upper && is_true(hop->upper->speed_pinned));
}

static void note_slow_link(struct judge *judge, const struct path_hop *path)
{
	const struct hop *hop = &path->hop;
	struct link now = hop_running(hop), best = hop_possible(hop);
	bool narrow = now.width < best.width;
	bool may_idle = !narrow && is_gpu_link(path) && !absent(path->device->driver) &&
			!is_pinned(hop) && !is_capped(hop);
	bool both_ends = hop->upper && hop->upper->max_width.value;
	struct finding *finding = note(judge, may_idle || !both_ends ? STATUS_WARN : STATUS_FAIL,
				       hop->lower, "runs at %s, can do %s%s", link_name(now).s,
				       link_name(best).s, hop_context_text(judge, path).s);

	contrast(finding, link_name(now), link_name(best));
	finding->may_be_normal = may_idle;
	if (may_idle)
		advise(finding, "An idle GPU lowers its link speed to save power. Check again "
				"under load; if it stays low, reseat it.");
	else if (!both_ends)
		advise(finding, "The port above it is not visible from here, and may be the limit. "
				"Run railhead on the host.");
	else if (!narrow && is_capped(hop))
		advise(finding,
		       "The port above it is set to a target speed of Gen%d. Lift that cap in the "
		       "BIOS.",
		       (int)hop->upper->target_gen.value);
	else if (!narrow && is_pinned(hop))
		advise(finding, "Autonomous speed changes are off (Link Control 2), which holds it "
				"there. Find the rule or script that sets that bit, then reboot.");
	else
		advise(finding, "The link trained low: both ends can do more. Power-cycle the "
				"node; if it stays low, reseat the card, its riser and its cable.");
}

/* hwloc has one figure for a link and no capability, so siblings are all there is to go by. */
static void judge_bandwidth(struct judge *judge, const struct function *lower)
{
	int64_t siblings[MAX_FUNCTIONS], usual;
	struct finding *finding;
	size_t count = 0;

	for_each_function(other, judge->node) {
		const struct fabric_port *port = layout_port(judge->layout, other);

		if (known(other->bandwidth) && other->vendor.value == lower->vendor.value &&
		    other->device.value == lower->device.value &&
		    function_depth(other) == function_depth(lower) &&
		    (!port || port->role == ROLE_RAIL))
			siblings[count++] = other->bandwidth.value;
	}
	usual = most_common(siblings, count, NULL);
	/* A link below the policy's gets its finding from pcie.capability. */
	if (!bandwidth_falls_short(lower->bandwidth.value, usual) ||
	    (judge->policy->pcie_width != UNSET &&
	     bandwidth_falls_short(
		     lower->bandwidth.value,
		     link_bandwidth(judge->policy->pcie_gen, judge->policy->pcie_width)))) {
		note_skip(judge, WHY_NOT_IN_SOURCE, lower,
			  "runs at %s; this source does not show what it can do",
			  bandwidth_text(lower->bandwidth.value).s);
		return;
	}
	finding = note(judge, STATUS_WARN, lower, "runs at %s, and others of its model run at %s",
		       bandwidth_text(lower->bandwidth.value).s, bandwidth_text(usual).s);
	contrast(finding, bandwidth_text(lower->bandwidth.value), bandwidth_text(usual));
	advise(finding, ON_THE_NODE_ADVICE);
}

static struct fact why_training_is_unknown(const struct function *function)
{
	if (unreadable(function->width))
		return function->width.is;
	if (unreadable(function->gen))
		return function->gen.is;
	return (struct fact){ .state = FACT_UNSEEN };
}

static void judge_hop_link(struct judge *judge, const struct path_hop *path)
{
	const struct hop *hop = &path->hop;
	const struct function *lower = hop->lower;
	struct link now = hop_running(hop), best = hop_possible(hop);

	if (note_if_dead(judge, lower) || (hop->upper && note_if_dead(judge, hop->upper)))
		return;
	/* A hypervisor invents the speed. */
	if (judge->layout->guest)
		now.gen = best.gen;
	if (is_true(lower->vf) || (judge->layout->guest && !lower->width.value))
		note_skip(judge, WHY_NOT_IN_SOURCE, lower,
			  "is not judged: only the host sees its link");
	else if (known(lower->bandwidth) && lower->kind.value != KIND_DATA_DIRECT)
		judge_bandwidth(judge, lower);
	else if (is_false(lower->width) && lower->max_width.value &&
		 lower->kind.value != KIND_BRIDGE)
		advise(note(judge, STATUS_UNKNOWN, lower,
			    "answers, and says that its link has no lanes"),
		       "The link may be retraining. Check again; if it stays so, power-cycle the "
		       "node.");
	else if (now.width && best.width &&
		 (now.width < best.width || (now.gen && now.gen < best.gen)))
		note_slow_link(judge, path);
	else if (now.width && best.width && now.gen && best.gen)
		note(judge, STATUS_PASS, lower, "runs at %s", link_name(now).s);
	else
		note_if_unread(judge, lower, why_training_is_unknown(lower),
			       "how its link trained");
}

static void judge_pcie_link(struct judge *judge)
{
	paths_visit_hops(judge, judge_hop_link);
}

const struct check check_pcie_link = {
	.id = CHECK_pcie_link,
	.judge_node = judge_pcie_link,
	.can_fail = true,
	.is_local = true,
	.is_hardware = true,
	.step = IN_STEP(STEP_PLACEMENT),
	.stops_traffic = true,
	.finds = "Fails if a PCIe link between the CPU and a GPU or rail runs slower or narrower "
		 "than both its ends can. It only warns if just the speed of a GPU with a driver "
		 "is low, as an idle GPU slows its link. It also only warns if the upper end of "
		 "the link cannot be seen.",
	.reads = "What each end of each link can do and does now, from PCI config space and "
		 "sysfs. If the readings disagree, the worst one counts.",
	.matters = "A link at half its width halves the rail's bandwidth and logs nothing. "
		   "lspci's \"downgraded\" looks at only one end, so it also marks healthy links.",
	.mend = "Power-cycle the node. If the link stays low, reseat the card, its riser and its "
		"cable.",
};
