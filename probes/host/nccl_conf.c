// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/host/nccl_conf.h"

#include "probes/base/file.h"
#include "probes/machine/reader.h"

/* NCCL's buffers. It takes the rest of a longer line for a line of its own. */
#define LINE_SIZE 4096
#define VALUE_SIZE 1024

enum variable {
	IB_TC,
	IB_DISABLE,
	DMABUF_ENABLE,
	IB_GID_INDEX,
	NET, /* the first whose value is text */
	NET_GDR_LEVEL,
	IB_HCA,
	SOCKET_IFNAME,
	TOPO_FILE,
	VARIABLE_COUNT
};

static const char *const variable_names[VARIABLE_COUNT] = {
	[IB_TC] = "NCCL_IB_TC",
	[IB_DISABLE] = "NCCL_IB_DISABLE",
	[DMABUF_ENABLE] = "NCCL_DMABUF_ENABLE",
	[IB_GID_INDEX] = "NCCL_IB_GID_INDEX",
	[NET] = "NCCL_NET",
	[NET_GDR_LEVEL] = "NCCL_NET_GDR_LEVEL",
	[IB_HCA] = "NCCL_IB_HCA",
	[SOCKET_IFNAME] = "NCCL_SOCKET_IFNAME",
	[TOPO_FILE] = "NCCL_TOPO_FILE",
};

struct parser {
	struct host *host;
	int line_number;
	bool in_block;
	bool is_set[VARIABLE_COUNT];
	char values[VARIABLE_COUNT][VALUE_SIZE];
};

/* VARIABLE_COUNT for any other name. */
static enum variable variable_named(const char *name)
{
	enum variable variable = 0;

	while (variable < VARIABLE_COUNT && !text_equal(name, variable_names[variable]))
		variable++;
	return variable;
}

static void note_slip(const struct parser *parser, enum nccl_slip slip, const char *variable)
{
	struct host *host = parser->host;

	if (known(host->nccl_slip))
		return;
	host->nccl_slip = number_of(slip);
	host->nccl_slip_line = number_of(parser->line_number);
	if (variable)
		set_text(host->nccl_slip_variable, variable);
}

/* To NCCL it is another variable's name, and so of no effect. */
static void check_misspelt_name(const struct parser *parser, char *name)
{
	enum nccl_slip slip = text_after(name, UTF8_BOM) ? SLIP_BYTE_ORDER : SLIP_SPACE;

	name = text_trim(name + (slip == SLIP_BYTE_ORDER ? strlen(UTF8_BOM) : 0));
	if (text_after(name, "export ") || text_after(name, "export\t")) {
		name = text_trim(name + strlen("export"));
		slip = SLIP_EXPORT;
	}
	if (variable_named(name) != VARIABLE_COUNT)
		note_slip(parser, slip, name);
}

/* NCCL reads a number up to its last digit, so what follows one does no harm. */
static bool ends_in_a_number(enum variable variable, const char *value)
{
	const char *last_entry = strrchr(value, ',') ?: value;

	if (variable == NET_GDR_LEVEL)
		return *value >= '0' && *value <= '9';
	return variable < NET || (variable == IB_HCA && strchr(last_entry, ':'));
}

static void check_value(const struct parser *parser, enum variable variable, const char *value)
{
	const char *name = variable_names[variable];
	char *end;

	if (*value == '"' || *value == '\'') {
		note_slip(parser, SLIP_QUOTES, name);
	} else if (variable < NET) {
		(void)strtoll(value, &end, 0);
		if (*value && end == value)
			note_slip(parser, SLIP_NO_NUMBER, name);
	} else if (variable != TOPO_FILE && strpbrk(value, " \t") &&
		   !ends_in_a_number(variable, value)) {
		note_slip(parser, SLIP_TRAILER, name);
	}
}

static void define(struct parser *parser, enum variable variable, const char *value,
		   bool had_return)
{
	char *kept = parser->values[variable];

	if (parser->is_set[variable]) {
		if (strncmp(kept, value, VALUE_SIZE - 1) != 0)
			note_slip(parser, SLIP_REPEATED, variable_names[variable]);
		return;
	}
	parser->is_set[variable] = true;
	text_copy(kept, VALUE_SIZE, value);
	if (variable == IB_TC)
		parser->host->nccl_tc_foreign = number_of(!parser->in_block);
	if (strchr(kept, '\r') || (had_return && !ends_in_a_number(variable, kept)))
		note_slip(parser, SLIP_CARRIAGE_RETURN, variable_names[variable]);
	check_value(parser, variable, kept);
}

static bool cut_last(char *line, char unwanted)
{
	size_t length = strlen(line);

	if (!length || line[length - 1] != unwanted)
		return false;
	line[length - 1] = '\0';
	return true;
}

