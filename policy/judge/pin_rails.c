// SPDX-License-Identifier: GPL-2.0-or-later
/* The keys under `rails`. */
#include "policy/judge/pin_parts.h"
#include "policy/roles/ports.h"
#include "policy/roles/shortage.h"
#include "probes/base/version.h"
#include "probes/facts/link.h"

#define ACCEPTED " This line accepts that as the design."

static bool shows_lost_cards(const struct layout *layout)
{
	return all_rails_are_lost(layout) || rails_are_built_in(layout) ||
	       gpus_with_an_empty_slot(layout);
}

static void pin_rail_count(struct pin *pin)
{
	const struct layout *layout = pin->layout;
	size_t found = layout->rail_count, lacking = gpus_lacking_rails(layout);
	size_t usual = layout->gpu_count * MAX(layout->usual_rails, 1);
	struct str if_built = str_format("If it is built so, write count = %zu.", found);

	if (layout->policy->rail_count != UNSET) {
		raise_to(&pin->policy.rail_count, (int64_t)found);
		if (rails_below_policy(layout))
			pin_warn(pin, "rails.count", 0, "This node has only %zu rail%s.", found,
				 plural(found));
	} else if (lacking && !shows_lost_cards(layout)) {
		pin->policy.rail_count = (int)found;
		pin_warn(pin, "rails.count", 0, "This node has %zu rail%s for %zu GPU%s." ACCEPTED,
			 found, plural(found), layout->gpu_count, plural(layout->gpu_count));
	} else if (lacking || all_rails_are_lost(layout)) {
		pin_warn(pin, "rails.count", 0,
			 "This node has %zu rails for %zu GPUs, and seems to lack some." NOT_PINNED
			 " %s",
			 found, layout->gpu_count, if_built.s);
	} else if (found < usual && rails_are_built_in(layout)) {
		pin->policy.rail_count = (int)usual;
		pin_warn(pin, "rails.count", 0,
			 "This node has only %zu rails, and its kind has a card for each GPU. %s",
			 found, if_built.s);
	} else {
		pin->policy.rail_count = (int)found;
		if (found < usual && gpus_with_an_empty_slot(layout))
			pin_warn(pin, "rails.count", 0,
				 "GPUs share rails, and slots beside them are empty. If cards are "
				 "missing, write count = %zu.",
				 usual);
	}
}

static enum distance nearest_rail(const struct layout *layout, const struct gpu *gpu)
{
	enum distance nearest = DISTANCE_SYS;

	for_each_rail(rail, layout)
		nearest = MIN(nearest, distance_between(gpu->function, rail->dma));
	return nearest;
}

static void pin_affinity(struct pin *pin)
{
	const struct layout *layout = pin->layout;
	const struct finding *too_far = pin_fault(pin, CHECK_pcie_affinity, NULL);
	enum distance farthest = DISTANCE_PIX;

	if (!layout->gpu_count || layout->guest || layout->bridges_unseen)
		return;
	/* The key holds for a GPU without a rail too, so it is set only where it ends a warning. */
	for_each_gpu(gpu, layout) {
		if (gpu->rails)
			continue;
		if (!too_far)
			return;
		farthest = MAX(farthest, nearest_rail(layout, gpu));
	}
	for_each_pair(pair, layout)
		if (pair->gpu)
			farthest = MAX(farthest, pair->distance);
	/* Where no pair shares a switch, the distance is the design and no card is misplaced. */
	if (too_far && (layout->switched || layout->policy->affinity != UNSET)) {
		pin_warn(pin, "rails.affinity", 0, "%s." NOT_PINNED, too_far->message);
		return;
	}
	pin->policy.affinity = farthest;
	if (too_far)
		pin_warn(pin, "rails.affinity", 0,
			 "No GPU shares a switch with its rail." ACCEPTED);
}

static void pin_link_type(struct pin *pin)
{
	const struct finding *fault = pin_fault(pin, CHECK_port_link_type, NULL);
	size_t rails[LINK_ETHERNET + 1] = { 0 };

	if (fault) {
		pin_warn(pin, "rails.link_type", 0, "%s." NOT_PINNED, fault->message);
		return;
	}
	for_each_rail(rail, pin->layout)
		rails[rail->function->nic.link_type.value]++;
	for (int type = LINK_INFINIBAND; type <= LINK_ETHERNET; type++)
		if (rails[type] && rails[type] == pin->layout->rail_count)
			pin->policy.link_type = type;
}

