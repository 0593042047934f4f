// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/facts/node.h"

const char *const origin_names[] = { "live", "root", "lspci", "hwloc", "nccl", "sos", NULL };
const char *const kind_names[] = {
	"other", "bridge", "gpu", "nic", "nvswitch", "data-direct", NULL
};
const char *const port_type_names[] = { "other", "root", "upstream", "downstream", NULL };
const char *const link_type_names[] = { "none", "infiniband", "ethernet", NULL };
const char *const reboot_names[] = { "none", "warm", "power-cycle", NULL };
const char *const gpu_path_names[] = { "peermem", "dmabuf", "data-direct", NULL };
const char *const traffic_memory_names[] = { "host", "gpu", NULL };
const char *const route_outcome_names[] = { "found", "none", "assumed", "elsewhere", NULL };
const char *const ecn_interface_names[] = { "inbox", "ofed", NULL };
const char *const module_kind_names[] = { "copper", "optical", NULL };
const char *const doubt_names[] = { "none", "rewrite", "reload", NULL };
const char *const driver_type_names[] = { "proprietary", "open", NULL };
const char *const off_on_names[] = { "off", "on", NULL };

struct node *node_new(void)
{
	return alloc_shared(sizeof(struct node));
}

void node_free(struct node *node)
{
	free_shared(node, sizeof(*node));
}

struct function *node_add(struct node *node, pci_address address, struct error *err)
{
	struct function *function;

	if (node->count == MAX_FUNCTIONS) {
		error_format(err, "more bridges, GPUs and NICs than the limit of %d",
			     MAX_FUNCTIONS);
		return NULL;
	}
	function = &node->functions[node->count++];
	/* One that was never used is zero, and its pages cost nothing until they are touched. */
	if (node->count <= node->most_used)
		*function = (struct function){ 0 };
	node->most_used = MAX(node->most_used, node->count);
	function->address = address;
	return function;
}

/* Most functions are bridges, and most of a function is its NIC, which a bridge leaves zero. */
void function_copy(struct function *to, const struct function *from)
{
	bool was_device = known(to->kind) && to->kind.value != KIND_BRIDGE;

	_Static_assert(offsetof(struct function, nic) + sizeof(to->nic) == sizeof(*to),
		       "nic is last");
	if (to == from)
		return;
	if (from->kind.value != KIND_BRIDGE) {
		*to = *from;
		return;
	}
	memcpy(to, from, offsetof(struct function, nic));
	if (was_device)
		to->nic = (struct nic){ 0 };
}

struct function *node_find(const struct node *node, pci_address address)
{
	_Static_assert(offsetof(struct function, address) == 0, "a function is its own key");
	return bsearch(&address, node->functions, node->count, sizeof(struct function),
		       address_compare);
}

static void link_parents(struct node *node)
{
	for_each_function(function, node) {
		const struct function *parent =
			known(function->parent) ? node_find(node, function->parent.value) : NULL;

		function->up = parent ? (int)(parent - function) : 0;
	}
}

static int check_shape(const struct node *node, struct error *err)
{
	size_t gpus = 0, nics = 0;

	for_each_function(function, node) {
		const struct function *above = function;

		if (function > node->functions && function[-1].address == function->address)
			return error_set(err, -EINVAL,
					 "%s is listed twice; is this more than one machine?",
					 address_text(function->address).s);
		for (int depth = 0; (above = function_parent(above)); depth++)
			if (depth == MAX_DEPTH)
				return error_set(
					err, -ELOOP,
					"the bridges above %s form a loop or nest deeper than %d",
					address_text(function->address).s, MAX_DEPTH);
		gpus += function->kind.value == KIND_GPU;
		nics += function->kind.value == KIND_NIC;
	}
	if (gpus > MAX_GPUS || nics > MAX_NICS)
		return error_set(err, -E2BIG,
				 "%zu GPUs and %zu NIC functions; the limits are %d and %d", gpus,
				 nics, MAX_GPUS, MAX_NICS);
	return 0;
}

int node_build_tree(struct node *node, struct error *err)
{
	qsort(node->functions, node->count, sizeof(struct function), address_compare);
	link_parents(node);
	return check_shape(node, err);
}

static bool leads_to(const struct function *bridge, pci_address address)
{
	/* A bridge that was given no bus has 0 there. */
	return known(bridge->secondary_bus) &&
	       bridge->secondary_bus.value == address_bus(address) &&
	       address_bus(address) > address_bus(bridge->address) &&
	       address_domain(bridge->address) == address_domain(address);
}

int node_build_tree_by_bus(struct node *node, struct error *err)
{
	for_each_function(function, node) {
		set_absent(function->parent);
		for_each_function(bridge, node)
			if (leads_to(bridge, function->address))
				function->parent = number_of(bridge->address);
	}
	return node_build_tree(node, err);
}

void node_prune(struct node *node)
{
	bool keep[MAX_FUNCTIONS] = { false };
	size_t kept = 0;

	for_each_function(function, node)
		if (function->kind.value != KIND_BRIDGE && function->kind.value != KIND_OTHER)
			keep[function_top(function) - node->functions] = true;
	for_each_function(function, node)
		keep[function - node->functions] = keep[function_top(function) - node->functions];
	for (size_t i = 0; i < node->count; i++)
		if (keep[i] && node->functions[i].kind.value != KIND_OTHER)
			function_copy(&node->functions[kept++], &node->functions[i]);
	node->count = kept;
	link_parents(node);
}

const struct function *function_top(const struct function *function)
{
	while (function->up)
		function += function->up;
	return function;
}

enum port_type function_port_type(const struct function *function)
{
	static const enum port_type below[] = {
		[PORT_OTHER_TYPE] = PORT_OTHER_TYPE,
		[PORT_ROOT] = PORT_UPSTREAM,
		[PORT_UPSTREAM] = PORT_DOWNSTREAM,
		[PORT_DOWNSTREAM] = PORT_UPSTREAM,
	};

	if (known(function->port_type))
		return function->port_type.value;
	if (function->kind.value != KIND_BRIDGE)
		return PORT_OTHER_TYPE;
	return function->up ? below[function_port_type(function + function->up)] : PORT_ROOT;
}

const char *function_slot(const struct function *function)
{
	for (; function; function = function_parent(function))
		if (known(function->slot))
			return function->slot.value;
	return NULL;
}

struct str pkey_text(int64_t pkey)
{
	return str_format("0x%04x", (unsigned int)pkey & UINT16_MAX);
}

struct number pkeys_hold(const struct nic *nic, int wanted)
{
	if (strstr(nic->pkeys.value, pkey_text(wanted).s) ||
	    strstr(nic->pkeys.value, pkey_text(wanted | PKEY_FULL_MEMBER).s))
		return number_of(true);
	return strstr(nic->missing_pkeys.value, pkey_text(wanted).s) ? number_of(false)
								     : (struct number){ 0 };
}
