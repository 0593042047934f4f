// SPDX-License-Identifier: GPL-2.0-or-later
/* NCCL topology XML. It has no root ports, and one element stands for a whole switch. */
#include <expat.h>

#include "probes/facts/link.h"
#include "probes/facts/models.h"
#include "probes/facts/strangers.h"
#include "probes/import/import.h"

#define INVENTED_DOMAIN 0xffff /* of the switches in cloud vendors' files */
/* In Mb/s. Some network plugins give kb/s, and nothing in the file says which. */
#define FASTEST_PORT 3200000

struct pci_element {
	struct function function;
	unsigned int nets; /* RDMA devices that were found in it */
	bool only_tcp;
};

struct parser {
	XML_Parser expat;
	struct node *node;
	struct error *err;
	int result;
	struct number numa;
	size_t elements; /* open ones */
	size_t depth;	 /* of open <pci> elements */
	struct pci_element open[MAX_DEPTH];
};

static const char *attribute(const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2)
		if (text_equal(attributes[0], name))
			return attributes[1];
	return "";
}

static struct number integer(const char **attributes, const char *name, int base, int64_t most)
{
	int64_t value;

	if (text_to_integer(attribute(attributes, name), base, &value) < 0 || value < 0 ||
	    value > most)
		return (struct number){ 0 };
	return number_of(value);
}

/* NCCL records what a link can do, not what it does; a switch's figures are often invented. */
static void read_link(const char **attributes, struct function *function)
{
	int64_t gen = link_gen_from_speed(attribute(attributes, "link_speed"));
	struct number width = integer(attributes, "link_width", 10, DEAD_LINK_WIDTH - 1);

	if (gen && width.value) {
		function->max_gen = number_of(gen);
		function->max_width = width;
	}
}

static int open_pci(struct parser *parser, const char **attributes)
{
	struct number class = integer(attributes, "class", 16, 0xffffff);
	struct function function = {
		.class = { .is = class.is, .value = class.value >> 8 },
		.vendor = integer(attributes, "vendor", 16, UINT16_MAX),
		.device = integer(attributes, "device", 16, UINT16_MAX),
		.subsystem = integer(attributes, "subsystem_device", 16, UINT16_MAX),
		.numa = parser->numa,
	};

	if (parser->depth == MAX_DEPTH)
		return error_set(parser->err, -E2BIG,
				 "<pci> elements nest deeper than the limit of %d", MAX_DEPTH);
	if (!address_parse(attribute(attributes, "busid"), &function.address))
		return error_set(parser->err, -EBADMSG, "a <pci> element has no valid busid");
	set_absent(function.parent);
	if (parser->depth) {
		struct function *above = &parser->open[parser->depth - 1].function;

		function.parent = number_of(above->address);
		/* A hand-written file may give a switch no class. */
		above->class = number_of(CLASS_PCI_BRIDGE);
	}
	if (address_domain(function.address) == INVENTED_DOMAIN ||
	    function.class.value == CLASS_HOST_BRIDGE)
		parser->node->host.guest = number_of(true);
	read_link(attributes, &function);
	parser->open[parser->depth++] = (struct pci_element){ .function = function };
	return 0;
}

/* In guests NCCL rounds a VF's address down to function 0, onto whatever device is there. */
static bool is_gpu_element(const struct function *function)
{
	struct function identified = *function;

	model_identify(&identified);
	return function->computes || identified.kind.value == KIND_GPU;
}

static int close_pci(struct parser *parser)
{
	struct pci_element *element = &parser->open[--parser->depth];
	struct function *function = &element->function;

	if (function->class.value == CLASS_PCI_BRIDGE) {
		function->port_type = number_of(PORT_UPSTREAM);
		function->max_gen = function->max_width = (struct number){ 0 };
	}
	if (!is_gpu_element(function) && (element->nets || element->only_tcp))
		return 0;
	return import_add(parser->node, function, parser->err);
}

/* The GUID is that of the whole card, so it tells the halves of one as a serial number does. */
static void read_guid(const char **attributes, struct function *function)
{
	const char *guid = attribute(attributes, "guid");

	/* Plugins without one give the device's number. */
	if (strlen(guid) > strlen("0xffffffff"))
		set_text(function->serial, guid);
}

