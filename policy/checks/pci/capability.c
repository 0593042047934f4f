// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether the ends of each link allow enough. */
#include "policy/checks/pci/hops.h"
#include "probes/facts/link.h"
#include "probes/facts/models.h"

#define IDLE_GEN 2

/* The fastest port, in MB/s, whose traffic to its GPU crosses this link. */
static int64_t traffic_across(const struct layout *layout, const struct function *lower)
{
	int64_t most = 0;

	for_each_pair(pair, layout) {
		const struct function *nic = pair->rail->function, *dma = pair->rail->dma;
		const struct function *shared =
			pair->gpu ? common_bridge(pair->gpu->function, dma) : NULL;

		if (!pair->gpu && layout->gpu_count)
			continue;
		/* Data Direct may be there unseen, as its pairing needs root. */
		if (layout->grace && dma == nic && model_has(nic, MODEL_XDR))
			continue;
		if ((lower == card_of(layout->node, dma) || is_below(dma, lower)) &&
		    (!shared || is_below(lower, shared)) &&
		    port_is_within(layout, pair->rail, SCOPE_TYPED))
			most = MAX(most, port_rate(layout->node, pair->rail).value / 8);
	}
	/* Only its VPD tells that a card is one half of a Socket Direct card. */
	for_each_rail(rail, layout)
		if (function_answers(rail->function) && vpd_is_missing(rail->function))
			return 0;
	return most ? most / rail_attachments(layout) : 0;
}

static void advise_on_limit(const struct judge *judge, const struct hop *hop,
			    struct finding *finding)
{
	struct link own = { .gen = hop->lower->max_gen.value,
			    .width = hop->lower->max_width.value };
	struct link best = hop_possible(hop);

	if (hop->upper && (own.gen > best.gen || own.width > best.width))
		advise(finding,
		       "The slot cannot do more: %s %s stops at %s, though the device can do %s. "
		       "Use another slot, or check the BIOS's speed and bifurcation settings.",
		       device_label(judge->layout, hop->upper).s,
		       address_text(hop->upper->address).s,
		       link_text(hop->upper->max_gen.value, hop->upper->max_width.value).s,
		       link_name(own).s);
	else
		advise(finding, "The device itself cannot do more. If that is by design, give this "
				"kind of node a profile of its own in the policy.");
}

static void judge_wanted_bandwidth(struct judge *judge, const struct path_hop *path,
				   struct link wanted)
{
	const struct function *lower = path->hop.lower;
	int64_t found = lower->bandwidth.value;
	struct finding *finding;

	if (!bandwidth_falls_short(found, link_bandwidth(wanted.gen, wanted.width))) {
		note(judge, STATUS_PASS, lower, "runs at %s, as fast as %s",
		     bandwidth_text(found).s, link_name(wanted).s);
		return;
	}
	finding = note(judge,
		       is_gpu_link(path) && found <= link_bandwidth(IDLE_GEN, 16) ? STATUS_WARN
										  : STATUS_FAIL,
		       lower, "runs at %s, below the policy's %s", bandwidth_text(found).s,
		       link_name(wanted).s);
	contrast(finding, bandwidth_text(found), link_name(wanted));
	advise(finding, ON_THE_NODE_ADVICE);
}

static void judge_hop_capability(struct judge *judge, const struct path_hop *path)
{
	const struct fabric_port *port = layout_port(judge->layout, path->device);
	const struct function *lower = path->hop.lower;
	struct link best = hop_possible(&path->hop);
	struct link wanted = { .gen = judge->policy->pcie_gen, .width = judge->policy->pcie_width };
	int64_t traffic = traffic_across(judge->layout, lower);
	struct finding *finding;

	if ((port && port->role != ROLE_RAIL) || !function_answers(lower))
		return;
	if (judge->layout->guest) {
		note_skip(judge, WHY_NOT_IN_SOURCE, lower,
			  "is not judged: only the host sees its slot");
	} else if (known(lower->bandwidth) && wanted.gen > 0 && wanted.width > 0) {
		judge_wanted_bandwidth(judge, path, wanted);
	} else if (!best.gen || !best.width) {
		note_if_unread(judge, lower,
			       unreadable(lower->max_width) ? lower->max_width.is
							    : (struct fact){ 0 },
			       "what its link can do");
	} else if (best.gen < wanted.gen || best.width < wanted.width) {
		finding = note(judge, STATUS_FAIL, lower,
			       "can do only %s, and the policy wants %s%s", link_name(best).s,
			       link_name(wanted).s, hop_context_text(judge, path).s);
		contrast(finding, link_name(best), link_name(wanted));
		advise_on_limit(judge, &path->hop, finding);
	} else if (link_bandwidth(best.gen, best.width) < traffic) {
		finding = note(judge, STATUS_WARN, lower,
			       "can do only %s, too little for a port of %d Gb/s%s",
			       link_name(best).s, (int)(traffic / 125),
			       hop_context_text(judge, path).s);
		contrast(finding, bandwidth_text(link_bandwidth(best.gen, best.width)),
			 bandwidth_text(traffic));
		advise_on_limit(judge, &path->hop, finding);
	} else {
		note(judge, STATUS_PASS, lower, "can do %s", link_name(best).s);
	}
}

static void judge_pcie_capability(struct judge *judge)
{
	paths_visit_hops(judge, judge_hop_capability);
}

const struct check check_pcie_capability = {
	.id = CHECK_pcie_capability,
	.judge_node = judge_pcie_capability,
	.can_fail = true,
	.rests_on_pairs = true,
	.step = IN_STEP(STEP_PLACEMENT),
	.stops_traffic = true,
	.finds = "Fails if a PCIe link cannot reach `pcie.gen` and `pcie.width` even at its best. "
		 "Warns if a link is too slow for the rate of the port behind it.",
	.reads = "What each end of each link is capable of.",
	.matters = "A card in a slot that is too slow shows a healthy link, and is still the "
		   "bottleneck.",
	.mend = "Move the card to a faster slot, or check the speed and bifurcation settings in "
		"the BIOS.",
};
