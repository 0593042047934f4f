// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/nic/firmware_tool.h"

#include <fcntl.h>

#include "probes/base/worker.h"
#include "probes/machine/kernel.h"

#define MAX_ARGUMENTS 16
#define MAX_COLUMNS 3
#define LOCK_IS_HELD "another tool holds the card's lock, so try again when it has finished"
#define LOCK_ADVICE LOCK_IS_HELD "; if none is running, one was killed: power-cycle the node"

static const char *const tools[] = { "mstconfig", "mlxconfig" };

static const struct {
	const char *complaint, *way_on;
} known_complaints[] = {
	{ "emaphore", LOCK_ADVICE },
	{ "SEMAPHORE", LOCK_ADVICE },
	/* The first command of every run, and so the one that meets a held lock. */
	{ "check if NV access registers", LOCK_ADVICE },
	{ "doesn't support", "the card may have missed a question; try again" },
	{ "Failed to identify", "the tool is older than the card; upgrade mstflint or MFT" },
	{ "Unsupported device", "the tool is older than the card; upgrade mstflint or MFT" },
	{ "Livefish", "the card is in flash recovery; burn its firmware again" },
	{ "Read only", READ_ONLY_ADVICE },
};

/* The tool says these on opening the card, so the other may be given the same command. */
static bool misses_card(const char *output)
{
	const char *line = text_behind(output, "-E- ");

	return line &&
	       (text_after(line, "Failed to identify") || text_after(line, "Unsupported device") ||
		text_after(line, "Failed to open"));
}

bool firmware_lacks_name(const char *output)
{
	return strstr(output, "Unknown Parameter") || strstr(output, "Failed to find Param");
}

static int run_tool(const struct machine *machine, const char *path, pci_address card,
		    const char *const arguments[], struct program_result *ret_result,
		    struct error *err)
{
	struct str device = address_text(address_card(card));
	const char *argv[MAX_ARGUMENTS + 1] = { path, "-d", device.s };

	for (size_t i = 3; *arguments && i < MAX_ARGUMENTS; i++)
		argv[i] = *arguments++;
	worker_heartbeat();
	/* It puts off SIGTERM while it holds the card's lock, which SIGKILL would leave held. */
	if (program_run_gently(argv, machine->tool_timeout_ms, ret_result, err) == 0)
		return 0;
	text_append(err->message, sizeof(err->message),
		    "; run `%s -d %s query` to see whether the card answers", basename(path),
		    device.s);
	return -EIO;
}

/* A distribution's old mstflint often lies beside a current MFT, and the other way round. */
int firmware_tool_run(const struct machine *machine, pci_address card,
		      const char *const arguments[], struct tool_answer *ret_answer,
		      struct error *err)
{
	ret_answer->tool = ret_answer->also_tried = NULL;
	for_each_row(tool, tools) {
		struct program_result result;
		char path[PATH_MAX];

		if (!program_find(*tool, path, sizeof(path)))
			continue;
		if (run_tool(machine, path, card, arguments, &result, err) < 0)
			return -EIO;
		if (ret_answer->tool && misses_card(result.output)) {
			ret_answer->also_tried = *tool;
			break;
		}
		ret_answer->tool = *tool;
		ret_answer->result = result;
		if (!misses_card(result.output) && !firmware_lacks_name(result.output))
			break;
	}
	if (!ret_answer->tool)
		return error_set(err, -ENOENT,
				 "neither mstconfig nor mlxconfig is installed; install the "
				 "mstflint package");
	return 0;
}

/* The tool says the same when it may not write to the card, and when that is locked. */
static struct str advice_on_failed_open(const struct machine *machine, pci_address card)
{
	struct dir device = function_dir(&machine->root, address_card(card));
	AUTO_CLOSE int fd = dir_open(&device, "config", O_RDWR);

	if (fd < 0 || is_true(kernel_lockdown(&machine->root)))
		return str_format(
			"it needs root, a writable /sys and a kernel that is not in lockdown");
	return str_format(LOCK_IS_HELD "; if none is running, free it with `mstmcra -c %s`",
			  address_text(address_card(card)).s);
}

