// SPDX-License-Identifier: GPL-2.0-or-later
/* `lspci -vvv` text and `lspci -xxxx` dumps, as they come out of tickets and terminals. */
#include <ctype.h>
#include <sys/mman.h>

#include "probes/base/file.h"
#include "probes/facts/models.h"
#include "probes/facts/strangers.h"
#include "probes/import/import.h"
#include "probes/import/lspci_lines.h"
#include "probes/pci/config_space.h"

#define WHAT_TO_RUN "run `sudo lspci -D -vvv` on the node and give all of its output"
#define HEX_LINE_SIZE 54 /* "ff0:", 16 bytes and a newline */

struct parser {
	struct node *node;
	struct error *err;
	struct function current;
	bool in_function;
	char hex[(CONFIG_SIZE / 16 + 1) * HEX_LINE_SIZE];
	pci_address *seen; /* every function of the file */
	size_t seen_count;
	bool saw_detail, saw_driver, saw_host_bridge, saw_tree, saw_terse, saw_hex;
};

static int decode_dumped_device(struct pci_access *access, void *context)
{
	struct function *function = context;
	struct pci_dev *device;
	size_t visible;

	pci_scan_bus(access);
	device = access->devices;
	visible = device ? config_visible_size(device) : 0;
	if (!visible)
		return 0;
	if (pci_read_word(device, PCI_VENDOR_ID) != 0xffff) {
		function->vendor = number_of(pci_read_word(device, PCI_VENDOR_ID));
		function->device = number_of(pci_read_word(device, PCI_DEVICE_ID));
		function->class = number_of(pci_read_word(device, PCI_CLASS_DEVICE));
		if (function->class.value != CLASS_PCI_BRIDGE)
			function->subsystem = number_of(pci_read_word(device, PCI_SUBSYSTEM_ID));
	}
	model_identify(function);
	/* `lspci -vvv -x` has more in its text than in its 64 bytes. */
	if (visible > CONFIG_HEADER_SIZE || unseen(function->acs))
		config_decode(device, visible, function);
	return 0;
}

/* libpci reads a dump only from a file, and only a clean one. */
static int decode_hex(struct parser *parser)
{
	static const char heading[] = "0000:00:00.0 device\n";
	AUTO_CLOSE int fd = memfd_create("dump", MFD_CLOEXEC);
	int r;

	if (fd < 0)
		r = -errno;
	else
		r = fd_write(fd, heading, strlen(heading));
	if (r == 0)
		r = fd_write(fd, parser->hex, strlen(parser->hex));
	if (r < 0)
		return error_errno(parser->err, r, "cannot hand the dump to libpci");
	r = libpci_with_dump(str_format("/proc/self/fd/%d", fd).s, decode_dumped_device,
			     &parser->current, parser->err);
	if (r < 0)
		return error_wrap(parser->err, r, "the hex dump of %s",
				  address_text(parser->current.address).s);
	return 0;
}

static int end_function(struct parser *parser)
{
	struct function *function = &parser->current;
	int r = 0;

	if (!parser->in_function)
		return 0;
	parser->in_function = false;
	if (parser->hex[0] && (unseen(function->class) || class_matters(function->class.value)))
		r = decode_hex(parser);
	if (unseen(function->responds))
		function->responds = number_of(true);
	parser->saw_detail |=
		parser->hex[0] || known(function->secondary_bus) || !unseen(function->acs);
	parser->saw_hex |= parser->hex[0];
	parser->saw_driver |= known(function->driver);
	parser->saw_host_bridge |= function->class.value == CLASS_HOST_BRIDGE;
	if (r < 0)
		return r;
	return import_add(parser->node, function, parser->err);
}

static int begin_function(struct parser *parser, pci_address address, const char *heading)
{
	int r = end_function(parser);

	parser->current = (struct function){ .address = address };
	parser->in_function = true;
	parser->hex[0] = '\0';
	append(parser->seen, parser->seen_count, address);
	lspci_parse_heading(heading, &parser->current);
	return r;
}

static bool is_hex_line(const char *line)
{
	size_t digits = strspn(line, "0123456789abcdef");

	return (digits == 2 || digits == 3) && text_after(line + digits, ": ") &&
	       isxdigit((unsigned char)line[digits + 2]);
}

