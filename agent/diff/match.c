// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/diff/match.h"

typedef bool likeness(const struct matching *matching, const struct function *old,
		      const struct function *new);

static struct str short_name(const struct host *host)
{
	struct str name = str_format("%.*s", (int)strcspn(host->name.value, "."), host->name.value);

	return text_equal(name.s, "localhost") ? (struct str){ "" } : name;
}

static bool has_serial(const struct function *old, const struct function *new)
{
	return old->serial.value[0] && text_equal(old->serial.value, new->serial.value);
}

/* The cards tell where names do not: lspci's text has none, and gpu1.east may not be gpu1.west. */
static bool is_one_node(const struct node *old, const struct node *new)
{
	struct str old_name = short_name(&old->host), new_name = short_name(&new->host);

	if (old_name.s[0] && new_name.s[0]) {
		if (strcasecmp(old_name.s, new_name.s) != 0)
			return false;
		if (!names_differ_in_domain(old->host.name.value, new->host.name.value))
			return true;
	}
	for_each_function(a, old)
		for_each_function(b, new)
			if (has_serial(a, b))
				return true;
	return false;
}

static bool has_address(const struct matching *matching, const struct function *old,
			const struct function *new)
{
	return old->address == new->address;
}

static bool has_slot(const struct matching *matching, const struct function *old,
		     const struct function *new)
{
	const char *old_slot = function_slot(old), *new_slot = function_slot(new);

	return old_slot && new_slot && text_equal(old_slot, new_slot) &&
	       address_function(old->address) == address_function(new->address);
}

/* Several devices may lie behind one slot. */
static bool has_slot_and_address(const struct matching *matching, const struct function *old,
				 const struct function *new)
{
	return has_address(matching, old, new) && has_slot(matching, old, new);
}

/* A rail's or a GPU's number; UNSET for any other device. */
static int number_of_device(const struct matching *matching, enum side side,
			    const struct function *function)
{
	const struct layout *layout = matching->layouts[side];

	for_each_gpu(gpu, layout)
		if (gpu->function == function)
			return (int)(gpu - layout->gpus);
	return rail_number(&matching->numbers[side], function);
}

static bool has_number(const struct matching *matching, const struct function *old,
		       const struct function *new)
{
	int number = number_of_device(matching, OLD, old);

	return number != UNSET && number == number_of_device(matching, NEW, new);
}

/* Where one node lacks a device, the numbers behind it may have shifted. */
static bool has_sure_number(const struct matching *matching, const struct function *old,
			    const struct function *new)
{
	return matching->layouts[OLD]->gpu_count == matching->layouts[NEW]->gpu_count &&
	       matching->numbers[OLD].width == matching->numbers[NEW].width &&
	       has_number(matching, old, new);
}

static bool is_unnumbered(const struct matching *matching, const struct function *old,
			  const struct function *new)
{
	return number_of_device(matching, OLD, old) == UNSET &&
	       number_of_device(matching, NEW, new) == UNSET;
}

static bool has_model(const struct matching *matching, const struct function *old,
		      const struct function *new)
{
	if (old->vendor.value != new->vendor.value || old->device.value != new->device.value)
		return false;
	return address_function(old->address) == address_function(new->address) &&
	       is_unnumbered(matching, old, new);
}

/* Between two nodes, an address may be a rail's on one and a storage port's on the other. */
static bool has_address_and_model(const struct matching *matching, const struct function *old,
				  const struct function *new)
{
	return has_address(matching, old, new) && old->device.value == new->device.value;
}

static bool are_free(const struct matching *matching, const struct function *old,
		     const struct function *new)
{
	return old->kind.value == new->kind.value && !twin_of(matching, OLD, old) &&
	       !twin_of(matching, NEW, new);
}

static void join(struct matching *matching, const struct function *old, const struct function *new)
{
	matching->twins[OLD][old - matching->layouts[OLD]->node->functions] = new;
	matching->twins[NEW][new - matching->layouts[NEW]->node->functions] = old;
}

static void join_devices(struct matching *matching, likeness *is_like)
{
	for_each_function(old, matching->layouts[OLD]->node) {
		if (old->kind.value == KIND_BRIDGE)
			continue;
		for_each_function(new, matching->layouts[NEW]->node)
			if (are_free(matching, old, new) && is_like(matching, old, new))
				join(matching, old, new);
	}
}

/* A bridge is known by what lies below it. Those that lead to no twin have only their address. */
static void join_bridges(struct matching *matching)
{
	const struct node *node = matching->layouts[OLD]->node;

	for_each_function(device, node) {
		const struct function *old = device, *new = twin_of(matching, OLD, device);

		if (!new || device->kind.value == KIND_BRIDGE)
			continue;
		while ((old = function_parent(old)) && (new = function_parent(new)))
			if (are_free(matching, old, new))
				join(matching, old, new);
	}
	for_each_function(old, node) {
		const struct function *new = node_find(matching->layouts[NEW]->node, old->address);

		if (matching->is_one_node && new && old->kind.value == KIND_BRIDGE &&
		    are_free(matching, old, new))
			join(matching, old, new);
	}
}

struct matching *matching_new(const struct layout *old, const struct layout *new)
{
	/* Slots come before addresses: the loss of a PCIe switch can renumber the buses. */
	static likeness *const on_one_node[] = { has_slot_and_address, has_slot, has_address,
						 has_sure_number, NULL };
	static likeness *const on_two_nodes[] = { has_sure_number,
						  has_slot_and_address,
						  has_slot,
						  has_address_and_model,
						  has_number,
						  has_model,
						  NULL };
	struct matching *matching = alloc_zeroed(sizeof(*matching));

	matching->layouts[OLD] = old;
	matching->layouts[NEW] = new;
	matching->numbers[OLD] = rail_numbers_of(old);
	matching->numbers[NEW] = rail_numbers_of(new);
	matching->is_one_node = is_one_node(old->node, new->node);
	for (likeness *const *is_like = matching->is_one_node ? on_one_node : on_two_nodes;
	     *is_like; is_like++)
		join_devices(matching, *is_like);
	join_bridges(matching);
	return matching;
}
