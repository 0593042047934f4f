// SPDX-License-Identifier: GPL-2.0-or-later
/* The keys under `pcie`. */
#include "policy/checks/pci/hops.h"
#include "policy/judge/pin_parts.h"

/* What all links from a device to the root can do; a part is 0 where some link's is not known. */
static struct link path_limit(const struct node *node, const struct function *device)
{
	const struct function *card = card_of(node, device);
	struct link limit = { .gen = card->max_gen.value, .width = card->max_width.value };
	struct hop hops[MAX_DEPTH];
	size_t count = hops_to_root(node, device, hops);

	for_each_entry(hop, hops, count) {
		limit.gen =
			MIN(limit.gen, MIN(hop->lower->max_gen.value, hop->upper->max_gen.value));
		limit.width = MIN(limit.width,
				  MIN(hop->lower->max_width.value, hop->upper->max_width.value));
	}
	return limit;
}

struct paths {
	size_t count;
	struct path_to_root {
		const struct function *device;
		struct link limit;
	} list[MAX_GPUS + 2 * MAX_NICS];
};

static void add_path(const struct layout *layout, const struct function *device,
		     struct paths *paths)
{
	if (!gpu_bypasses_pcie(layout, device))
		paths->list[paths->count++] =
			(struct path_to_root){ .device = device,
					       .limit = path_limit(layout->node, device) };
}

/* Some sources have no IDs, and there a GPU must not be taken for the like of a NIC. */
static bool is_same_model(const struct function *a, const struct function *b)
{
	return a == b || (known(a->device) && a->device.value == b->device.value &&
			  a->vendor.value == b->vendor.value);
}

static struct link best_of_model(const struct paths *paths, const struct function *device)
{
	struct link best = { 0 };

	for_each_entry(path, paths->list, paths->count) {
		if (!is_same_model(path->device, device))
			continue;
		best.gen = MAX(best.gen, path->limit.gen);
		best.width = MAX(best.width, path->limit.width);
	}
	return best;
}

/* Models may differ by design, but one card in a worse slot than its like is a fault. */
void pin_pcie(struct pin *pin)
{
	const struct layout *layout = pin->layout;
	const struct finding *too_slow = pin_fault(pin, CHECK_pcie_capability, NULL);
	AUTO_FREE struct paths *paths = alloc_zeroed(sizeof(*paths));
	struct link least = { .gen = INT_MAX, .width = INT_MAX };

	for_each_gpu(gpu, layout)
		add_path(layout, gpu->function, paths);
	for_each_rail(rail, layout) {
		add_path(layout, rail->function, paths);
		add_path(layout, rail->dma, paths);
	}
	if (layout->guest || !paths->count)
		return;
	for_each_entry(path, paths->list, paths->count) {
		struct link best = best_of_model(paths, path->device);

		if (path->limit.gen <= 0 || path->limit.width <= 0)
			return;
		least.gen = MIN(least.gen, best.gen);
		least.width = MIN(least.width, best.width);
	}
	if (!pin_is_in_range("pcie.gen", least.gen) ||
	    !pin_is_in_range("pcie.width", least.width) || !powerof2(least.width)) {
		pin_warn(pin, "pcie", 0, "%s cannot be believed." NOT_PINNED, link_name(least).s);
		return;
	}
	for_each_entry(path, paths->list, paths->count)
		if (path->limit.gen < least.gen || path->limit.width < least.width)
			pin_warn(pin, "pcie", 0, "%s can do only %s, less than others of its kind.",
				 device_name(layout, path->device).s, link_name(path->limit).s);
	if (too_slow && !pin_warning_of(pin, "pcie", 0)) {
		pin_warn(pin, "pcie", 0, "%s." NOT_PINNED, too_slow->message);
		return;
	}
	raise_to(&pin->policy.pcie_gen, least.gen);
	raise_to(&pin->policy.pcie_width, least.width);
}