/* Terminals leave colour codes in what is copied from them, and web pages no-break spaces. */
static void strip_decoration(char *line)
{
	char *to = line;

	for (const char *from = line; *from;) {
		if (text_after(from, "\033[")) {
			from += 2 + strspn(from + 2, "0123456789;?");
			from += *from != '\0';
		} else if (text_after(from, "\xc2\xa0")) {
			*to++ = ' ';
			from += 2;
		} else {
			*to++ = *from++;
		}
	}
	*to = '\0';
}

static int read_line(struct parser *parser, char *line)
{
	pci_address address;
	const char *rest;

	strip_decoration(line);
	/* Mail and chat quote what is pasted. */
	line = text_trim(line + strspn(line, "> \t"));
	rest = address_scan(line, &address);
	if (rest && (*rest == ' ' || *rest == '\t'))
		return begin_function(parser, address, rest + strspn(rest, " \t"));
	parser->saw_terse |= text_after(line, "Flags: bus master") != NULL;
	if (!parser->in_function)
		parser->saw_tree |= strstr(line, "]-+-") || strstr(line, "]---");
	else if (is_hex_line(line))
		text_append(parser->hex, sizeof(parser->hex), "%.*s\n", HEX_LINE_SIZE - 1, line);
	else
		lspci_parse_detail(line, &parser->current);
	return 0;
}

/* A guest's devices may lie on any root bus, but then the file has a host bridge. */
static const struct function *find_orphan(const struct parser *parser)
{
	for_each_function(function, parser->node) {
		enum port_type type = function->port_type.value;

		if (function_parent(function) || function->kind.value == KIND_OTHER)
			continue;
		if (type == PORT_UPSTREAM || type == PORT_DOWNSTREAM ||
		    (function->kind.value != KIND_BRIDGE && address_bus(function->address) &&
		     !parser->saw_host_bridge))
			return function;
	}
	return NULL;
}

static bool leads_somewhere(const struct parser *parser, const struct function *bridge)
{
	for_each_entry(address, parser->seen, parser->seen_count)
		if (address_domain(*address) == address_domain(bridge->address) &&
		    address_bus(*address) == bridge->secondary_bus.value)
			return true;
	return false;
}

static int finish(const struct parser *parser)
{
	struct node *node = parser->node;
	const struct function *orphan;
	int r;

	if (!parser->seen_count)
		return error_set(
			parser->err, -EBADMSG, "%s; " WHAT_TO_RUN,
			parser->saw_tree
				? "this is `lspci -t` output, which has no links and no classes"
				: "not a railhead report, hwloc XML, NCCL topology or lspci "
				  "output");
	if (!parser->saw_detail)
		return error_set(parser->err, -EBADMSG,
				 "a plain lspci list has no tree and no links; " WHAT_TO_RUN);
	if (parser->saw_terse && !parser->saw_hex)
		return error_set(parser->err, -EBADMSG,
				 "`lspci -v` shows no links and no ACS; " WHAT_TO_RUN);
	r = node_build_tree_by_bus(node, parser->err);
	if (r == 0)
		r = strangers_identify(node, parser->err);
	if (r < 0)
		return r;
	orphan = find_orphan(parser);
	if (orphan)
		return error_set(
			parser->err, -EBADMSG,
			"only a part of a machine: the bridge above %s is missing; " WHAT_TO_RUN,
			address_text(orphan->address).s);
	node_prune(node);
	for_each_function(function, node) {
		if (function->kind.value == KIND_BRIDGE)
			function->occupied = number_of(leads_somewhere(parser, function));
		else if (parser->saw_driver && !known(function->driver))
			set_absent(function->driver);
	}
	return 0;
}

int import_lspci(char *text, struct node *node, struct error *err)
{
	struct parser parser = { .node = node, .err = err };
	int r = 0;

	node->host.origin = number_of(ORIGIN_LSPCI);
	for_each_line(line, text) {
		r = read_line(&parser, line);
		if (r < 0)
			break;
	}
	if (r == 0)
		r = end_function(&parser);
	if (r == 0)
		r = finish(&parser);
	free(parser.seen);
	return r;
}