int firmware_explain(const struct machine *machine, pci_address card,
		     const struct tool_answer *answer, struct error *err)
{
	const char *line = text_behind(answer->result.output, "-E- ");

	if (!line)
		return error_set(err, -EIO,
				 "%s exited with status %d and no usable answer; run it by "
				 "hand to see why",
				 answer->tool, answer->result.exit_status);
	error_format(err, "%s: %.*s", answer->tool, (int)MIN(strcspn(line, "\r\n"), 160), line);
	if (answer->also_tried)
		text_append(err->message, sizeof(err->message),
			    "; %s did not reach the card either", answer->also_tried);
	if (text_after(line, "Failed to open")) {
		text_append(err->message, sizeof(err->message), " (%s)",
			    advice_on_failed_open(machine, card).s);
		return -EIO;
	}
	for_each_row(row, known_complaints) {
		if (strstr(line, row->complaint)) {
			text_append(err->message, sizeof(err->message), " (%s)", row->way_on);
			break;
		}
	}
	return -EIO;
}

/* "ETH(2)", or a bare number; negative for anything else, such as "N/A". */
static long parse_number(const char *word)
{
	const char *bracket = strchr(word, '('), *digits = bracket ? bracket + 1 : word;
	char *end;
	long value = strtol(digits, &end, 0);

	return end == digits || value > NUMBER_MAX ? -1 : value;
}

/* Columns move between versions and firmware may drop some; only their order holds. */
static bool parse_row(char *values, const char *header, struct stored_value *ret_value)
{
	size_t has_default = strstr(header, "Default") != NULL,
	       has_current = strstr(header, "Current") != NULL;
	long column[MAX_COLUMNS] = { -1, -1, -1 };
	char *rest = NULL, *word = strtok_r(values, " \t\r", &rest);

	for (size_t i = 0; word && i < MAX_COLUMNS; i++, word = strtok_r(NULL, " \t\r", &rest))
		column[i] = parse_number(word);
	ret_value->current = has_current ? column[has_default] : -1;
	ret_value->next = column[has_default + has_current];
	return ret_value->next >= 0;
}

int firmware_parse_value(const char *output, const char *parameter, struct stored_value *ret_value)
{
	AUTO_FREE char *copy = must(strdup(output));
	const char *header = NULL;
	int r = -EBADMSG;

	for_each_line(line, copy) {
		/* "*" says only that the value is not the default; "RO" is for read-only. */
		char *name = line + strspn(line, "* \t");

		ret_value->read_only = text_after(name, "RO ");
		if (ret_value->read_only)
			name += strlen("RO") + strspn(name + strlen("RO"), " \t");
		if (text_after(line, "Configurations:"))
			header = line;
		else if (header && text_after(name, parameter) &&
			 strchr(" \t", name[strlen(parameter)]))
			return parse_row(name + strlen(parameter), header, ret_value) ? 0
										      : -EBADMSG;
		else if (text_after(line, "-E- ") &&
			 (strstr(line, "doesn't support") || firmware_lacks_name(line)))
			r = -EOPNOTSUPP;
	}
	return r;
}

int firmware_tool_query_once(const struct machine *machine, pci_address card, const char *parameter,
			     struct tool_answer *ret_answer, struct error *err)
{
	const char *const arguments[] = { "-e", "query", parameter, NULL };
	int r = firmware_tool_run(machine, card, arguments, ret_answer, err);

	/* For the caller, should the answer be of no use. */
	if (r == 0)
		firmware_explain(machine, card, ret_answer, err);
	return r;
}

/* The tool says the same of a parameter that the card lacks as when the firmware failed once. */
int firmware_tool_query(const struct machine *machine, pci_address card, const char *parameter,
			struct tool_answer *ret_answer, struct error *err)
{
	struct stored_value value;
	int r = firmware_tool_query_once(machine, card, parameter, ret_answer, err);

	if (r == 0 &&
	    firmware_parse_value(ret_answer->result.output, parameter, &value) == -EOPNOTSUPP)
		r = firmware_tool_query_once(machine, card, parameter, ret_answer, err);
	return r;
}
