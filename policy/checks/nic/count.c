// SPDX-License-Identifier: GPL-2.0-or-later
/* nic.count: whether the node has all its rails. */
#include "policy/checks/nic/lost_card.h"
#include "policy/checks/nic/port_entries.h"
#include "probes/facts/makers.h"
#include "probes/facts/models.h"

/* GPUs that share a card lose it together, which is one fault. */
static bool shares_lack(const struct layout *layout, const struct gpu *a, const struct gpu *b)
{
	return layout->rail_count < layout->gpu_count * layout->usual_rails &&
	       gpu_lacks_rail(layout, b) && layout->pair_count > layout->rail_count &&
	       distance_between(a->function, b->function) <=
		       (layout->switched ? DISTANCE_PXB : DISTANCE_NODE);
}

static void note_lack(struct judge *judge, const struct gpu *gpu)
{
	const struct layout *layout = judge->layout;
	struct str others = { "" };
	struct finding *finding;

	for_each_gpu(other, layout) {
		if (other < gpu && shares_lack(layout, gpu, other))
			return;
		if (other > gpu && shares_lack(layout, gpu, other))
			str_join(&others, ", ", "%s", device_label(layout, other->function).s);
	}
	if (gpu->rails)
		finding = note(judge, STATUS_FAIL, gpu->function,
			       "has %d of the %d rails that most GPUs here have", gpu->rails,
			       layout->usual_rails);
	else
		finding = note(judge, STATUS_FAIL, gpu->function,
			       "lacks the rail that most GPUs here have%s%s",
			       others.s[0] ? "; so does " : "", others.s);
	contrast(finding, str_format("%d", gpu->rails), str_format("%d", layout->usual_rails));
	advise_on_lost_card(layout, gpu, finding);
	finding->is_local = true;
}

/* An Ethernet card that was passed over for want of an RDMA device. */
static void name_plain_card(const struct layout *layout, struct finding *finding)
{
	for_each_nic(port, layout) {
		const struct function *card = port->function;

		if (port->role == ROLE_OTHER && nic_is_often_plain(card) &&
		    absent(card->nic.rdma)) {
			advise(finding, "If %s is meant to be a rail, run `modprobe %s`.",
			       device_name(layout, card).s, nic_drivers_of(card).rdma);
			return;
		}
	}
}

static void note_widespread_lack(struct judge *judge, size_t lacking)
{
	const struct layout *layout = judge->layout;
	struct finding *finding;

	if (layout->rail_count)
		finding = note(judge, STATUS_WARN, NULL, "%zu of %zu GPUs have %s", lacking,
			       layout->gpu_count,
			       layout->usual_rails > 1 ? "fewer rails than the others"
						       : "no rail of their own");
	else
		finding = note(judge, STATUS_WARN, NULL, "found no RDMA NIC that could be a rail");
	contrast(finding, str_format("%zu", layout->rail_count),
		 str_format("%zu", MAX(layout->gpu_count, 1) * MAX(layout->usual_rails, 1)));
	name_plain_card(layout, finding);
	advise(finding,
	       "If the node is built this way, say `rails = { count = %zu; };` in the policy. "
	       "Otherwise cards are missing or in the wrong slots.",
	       layout->rail_count);
}

static void note_below_policy(struct judge *judge, size_t lacking)
{
	const struct layout *layout = judge->layout;
	int wanted = judge->policy->rail_count;
	struct finding *finding =
		note(judge, STATUS_FAIL, NULL, "found %zu rail%s, and the policy wants %d",
		     layout->rail_count, plural(layout->rail_count), wanted);

	contrast(finding, str_format("%zu", layout->rail_count), str_format("%d", wanted));
	for_each_gpu(gpu, layout) {
		if (lacking < layout->gpu_count && gpu_lacks_rail(layout, gpu)) {
			advise(finding, "%s is the first without its rail.",
			       device_name(layout, gpu->function).s);
			advise_on_lost_card(layout, gpu, finding);
			return;
		}
	}
	name_plain_card(layout, finding);
	advise(finding, "Compare `railhead topo` with a good node; power-cycle, then reseat or "
			"replace the missing card.");
}

static const char *sign_of_rails(const struct layout *layout)
{
	if (!layout->gpu_count)
		return "the policy has settings for RDMA ports";
	if (rails_are_built_in(layout))
		return "this kind of machine is built with them";
	return "every GPU has an empty slot for one";
}

