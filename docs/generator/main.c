// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints one page of the reference from railhead's tables. `make docs` runs it. */
#include <stdio.h>

#include "agent/cli/console.h"
#include "docs/generator/page.h"

#define NOTICE "Made by `make docs` from the program's tables and docs/generator/. Do not edit."
/* Fixed, so that the pages do not go stale by themselves. */
#define DATE "2027-01-02"

static const struct {
	const char *markdown, *title;
	const char *roff, *heading, *volume;
	void (*print)(struct page *page);
} pages[] = {
	{ "commands.md", "Commands and options", "railhead.8", "RAILHEAD 8",
	  "System Administration", print_commands_page },
	{ "policy.md", "Policy keys", "railhead.conf.5", "RAILHEAD.CONF 5", "File Formats",
	  print_policy_page },
};

int main(int argc, char **argv)
{
	for_each_row(row, pages) {
		struct page page = { .is_roff = argc == 2 && text_equal(argv[1], row->roff) };

		if (page.is_roff)
			printf(".\\\" SPDX-License-Identifier: GPL-2.0-or-later\n.\\\" " NOTICE "\n"
			       ".TH %s " DATE " railhead \"%s\"\n.nh\n.ad l\n",
			       row->heading, row->volume);
		else if (argc == 2 && text_equal(argv[1], row->markdown))
			printf("# %s\n\n<!-- " NOTICE " -->\n", row->title);
		else
			continue;
		row->print(&page);
		return page.lacks_text || fflush(stdout) != 0;
	}
	console_complain("give the file name of a page, such as railhead.8");
	return 2;
}