/* In Gb/s. 0 where it is not known, and for a rail with a rate of its own in the policy. */
static int64_t common_rate_of(const struct layout *layout, const struct fabric_port *rail)
{
	if (rail->rule && rail->rule->rate != UNSET)
		return 0;
	return port_rate(layout->node, rail).value / 1000;
}

static void pin_rate(struct pin *pin)
{
	const struct layout *layout = pin->layout;
	int64_t fastest = 0;

	for_each_rail(rail, layout)
		fastest = MAX(fastest, common_rate_of(layout, rail));
	if (!fastest)
		return;
	if (!pin_is_in_range("rails.rate", fastest)) {
		pin_warn(pin, "rails.rate", 0, "A rate of %s cannot be believed." NOT_PINNED,
			 rate_text(fastest * 1000).s);
		return;
	}
	raise_to(&pin->policy.rate, fastest);
	for_each_rail(rail, layout) {
		int64_t rate = common_rate_of(layout, rail);

		if (rate && rate < pin->policy.rate)
			pin_warn(pin, "rails.rate", 0, "%s runs at only %s.",
				 device_name(layout, rail->function).s, rate_text(rate * 1000).s);
	}
}

/* Any MTU that carries full RDMA packets is healthy, so the least of those is pinned. */
static void pin_mtu(struct pin *pin)
{
	int64_t least = INT64_MAX;

	for_each_rail(rail, pin->layout) {
		const struct nic *nic = &rail->function->nic;

		if (nic->link_type.value != LINK_ETHERNET || !known(nic->mtu))
			continue;
		if (nic->mtu.value >= MAX(ROCE_FULL_MTU, pin->layout->policy->mtu))
			least = MIN(least, nic->mtu.value);
		else
			pin_warn(pin, "rails.mtu", 0,
				 "%s has an MTU of only %d, which is not pinned.",
				 device_name(pin->layout, rail->function).s, (int)nic->mtu.value);
	}
	if (pin_is_in_range("rails.mtu", least))
		pin->policy.mtu = (int)least;
}

/* Early in a boot there are no VFs and no pods yet to tell it by. */
static void pin_addresses(struct pin *pin)
{
	int addresses = rails_addressed_by(pin->layout);
	bool ethernet = false, on_vfs = false;

	for_each_rail(rail, pin->layout) {
		ethernet |= rail->function->nic.link_type.value == LINK_ETHERNET;
		on_vfs |= known(rail->function->nic.vf_rdma);
	}
	if (!ethernet || (addresses == ADDRESSES_HOST && !on_vfs))
		return;
	pin->policy.addresses = addresses == UNSET ? ADDRESSES_CONTAINER : addresses;
	if (addresses == UNSET)
		pin_warn(pin, "rails.addresses", 0, "No rail and no VF has an address." ACCEPTED);
}

/* Board types have versions of their own, so the oldest holds: but not that of an odd one out. */
static void pin_firmware(struct pin *pin)
{
	const char *oldest = NULL;

	for_each_rail(rail, pin->layout) {
		const struct finding *odd = pin_fault(pin, CHECK_nic_firmware, rail->function);
		const char *version = rail->function->nic.firmware.value;

		/* A second plane or bond member, or a rail that is lent out. */
		if (!known(rail->function->nic.rdma) && port_is_driven(pin->layout, rail))
			continue;
		if (odd)
			pin_warn(pin, "rails.firmware", 0, "%s.", odd->message);
		else if (!oldest || version_compare(version, oldest) < 0)
			oldest = version;
	}
	if (oldest)
		raise_version_to(pin->policy.firmware, sizeof(pin->policy.firmware), oldest);
}

void pin_rails(struct pin *pin)
{
	pin_rail_count(pin);
	pin_affinity(pin);
	pin_link_type(pin);
	pin_rate(pin);
	pin_mtu(pin);
	pin_addresses(pin);
	pin_firmware(pin);
}
