// SPDX-License-Identifier: GPL-2.0-or-later
/* The PCIe tree for Graphviz: from each NUMA node on the left to its devices on the right. */
#include "agent/terminal/terminal.h"
#include "agent/topo/topo.h"
#include "policy/findings/check.h"
#include "policy/roles/rail_numbers.h"

#define RED "#c62828"
#define AMBER "#b26a00"
#define BLUE "#1565c0"
#define GPU_FILL "#d5ecc2"
#define RAIL_FILL "#cfe4fa"
#define OTHER_FILL "#eeeeee"
#define BRIDGE_FILL "white"
#define WARNING_FILL "#ffe9b3"
#define FAILURE_FILL "#ffcdd2"

/* Graphviz reads entities even in a plain string. */
static void print_escaped(const char *text)
{
	for (; *text; text++)
		if (*text == '&')
			fputs("&amp;", stdout);
		else
			printf("%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
}

static void print_label_line(const char *text)
{
	if (!*text)
		return;
	print_escaped(text);
	fputs("\\n", stdout);
}

/* A box has room only for what was found. The node's own faults go under the title. */
static void print_fault_lines(const struct run_result *result, const struct function *function)
{
	for_each_finding(finding, result->findings) {
		struct str line;

		if (finding->subject != function || !result_is_fault(result, finding))
			continue;
		line = str_format("%s %s", terminal_status_label(finding->status),
				  check_name(finding->check));
		if (!function)
			str_join(&line, ": ", "%.*s", (int)strcspn(finding->message, ",;:"),
				 finding->message);
		else if (finding->found.s[0])
			str_join(&line, ": ", "%.40s", finding->found.s);
		print_label_line(line.s);
	}
}

static const char *fault_colour(const struct finding *fault)
{
	return fault->status == STATUS_WARN ? AMBER : RED;
}

static const char *fill_of(const struct run_result *result, const struct function *function)
{
	const struct finding *fault = topo_fault(result, function);
	const struct fabric_port *port = layout_port(result->layout, function);

	if (fault)
		return fault->status == STATUS_WARN ? WARNING_FILL : FAILURE_FILL;
	if (function->kind.value == KIND_GPU)
		return GPU_FILL;
	if (port && port->role == ROLE_RAIL)
		return RAIL_FILL;
	return function->kind.value == KIND_BRIDGE ? BRIDGE_FILL : OTHER_FILL;
}

static void print_function(const struct run_result *result, const struct function *function)
{
	const struct function *parent = topo_parent(result, function);
	const struct finding *fault = topo_fault(result, function);
	struct topo_words words = topo_describe(result, function);
	struct str address = address_text(function->address), place = address;
	bool is_bridge = function->kind.value == KIND_BRIDGE;

	/* A fabric has switches too. */
	if (is_bridge && function_port_type(function) != PORT_ROOT)
		words.name = str_format("PCIe %s", words.name.s);
	if (words.slot.s[0])
		str_join(&place, ", ", "%s", words.slot.s);
	/* Labels on edges that fan out are hard to tell apart. */
	if (words.link.s[0])
		str_join(is_bridge ? &words.name : &place, ", ", "%s", words.link.s);
	if (words.role.s[0])
		str_join(&words.name, ", ", "%s", words.role.s);
	printf("\t\"%s\" [label=\"", address.s);
	print_label_line(words.name.s);
	print_label_line(place.s);
	print_fault_lines(result, function);
	printf("\", fillcolor=\"%s\"%s", fill_of(result, function), is_bridge ? "" : ", width=3");
	if (fault)
		printf(", color=\"%s\", penwidth=2.5", fault_colour(fault));
	printf("];\n\t\"%s\" -- \"%s\"",
	       parent ? address_text(parent->address).s
		      : str_format("NUMA %d", (int)topo_numa(function)).s,
	       address.s);
	if (!parent)
		fputs(" [tailport=_]", stdout);
	if (fault && fault->check->id == CHECK_pcie_link)
		printf(" [color=\"%s\", penwidth=2.5]", fault_colour(fault));
	puts(";");
	if (!is_bridge)
		printf("\tsubgraph devices { rank=same; \"%s\"; }\n", address.s);
}

static void print_numa_node(const struct run_result *result, int64_t numa)
{
	struct str title = topo_numa_title(result->layout->node, numa, "\n");

	printf("\t\"NUMA %d\" [fillcolor=\"#455a64\", fontcolor=white, label=\"", (int)numa);
	for_each_line(line, title.s)
		print_label_line(line);
	printf("\"];\n\thost -- \"NUMA %d\" [style=invis];\n", (int)numa);
	printf("\tsubgraph numa { rank=same; \"NUMA %d\"; }\n", (int)numa);
	for_each_function(function, result->layout->node)
		if (topo_numa(function) == numa && topo_shows(result, function))
			print_function(result, function);
}

static void print_tie(const struct function *device, const struct str *knot)
{
	printf("\t\"%s\" -- \"%s\" [style=dashed, color=\"" BLUE "\"];\n",
	       address_text(device->address).s, knot->s);
}

/*
 * A GPU and its rails meet at an oval to their right, since Graphviz fails to route an edge within
 * a rank past a third box. Lines between far pairs would tangle, and a rail's box names its GPU.
 */
static void print_near_rails(const struct rail_numbers *numbers, const struct gpu *gpu)
{
	const struct layout *layout = numbers->layout;
	struct str knot = str_format("rails of %s", device_label(layout, gpu->function).s);
	struct str list = { "" };
	size_t count = 0;

	for_each_pair(pair, layout) {
		if (pair->gpu != gpu || pair->distance > DISTANCE_PXB ||
		    pair->rail->dma != pair->rail->function)
			continue;
		print_tie(pair->rail->function, &knot);
		str_join(&list, ", ", "%d", rail_number(numbers, pair->rail->function));
		count++;
	}
	if (!count)
		return;
	print_tie(gpu->function, &knot);
	printf("\t\"%s\" [label=\"rail%s %s\", shape=ellipse, style=dashed, margin=0.02, "
	       "color=\"" BLUE "\", fontcolor=\"" BLUE "\"];\n",
	       knot.s, plural(count), list.s);
}

static void print_legend(void)
{
	static const struct {
		const char *fill, *meaning;
	} keys[] = {
		{ .fill = GPU_FILL, .meaning = "GPU" },
		{ .fill = RAIL_FILL, .meaning = "rail: a NIC that carries the GPUs' traffic" },
		{ .fill = OTHER_FILL, .meaning = "any other device" },
		{ .fill = BRIDGE_FILL, .meaning = "root port or PCIe switch" },
		{ .fill = WARNING_FILL, .meaning = "warning" },
		{ .fill = FAILURE_FILL, .meaning = "failure, or could not be read" },
	};

	puts("\tlegend [shape=plain, style=\"\", label=<<table color=\"#777777\" cellspacing=\"4\" "
	     "cellborder=\"0\">\n"
	     "\t\t<tr><td colspan=\"2\">Legend</td></tr>");
	for_each_row(key, keys)
		printf("\t\t<tr><td border=\"1\" bgcolor=\"%s\"></td>"
		       "<td align=\"left\">%s</td></tr>\n",
		       key->fill, key->meaning);
	puts("\t\t<tr><td>___</td><td align=\"left\">PCIe link</td></tr>\n"
	     "\t\t<tr><td><font color=\"" BLUE "\">- - -</font></td><td align=\"left\">"
	     "pairs a GPU with its rail; not a cable</td></tr>\n"
	     "\t</table>>];\n"
	     "\tsubgraph devices { rank=same; legend; }\n"
	     "\thost -- legend [style=invis];");
}

void topo_print_dot(const struct run_result *result)
{
	const struct finding *fault = topo_fault(result, NULL);
	const struct node *node = result->layout->node;
	struct rail_numbers numbers = rail_numbers_of(result->layout);

	fputs("graph pcie {\n\trankdir=LR; nodesep=0.1; ranksep=0.7; pad=0.2; labelloc=t;\n"
	      "\tfontname=Helvetica; fontsize=14; label=\"",
	      stdout);
	print_label_line(topo_title(result->layout).s);
	print_fault_lines(result, NULL);
	printf(" \"; fontcolor=\"%s\";\n", fault ? fault_colour(fault) : "black");
	puts("\tnode [shape=box, style=\"filled,rounded\", color=\"#777777\", fontname=Helvetica, "
	     "fontsize=10, height=0.3];\n"
	     "\tedge [color=\"#777777\", tailport=e, headport=w];");
	/* Unconnected parts would be stacked from the bottom up. */
	puts("\thost [style=invis, shape=point];");
	for (int64_t numa = NUMA_START; (numa = topo_next_numa(node, numa)) != NUMA_END;)
		print_numa_node(result, numa);
	for_each_gpu(gpu, result->layout)
		print_near_rails(&numbers, gpu);
	print_legend();
	puts("}");
}