/* NCCL lists all the ports of a card under function 0, and only those that are active. */
static int add_net(struct parser *parser, const char **attributes)
{
	struct pci_element *element = &parser->open[parser->depth - 1];
	struct function function = element->function;
	const char *name = attribute(attributes, "name");
	bool rdma = function.vendor.value == VENDOR_MELLANOX || text_after(name, "mlx") ||
		    integer(attributes, "gdr", 10, 1).value;
	unsigned int offset = element->nets + is_gpu_element(&function);

	/* RDMA ports count from 1. Without IDs, nothing else tells a rail from a plain card. */
	if (!rdma && !known(function.vendor) && text_equal(attribute(attributes, "port"), "0"))
		element->only_tcp = true;
	/* "mlx5_0+mlx5_1" is NCCL's own fusion of two that are listed too. */
	if (!rdma || strchr(name, '+') || address_function(function.address) + offset > 7)
		return 0;
	element->nets++;
	function.address += offset;
	function.computes = false;
	/* In some guests the element is the host bridge or a GPU, and says nothing of the NIC. */
	if (function.class.value >> 8 != CLASS_ETHERNET >> 8) {
		function.vendor = function.device = function.subsystem = (struct number){ 0 };
		function.max_gen = function.max_width = (struct number){ 0 };
		function.class = number_of(CLASS_OTHER_NETWORK);
	}
	read_guid(attributes, &function);
	set_text(function.nic.rdma, name);
	function.nic.port_count = 1;
	function.nic.ports[0] =
		(struct port){ .number = number_of(1),
			       .state = number_of(STATE_ACTIVE),
			       .rate = integer(attributes, "speed", 10, FASTEST_PORT) };
	return import_add(parser->node, &function, parser->err);
}

static void stop_on_failure(struct parser *parser, int result)
{
	if (result == 0)
		return;
	parser->result = result;
	XML_StopParser(parser->expat, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes)
{
	struct parser *parser = context;

	if (++parser->elements > (size_t)2 * MAX_DEPTH)
		stop_on_failure(parser, error_set(parser->err, -E2BIG,
						  "elements nest deeper than the limit of %d",
						  2 * MAX_DEPTH));
	else if (text_equal(name, "cpu"))
		parser->numa = integer(attributes, "numaid", 10, NUMBER_MAX);
	else if (text_equal(name, "pci"))
		stop_on_failure(parser, open_pci(parser, attributes));
	else if (text_equal(name, "gpu") && parser->depth)
		parser->open[parser->depth - 1].function.computes = true;
	else if (text_equal(name, "net") && parser->depth)
		stop_on_failure(parser, add_net(parser, attributes));
}

static void on_end(void *context, const char *name)
{
	struct parser *parser = context;

	parser->elements--;
	if (parser->result == 0 && text_equal(name, "pci"))
		stop_on_failure(parser, close_pci(parser));
}

/* Entities are the way to make a small file cost gigabytes, and NCCL knows none. */
static void on_doctype(void *context, const char *name, const char *system, const char *public,
		       int subset)
{
	struct parser *parser = context;

	if (subset)
		stop_on_failure(parser, error_set(parser->err, -EBADMSG,
						  "an NCCL topology declares no entities"));
}

int import_nccl(const char *text, struct node *node, struct error *err)
{
	AUTO_FREE struct parser *parser = alloc_zeroed(sizeof(*parser));
	XML_Parser expat = must(XML_ParserCreate("UTF-8"));
	const char *declaration = strstr(text, "<?xml");
	int r = 0;

	parser->expat = expat;
	parser->node = node;
	parser->err = err;
	node->host.origin = number_of(ORIGIN_NCCL);
	XML_SetUserData(expat, parser);
	XML_SetElementHandler(expat, on_start, on_end);
	XML_SetStartDoctypeDeclHandler(expat, on_doctype);
	/* A licence comment is often put before the declaration, where XML allows none. */
	if (declaration)
		text = declaration;
	if (XML_Parse(expat, text, (int)strlen(text), XML_TRUE) != XML_STATUS_OK) {
		if (parser->result == 0)
			error_format(err, "damaged XML: %s",
				     XML_ErrorString(XML_GetErrorCode(expat)));
		r = error_wrap(err, -EBADMSG, "line %lu", XML_GetCurrentLineNumber(expat));
	}
	XML_ParserFree(expat);
	if (r == 0 && !node->count)
		return error_set(
			err, -EBADMSG,
			"this topology has no devices; run a job with NCCL_TOPO_DUMP_FILE set");
	if (r == 0)
		r = node_build_tree(node, err);
	if (r == 0)
		r = strangers_identify(node, err);
	if (r == 0)
		node_prune(node);
	return r;
}
