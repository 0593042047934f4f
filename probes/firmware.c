// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/firmware.h"

#include "probes/base/worker.h"

#define MAX_ARGUMENTS 16
#define MAX_COLUMNS 3

struct query {
	const struct machine *machine;
	struct node *node;
	const pci_address *addresses;
	size_t starts[MAX_NICS + 1]; /* where each card's addresses begin */
};

static const struct {
	const char *complaint, *way_on;
} known_complaints[] = {
	{ "emaphore", "another tool holds the card's lock; try again when it has finished" },
	{ "SEMAPHORE", "another tool holds the card's lock; try again when it has finished" },
	{ "Failed to open", "it needs root, a writable /sys and a kernel that is not in lockdown" },
	{ "Failed to identify", "the tool is older than the card; upgrade mstflint or MFT" },
	{ "Unsupported device", "the tool is older than the card; upgrade mstflint or MFT" },
	{ "Livefish", "the card is in flash recovery; burn its firmware again" },
	{ "Read only",
	  "the link type is read-only from this host; set it from the DPU or the BMC" },
};

struct str firmware_parameter(pci_address address)
{
	return str_format("LINK_TYPE_P%u", address_function(address) + 1);
}

int firmware_tool_run(const struct machine *machine, pci_address card,
		      const char *const arguments[], struct program_result *ret_result,
		      struct error *err)
{
	struct str device = address_text(address_card(card));
	char tool[PATH_MAX];
	const char *argv[MAX_ARGUMENTS + 1] = { tool, "-d", device.s };

	if (!program_find("mstconfig", tool, sizeof(tool)) &&
	    !program_find("mlxconfig", tool, sizeof(tool)))
		return error_set(err, -ENOENT,
				 "neither mstconfig nor mlxconfig is installed; install the "
				 "mstflint package");
	for (size_t i = 3; *arguments && i < MAX_ARGUMENTS; i++)
		argv[i] = *arguments++;
	worker_heartbeat();
	if (program_run(argv, machine->tool_timeout_ms, ret_result, err) == 0)
		return 0;
	text_append(err->message, sizeof(err->message),
		    "; run `%s -d %s query` to see whether the card answers", basename(tool),
		    device.s);
	return -EIO;
}

int firmware_explain(const struct program_result *result, struct error *err)
{
	const char *line = text_behind(result->output, "-E- ");

	if (!line)
		return error_set(err, -EIO,
				 "mstconfig exited with status %d and no usable answer; run it by "
				 "hand to see why",
				 result->exit_status);
	error_format(err, "mstconfig: %.*s", (int)MIN(strcspn(line, "\r\n"), 160), line);
	for_each_row(row, known_complaints) {
		if (strstr(line, row->complaint)) {
			text_append(err->message, sizeof(err->message), " (%s)", row->way_on);
			break;
		}
	}
	return -EIO;
}

/* "ETH(2)", or a bare number. */
static enum link_type parse_value(const char *word)
{
	const char *bracket = strchr(word, '(');
	long value = strtol(bracket ? bracket + 1 : word, NULL, 10);

	return value == LINK_INFINIBAND || value == LINK_ETHERNET ? value : LINK_NONE;
}

/* Columns move between versions and firmware may drop some; only their order holds. */
static bool parse_row(char *values, const char *header, struct link_type_row *ret_row)
{
	size_t has_default = strstr(header, "Default") != NULL,
	       has_current = strstr(header, "Current") != NULL;
	enum link_type column[MAX_COLUMNS] = { LINK_NONE };
	char *rest = NULL, *word = strtok_r(values, " \t\r", &rest);

	for (size_t i = 0; word && i < MAX_COLUMNS; i++, word = strtok_r(NULL, " \t\r", &rest))
		column[i] = parse_value(word);
	ret_row->current = has_current ? column[has_default] : LINK_NONE;
	ret_row->next = column[has_default + has_current];
	return ret_row->next != LINK_NONE;
}

int firmware_parse_query(char *output, const char *parameter, struct link_type_row *ret_row)
{
	const char *header = NULL;
	int r = -EBADMSG;

	for_each_line(line, output) {
		/* "*" says only that the value is not the default, and "RO" that it is fixed. */
		char *name = line + strspn(line, "* \t");

		if (text_after(name, "RO"))
			name += strspn(name, "RO \t");
		if (text_after(line, "Configurations:"))
			header = line;
		else if (header && text_after(name, parameter) &&
			 strchr(" \t", name[strlen(parameter)]))
			return parse_row(name + strlen(parameter), header, ret_row) ? 0 : -EBADMSG;
		else if (text_after(line, "-E- ") &&
			 (strstr(line, "doesn't support") || strstr(line, "Unknown Parameter") ||
			  strstr(line, "Failed to find Param")))
			r = -EOPNOTSUPP;
	}
	return r;
}

static void set_failure(struct nic *nic, const char *message)
{
	set_unreadable(nic->next_link_type, EIO);
	set_text(nic->firmware_error, message);
}

static int query_port(const struct machine *machine, struct function *function, struct error *err)
{
	struct str parameter = firmware_parameter(function->address);
	const char *const arguments[] = { "-e", "query", parameter.s, NULL };
	struct nic *nic = &function->nic;
	struct program_result result;
	struct link_type_row row;
	int r = firmware_tool_run(machine, function->address, arguments, &result, err);

	if (r < 0)
		return r;
	firmware_explain(&result, err);
	r = firmware_parse_query(result.output, parameter.s, &row);
	if (r == -EOPNOTSUPP) {
		set_absent(nic->next_link_type);
		return 0;
	}
	if (r == 0)
		nic->next_link_type = number_of(row.next);
	if (r == 0 && row.current != LINK_NONE)
		nic->firmware_link_type = number_of(row.current);
	return r;
}

static void query_card(void *context, size_t card)
{
	const struct query *query = context;
	struct error err;
	int r = 0;

	for (size_t i = query->starts[card]; i < query->starts[card + 1]; i++) {
		struct function *function = node_find(query->node, query->addresses[i]);

		/* What stopped one port of a card stops the next too. */
		if (r == 0)
			r = query_port(query->machine, function, &err);
		if (r < 0)
			set_failure(&function->nic, err.message);
	}
}

static void lose_card(void *context, size_t card, int error, pid_t worker)
{
	const struct query *query = context;

	for (size_t i = query->starts[card]; i < query->starts[card + 1]; i++)
		set_failure(&node_find(query->node, query->addresses[i])->nic,
			    "the firmware query did not end");
}

void firmware_query(const struct machine *machine, struct node *node, const pci_address *addresses,
		    size_t count)
{
	struct query query = { machine, node, addresses };
	struct job job = { .context = &query,
			   .run = query_card,
			   .lost = lose_card,
			   .keep_fd = -1,
			   .stall_ms = machine->tool_timeout_ms + PROGRAM_STOP_MS,
			   .deadline_ms = INT64_MAX };

	for (size_t i = 0; i < count; i++)
		if (i == 0 || address_card(addresses[i]) != address_card(addresses[i - 1]))
			query.starts[job.steps++] = i;
	query.starts[job.steps] = count;
	if (count)
		job_run_together(&job);
}