static void note_all_lost(struct judge *judge)
{
	const struct layout *layout = judge->layout;
	struct finding *finding =
		note(judge, STATUS_FAIL, NULL, "found no rail, though %s", sign_of_rails(layout));

	finding->is_local = rails_are_built_in(layout);
	contrast(finding, str_format("0"), str_format("%zu", MAX(layout->gpu_count, 1)));
	advise(finding,
	       "If the node has none by design, say `rails = { count = 0; };` in the policy.");
	if (layout->port_count)
		advise(finding, "If one of its other cards carries GPU traffic, give that the role "
				"\"rail\" under `ports`.");
	advise(finding, "Otherwise power-cycle the node and read the BMC's log; then reseat or "
			"replace the cards.");
}

static bool card_may_be_off(const struct layout *layout)
{
	return layout->platform->traits & PLATFORM_SPLIT_CARD && !layout->port_count &&
	       layout->policy->rail_count != 0;
}

static void note_card_off(struct judge *judge)
{
	int wanted = judge->policy->rail_count;
	struct finding *finding = note(
		judge, wanted > 0 || first_unmet_demand(judge->layout) ? STATUS_FAIL : STATUS_WARN,
		NULL,
		"found no RDMA NIC: this machine turns its ConnectX off while no cable is plugged "
		"in");

	contrast(finding, str_format("0"), str_format("%d", wanted > 0 ? wanted : 2));
	advise(finding, "Plug in the cable, and see that its other end is on. To keep the card on, "
			"remove /etc/nvidia/cx7-hotplug-enabled and reboot. If the node runs "
			"alone, say `rails = { count = 0; };` in the policy.");
}

static void note_lost_half(struct judge *judge)
{
	const struct layout *layout = judge->layout;
	struct finding *finding =
		note(judge, STATUS_FAIL, NULL, "found only one of the two halves of the card: %s",
		     device_name(layout, layout->ports[0].function).s);

	finding->is_local = true;
	contrast(finding, str_format("1 half"), str_format("2 halves"));
	advise(finding, "Each half carries half of a port's rate. Power-cycle the node with the "
			"cable plugged in.");
}

static void judge_rail_count(struct judge *judge)
{
	const struct layout *layout = judge->layout;
	int64_t unidentified = judge->node->host.unidentified.value;
	size_t lacking = gpus_lacking_rails(layout);

	if (!layout->gpu_count && judge->policy->gpu_count != 0) {
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL,
			  "the node has no GPUs, so railhead cannot tell which NICs are rails");
	} else if (unidentified && (lacking || rails_fall_short(layout))) {
		struct str lead = str_format("found only %zu rail%s, and ", layout->rail_count,
					     plural(layout->rail_count));

		note_unidentified(judge, lead.s);
	} else if (card_may_be_off(layout)) {
		note_card_off(judge);
	} else if (half_is_lost(layout)) {
		note_lost_half(judge);
	} else if (few_gpus_lack_rails(layout)) {
		for_each_gpu(gpu, layout)
			if (gpu_lacks_rail(layout, gpu))
				note_lack(judge, gpu);
	} else if (first_unmet_demand(layout)) {
		note_unmet_entry(judge, STATUS_FAIL, first_unmet_demand(layout));
	} else if (rails_below_policy(layout)) {
		note_below_policy(judge, lacking);
	} else if (all_rails_are_lost(layout)) {
		note_all_lost(judge);
	} else if ((lacking || !layout->rail_count) && judge->policy->rail_count == UNSET) {
		note_widespread_lack(judge, lacking);
	} else {
		note(judge, STATUS_PASS, NULL, "found %zu rail%s", layout->rail_count,
		     plural(layout->rail_count));
	}
}

static void judge_nic_count(struct judge *judge)
{
	judge_rail_count(judge);
	if (!card_may_be_off(judge->layout))
		note_idle_entries(judge);
}

const struct check check_nic_count = {
	.id = CHECK_nic_count,
	.judge_node = judge_nic_count,
	.can_fail = true,
	.is_hardware = true,
	.rests_on_pairs = true,
	.settles = true,
	.step = IN_STEP(STEP_PORTS),
	.finds = "Fails if a rail is missing: the node has fewer than the policy asks for, or one "
		 "GPU lacks the rail that most other GPUs have. Fails if there is no rail at all, "
		 "although the platform, empty slots or the policy show that there should be "
		 "some. Also fails if a port that the policy requires is missing. Warns if half "
		 "or more of the GPUs have no rail. Warns of any other entry under `ports` that "
		 "matches no port, or that an earlier entry overrides.",
	.reads = "The PCIe tree, which shows which card sits beside which GPU.",
	.matters = "A GPU without its own card sends through a neighbour's, and the whole job "
		   "slows down to that pace.",
	.mend = "Reseat or replace the missing card, or move it to the slot that the finding "
		"names. If the node is built this way, set `rails.count`.",
};
