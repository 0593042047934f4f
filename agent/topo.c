// SPDX-License-Identifier: GPL-2.0-or-later
/* The PCIe tree, as a drawing, a matrix, a Graphviz graph or JSON. */
#include "agent/commands.h"
#include "agent/console.h"
#include "agent/outcome.h"
#include "agent/report.h"
#include "policy/checks/checks.h"
#include "probes/locality.h"

#define MATRIX_LABEL 7
#define MATRIX_CELL 6

/* GPUs first, as nvidia-smi has them. */
struct endpoints {
	size_t count;
	const struct function *list[MAX_GPUS + MAX_NICS];
};

static void list_endpoints(const struct layout *layout, struct endpoints *ret_endpoints)
{
	ret_endpoints->count = 0;
	for_each_gpu(gpu, layout)
		ret_endpoints->list[ret_endpoints->count++] = gpu->function;
	for_each_nic(port, layout)
		ret_endpoints->list[ret_endpoints->count++] = port->function;
}

static struct str role_text(const struct layout *layout, const struct function *function)
{
	const struct fabric_port *port = layout_port(layout, function);
	struct str text = { "" };

	for_each_pair(pair, layout)
		if (pair->rail == port && pair->gpu)
			str_join(&text, "", "%s%s %s", text.s[0] ? ", " : "rail of ",
				 device_label(layout, pair->gpu->function).s,
				 distance_names[pair->distance]);
	if (port && !text.s[0])
		return str_format("%s",
				  port->role == ROLE_OTHER ? "not a rail" : role_names[port->role]);
	return text;
}

/* A link is shown once, at its lower end. */
static struct str link_of(const struct function *function)
{
	enum port_type type = function_port_type(function);
	struct str text = { "" };

	if (!function_answers(function))
		return str_format("does not answer");
	if (type == PORT_ROOT || type == PORT_DOWNSTREAM)
		return str_format("%s", is_false(function->occupied) ? "empty" : "");
	if (function->width.value)
		text = link_text(function->gen.value, function->width.value);
	else if (known(function->bandwidth))
		text = str_format("%d GB/s", (int)((function->bandwidth.value + 500) / 1000));
	if (function->width.value && (function->width.value < function->max_width.value ||
				      function->gen.value < function->max_gen.value))
		str_join(&text, " ", "(of %s)",
			 link_text(function->max_gen.value, function->max_width.value).s);
	return text;
}

static struct str describe(const struct layout *layout, const struct function *function)
{
	struct str label = device_label(layout, function),
		   text = str_format("%s %s", address_text(function->address).s, label.s);

	if (known(function->model) && !text_equal(function->model.value, label.s))
		str_join(&text, " ", "%.32s", function->model.value);
	else if (function->kind.value != KIND_BRIDGE && !known(function->model) &&
		 known(function->device))
		str_join(&text, " ", "[%04x:%04x]", (int)function->vendor.value,
			 (int)function->device.value);
	if (known(function->slot))
		str_join(&text, ", ", "slot %.32s", function->slot.value);
	if (link_of(function).s[0])
		str_join(&text, ", ", "%s", link_of(function).s);
	if (role_text(layout, function).s[0])
		str_join(&text, ", ", "%s", role_text(layout, function).s);
	return text;
}

static bool is_worth_showing(const struct node *node, const struct function *function)
{
	if (function->kind.value != KIND_BRIDGE ||
	    (known(function->slot) && is_false(function->occupied)))
		return true;
	for_each_function(child, node)
		if (function_parent(child) == function && is_worth_showing(node, child))
			return true;
	return false;
}

static void print_branch(const struct layout *layout, const struct function *function,
			 const char *stem, bool last)
{
	const struct function *youngest = NULL;
	int column = printf("%.60s%s", stem, last ? "`- " : "+- ");

	console_wrap(column, column + 3, "%s", describe(layout, function).s);
	for_each_function(child, layout->node)
		if (function_parent(child) == function && is_worth_showing(layout->node, child))
			youngest = child;
	for_each_function(child, layout->node)
		if (function_parent(child) == function && is_worth_showing(layout->node, child))
			print_branch(layout, child,
				     str_format("%s%s", stem, last ? "   " : "|  ").s,
				     child == youngest);
}

static int64_t numa_of(const struct function *function)
{
	return known(function->numa) ? function->numa.value : -1;
}

