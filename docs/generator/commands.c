// SPDX-License-Identifier: GPL-2.0-or-later
/* railhead(8) and reference/commands.md. */
#include <inttypes.h>

#include "agent/cli/option_table.h"
#include "agent/commands/commands.h"
#include "docs/generator/page.h"
#include "probes/base/clock.h"

struct term {
	const char *name, *text;
};

static const char description[] =
	"railhead reads a server's PCIe tree, GPUs, RDMA cards and ports, and compares them with "
	"the policy. Without a policy, it compares them with what the platform should have. A rail "
	"is a network port that carries the traffic of a GPU to other nodes. Only `apply` and "
	"`revert` change the machine.\n"
	"A check of the node ends in one of four verdicts. `ready` means that nothing is wrong. "
	"`degraded` means that there are warnings, but jobs can run. `not-ready` means that a "
	"check failed, or that something could not be read that should have been readable. "
	"`reboot-required` means that only a pending firmware change stands in the way.\n"
	"railhead does not check the switches themselves, and only `accept` measures bandwidth. It "
	"checks GPU memory and NVLink only while the GPUs are awake, as they are with "
	"nvidia-persistenced. Those checks have not yet met a real GPU that is faulty.";

static const char about_options[] =
	"`railhead COMMAND --help` lists the options of one command. Options cannot be "
	"abbreviated.\n"
	"With `--root` or `--from`, railhead reads nothing of this machine, not even its policy. "
	"It then writes nothing, unless you give `--report` or `--state-dir`.";

static const struct term statuses[] = {
	{ "0", "The node is ready or degraded. `plan`, `topo`, `init`, `export`, `history`, "
	       "`evidence`, `diff` and `explain` exit with 0 whenever they gave their output, and "
	       "`validate` does when the policy is valid." },
	{ "1", "The node is not ready. `apply` also exits with 1 when a change failed, and "
	       "`revert` when it could not restore something. `fleet` also does for a crossed "
	       "cable, and for a report that is missing or could not be read." },
	{ "2", "railhead could not run, because the command line, the policy or the input is "
	       "wrong. `export nccl-env` also exits with 2 when it has no rail to list." },
	{ "3", "The node needs a reboot." },
	{ 0 },
};

static const struct term units[] = {
	{ "railhead-early.service", "Applies the settings before the network comes up, and so "
				    "before a mount uses the links." },
	{ "railhead.service",
	  "Applies the settings and gives the verdict once the network is up. It runs before "
	  "slurmd and kubelet, but they start even if the node is not ready. `systemctl enable "
	  "railhead.service` enables all these units." },
	{ "railhead-check.timer",
	  "Starts `railhead-check.service`, which checks the node again, every few minutes." },
	{ "railhead-reapply.service", "Applies the settings again. udev starts it when an RDMA "
				      "device comes back, as after a reload of the driver." },
	{ 0 },
};

static const struct term variables[] = {
	{ "NO_COLOR", "Turns colours off." },
	{ "PATH", "railhead looks here for `mstconfig` or `mlxconfig`, perftest and `lldpctl`, "
		  "before it looks in the system's own folders." },
	{ 0 },
};

static const struct term files[] = {
	{ POLICY_DEFAULT_PATH, "The policy. It may be missing." },
	{ "/run/railhead/report.json", "The published report." },
	{ "/var/lib/railhead",
	  "What railhead must remember across reboots, such as a pending link type." },
	{ "/etc/nccl.conf", "If the policy has a `roce` group, `apply` writes `NCCL_IB_TC` here, "
			    "in a marked block." },
	{ "/usr/libexec/railhead", "Holds `slurm-health` and `slurm-prolog` as programs, for "
				   "`HealthCheckProgram` and `Prolog` in `slurm.conf`." },
	{ "/usr/share/doc/railhead",
	  "The manual, the schema of the report, and example policies." },
	{ 0 },
};

static void print_terms(struct page *page, const char *title, const struct term *terms)
{
	page_section(page, title);
	for (const struct term *term = terms; term->name; term++)
		page_entry(page, term->name, NULL, term->text);
}

static void print_command(struct page *page, const struct command *command)
{
	char names[1024] = "";

	for (int id = 0; id < OPTION_COUNT; id++)
		if (set_holds(command->options, id))
			text_append(names, sizeof(names), "%s`%s`", names[0] ? ", " : "",
				    option_table[id].name);
	page_entry(page, command->name, command->operand, command->about);
	page_detail(page, "Options", names);
}

static void print_option(struct page *page, enum option_id id)
{
	const struct option_row *row = &option_table[id];
	char details[1024] = "";

	for_each_command(command)
		if (set_holds((*command)->options, id))
			text_append(details, sizeof(details), "%s`%s`", details[0] ? ", " : "",
				    (*command)->name);
	if (row->fallback) {
		int64_t unit = text_equal(row->argument, "SECONDS") ? MS_PER_SECOND : 1;

		text_append(details, sizeof(details), ". Default: %" PRId64, row->fallback / unit);
	}
	page_entry(page, row->name, row->argument, row->about);
	page_detail(page, "Commands", details);
}

/* Two rows may have one name. */
static int by_name(const void *a, const void *b)
{
	int first = *(const int *)a, second = *(const int *)b;
	int order = strcmp(option_table[first].name, option_table[second].name);

	return order ? order : first - second;
}

static void print_options(struct page *page)
{
	int ids[OPTION_COUNT];

	for (int id = 0; id < OPTION_COUNT; id++)
		ids[id] = id;
	qsort(ids, OPTION_COUNT, sizeof(ids[0]), by_name);
	page_section(page, "Options");
	page_text(page, about_options);
	for_each_row(id, ids)
		if (*id != OPTION_HELP)
			print_option(page, *id);
}

void print_commands_page(struct page *page)
{
	if (page->is_roff) {
		page_section(page, "Name");
		page_text(page,
			  "railhead - make a GPU server's RDMA fabric ready, or say why it is not");
		page_section(page, "Synopsis");
	}
	page_example(page, "railhead COMMAND [OPTION]...\nrailhead --help | --version\n");
	if (page->is_roff)
		page_section(page, "Description");
	page_text(page, description);
	page_section(page, "Commands");
	for_each_command(command)
		print_command(page, *command);
	print_options(page);
	print_terms(page, "Exit status", statuses);
	print_terms(page, "Units", units);
	print_terms(page, "Environment", variables);
	print_terms(page, "Files", files);
	page_section(page, "Examples");
	page_text(page, "Capture a node, and judge the capture elsewhere under another policy:");
	page_example(page, "railhead check --json >node.json\n"
			   "railhead check --from node.json --policy new.conf\n");
	page_section(page, "See also");
	page_text(page, page->is_roff ? "`railhead.conf`(5), `mstconfig`(1), `slurm.conf`(5)"
				      : "[Checks](checks.md), [policy keys](policy.md).");
}