static void parse_line(struct parser *parser, char *line)
{
	char *value = line;
	bool had_return;

	cut_last(line, '\n');
	/* Only from 2.30 on does NCCL cut it too. */
	had_return = cut_last(line, '\r');
	if (text_after(line, NCCL_BLOCK_BEGIN) || text_after(line, NCCL_BLOCK_END))
		parser->in_block = text_after(line, NCCL_BLOCK_BEGIN);
	/* With no line feeds, a first comment swallows the whole file. */
	if (*line == '#' && strstr(line, "\rNCCL_"))
		note_slip(parser, SLIP_CARRIAGE_RETURN, NULL);
	strsep(&value, "=");
	if (*line == '#' || !value)
		return;
	if (variable_named(line) == VARIABLE_COUNT)
		check_misspelt_name(parser, line);
	else
		define(parser, variable_named(line), value, had_return);
}

/* Text that is no number counts as 0. An empty or overflowing value leaves the default. */
static bool number_in(const struct parser *parser, enum variable variable, int64_t *ret_number)
{
	errno = 0;
	*ret_number = strtoll(parser->values[variable], NULL, 0);
	return parser->values[variable][0] && errno == 0;
}

static void store_values(const struct parser *parser, struct host *host)
{
	int64_t number;

	set_absent(host->nccl_tc);
	if (parser->is_set[IB_TC]) {
		number_in(parser, IB_TC, &number);
		host->nccl_tc = number_of(number >= 0 && number <= UINT8_MAX ? number : 0);
	}
	if (number_in(parser, IB_DISABLE, &number))
		host->nccl_ib_disable = number_of(number != 0);
	if (number_in(parser, DMABUF_ENABLE, &number))
		host->nccl_dmabuf_enable = number_of(number != 0);
	/* Any negative index lets NCCL choose. */
	if (number_in(parser, IB_GID_INDEX, &number) && (int32_t)number >= 0)
		host->nccl_gid_index = number_of((int32_t)number);
	if (parser->is_set[NET])
		set_text(host->nccl_net, parser->values[NET]);
	if (parser->is_set[NET_GDR_LEVEL])
		set_text(host->nccl_gdr_level, parser->values[NET_GDR_LEVEL]);
	if (parser->is_set[IB_HCA])
		set_text(host->nccl_hca, parser->values[IB_HCA]);
	/* NCCL ignores a value of one character. */
	if (strlen(parser->values[SOCKET_IFNAME]) > 1)
		set_text(host->nccl_socket_ifname, parser->values[SOCKET_IFNAME]);
	if (parser->is_set[TOPO_FILE])
		set_text(host->nccl_topo_file, parser->values[TOPO_FILE]);
}

void nccl_conf_parse(const char *bytes, size_t size, struct host *host)
{
	struct parser parser = { .host = host, .line_number = 1 };

	host->nccl_conf = number_of(true);
	if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
		note_slip(&parser, SLIP_UTF16, NULL);
	for (const char *end = bytes + size; bytes < end;) {
		size_t room = MIN((size_t)(end - bytes), (size_t)LINE_SIZE - 1);
		const char *newline = memchr(bytes, '\n', room);
		size_t length = newline ? (size_t)(newline + 1 - bytes) : room;
		char line[LINE_SIZE];

		memcpy(line, bytes, length);
		line[length] = '\0';
		parse_line(&parser, line);
		parser.line_number += newline != NULL;
		bytes += length;
	}
	store_values(&parser, host);
}

static void read_nccl_conf(const struct reading *reading)
{
	const struct dir *root = reading->root;
	struct host *host = &reading->node->host;
	AUTO_FREE char *text = NULL;
	ssize_t length = dir_read_all(root, NCCL_CONF, NCCL_CONF_LIMIT, &text);
	struct str target;

	block_reset(host, &nccl_block, (struct fact){ 0 });
	if (length >= 0) {
		nccl_conf_parse(text, length, host);
		return;
	}
	/* A link to a file system that is not mounted yet is not a missing file. */
	if (length == -ENOENT && dir_link_name(root, NCCL_CONF, &target) == 0)
		length = -ENOLINK;
	set_failed(host->nccl_conf, (int)length,
		   root->live || dir_has(root, "etc") ? FACT_ABSENT : FACT_UNSEEN);
	host->nccl_tc = host->nccl_conf;
}

const struct reader nccl_reader = {
	.name = "nccl",
	.what = "NCCL's settings",
	.facts = &nccl_block,
	.pass = PASS_INVENTORY,
	.subject = THE_NODE,
	.flags = OPTIONAL,
	.read = read_nccl_conf,
};