static void print_numa_node(const struct layout *layout, int64_t numa)
{
	struct str title =
		numa < 0 ? str_format("No NUMA node") : str_format("NUMA node %d", (int)numa);
	const struct function *local = NULL, *youngest = NULL;

	for_each_function(function, layout->node) {
		if (numa_of(function) == numa && known(function->cpus))
			local = function;
		if (!function_parent(function) && numa_of(function) == numa)
			youngest = function;
	}
	if (local && known(local->package))
		str_join(&title, ", ", "package %d", (int)local->package.value);
	if (local)
		str_join(&title, ", ", "CPUs %s", local->cpus.value);
	console_wrap(0, 2, "%s", title.s);
	for_each_function(function, layout->node)
		if (!function_parent(function) && numa_of(function) == numa)
			print_branch(layout, function, "", function == youngest);
}

static void print_tree(const struct layout *layout)
{
	if (!layout->node->count)
		puts("No GPU and no RDMA NIC was found.");
	for (int64_t done = -2;;) {
		int64_t next = INT64_MAX;

		for_each_function(function, layout->node)
			if (!function_parent(function) && numa_of(function) > done)
				next = MIN(next, numa_of(function));
		if (next == INT64_MAX)
			return;
		print_numa_node(layout, next);
		done = next;
	}
}

static struct str matrix_label(const struct layout *layout, size_t index)
{
	return index < layout->gpu_count ? str_format("GPU%zu", index)
					 : str_format("NIC%zu", index - layout->gpu_count);
}

/* One line a device, however wide, so that it can be laid beside `nvidia-smi topo -m`. */
static void print_matrix(const struct layout *layout)
{
	struct endpoints all;

	list_endpoints(layout, &all);
	printf("%*s", MATRIX_LABEL - 1, "");
	for (size_t column = 0; column < all.count; column++)
		printf(" %*s", MATRIX_CELL - 1, matrix_label(layout, column).s);
	for (size_t row = 0; row < all.count; row++) {
		printf("\n%-*s", MATRIX_LABEL - 1, matrix_label(layout, row).s);
		for (size_t column = 0; column < all.count; column++)
			printf(" %*s", MATRIX_CELL - 1,
			       row == column ? "X"
					     : distance_names[distance_between(all.list[row],
									       all.list[column])]);
	}
	printf("\n\n");
	for (size_t row = 0; row < all.count; row++) {
		printf("%-*s", MATRIX_LABEL, str_format("%s:", matrix_label(layout, row).s).s);
		console_wrap(MATRIX_LABEL, MATRIX_LABEL, "%s", describe(layout, all.list[row]).s);
	}
}

static void print_dot(const struct layout *layout)
{
	puts("graph pcie {\n\trankdir=LR;\n\tnode [shape=box];");
	for_each_function(function, layout->node) {
		const struct function *parent = function_parent(function);
		struct str label = describe(layout, function);

		if (!is_worth_showing(layout->node, function))
			continue;
		printf("\t\"%s\" [label=\"", address_text(function->address).s);
		for (const char *c = label.s; *c; c++)
			printf("%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
		printf("\"];\n\t\"%s\" -- \"%s\";\n",
		       parent ? address_text(parent->address).s
			      : str_format("NUMA %d", (int)numa_of(function)).s,
		       address_text(function->address).s);
	}
	for_each_pair(pair, layout)
		if (pair->gpu)
			printf("\t\"%s\" -- \"%s\" [style=dashed, constraint=false, label=%s];\n",
			       address_text(pair->gpu->function->address).s,
			       address_text(pair->rail->function->address).s,
			       distance_names[pair->distance]);
	puts("}");
}

static void print_json(const struct layout *layout)
{
	json_t *distances = json_array();
	struct endpoints all;

	list_endpoints(layout, &all);
	for (size_t a = 0; a < all.count; a++)
		for (size_t b = a + 1; b < all.count; b++)
			json_push(distances,
				  json_pack("{ssssss}", "a", address_text(all.list[a]->address).s,
					    "b", address_text(all.list[b]->address).s, "distance",
					    distance_names[distance_between(all.list[a],
									    all.list[b])]));
	AUTO_JSON json_t *topology = must(json_pack(
		"{sssssbsososo}", "host", layout->node->host.name.value, "platform",
		layout->platform->name, "guest", layout->guest, "devices", devices_to_json(layout),
		"rails", rails_to_json(layout), "distances", distances));

	json_print(topology);
}

int command_topo(const struct options *options, struct error *err)
{
	AUTO(session_close) struct session session = { 0 };
	int r = session_open(&session, options, PURPOSE_LOOK, err);

	if (r == 0)
		r = session_observe(&session, err);
	if (r < 0)
		return r;
	if (!options->from)
		locality_probe(&session.machine, session.node);
	if (has_option(options, JSON))
		print_json(session.layout);
	else if (options->format == FORMAT_MATRIX)
		print_matrix(session.layout);
	else if (options->format == FORMAT_DOT)
		print_dot(session.layout);
	else
		print_tree(session.layout);
	return MIN(outcome_store(&session, err), 0);
}
