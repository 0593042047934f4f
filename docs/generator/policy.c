// SPDX-License-Identifier: GPL-2.0-or-later
/* railhead.conf(5) and reference/policy.md. */
#include "docs/generator/page.h"
#include "policy/file/key_manual.h"

static const char description[] =
	"The policy is the file `/etc/railhead/policy.conf`. It says what railhead expects of a "
	"node, and what it may change. The file and every key are optional. Where the policy says "
	"nothing, railhead expects what the platform should have. Where it does not know that "
	"either, it compares each device with the others of its kind in the node.\n"
	"`railhead init` prints a policy that requires what a healthy node has now, and `railhead "
	"validate` looks for mistakes in one. An unknown key or value is an error. `railhead "
	"explain KEY` prints the text of one key.\n"
	"The syntax is that of libconfig, without `@include`. Words and text go in double quotes, "
	"groups in `{ }`, lists of words or numbers in `[ ]`, and lists of groups in `( )`. "
	"Comments begin with `#`. On this page, `rails.count` stands for `rails = { count = ...; "
	"};`.";

static const char example[] = "gpus  = { count = 8; };\n"
			      "rails = { count = 8; link_type = \"ethernet\"; rate = 400; };\n"
			      "roce  = { mode = \"lossless\"; dscp = 26; priority = 3; };\n"
			      "ports = ( { model = \"ConnectX-6 Dx\"; role = \"storage\"; } );\n"
			      "profiles = (\n"
			      "    { match = { host = \"cpu*\"; };\n"
			      "      gpus = { count = 0; }; rails = { count = 1; }; }\n"
			      ");\n";

static void print_key(const struct key *key, const char *name, void *context)
{
	struct page *page = context;
	struct str values = key_values(key), preset = key_default(key);

	if (key->type == KEY_GROUP && key->about) {
		page_subsection(page, name);
		page_text(page, key->about);
		return;
	}
	if (key->members && !strchr(name, '.'))
		page_subsection(page, name);
	page_entry(page, name, NULL, key->about);
	if (preset.s[0])
		str_join(&values, ". Default: ", "%s", preset.s);
	page_detail(page, "Values", values.s);
}

void print_policy_page(struct page *page)
{
	if (page->is_roff) {
		page_section(page, "Name");
		page_text(page, "railhead.conf - what railhead expects of a node, and may change");
		page_section(page, "Synopsis");
		page_text(page, "`/etc/railhead/policy.conf`");
		page_section(page, "Description");
	}
	page_text(page, description);
	if (page->is_roff)
		page_section(page, "Keys");
	page_subsection(page, "Keys outside a group");
	for_each_key(key, policy_keys)
		if (!key->members)
			print_key(key, key->name, page);
	for_each_key(key, policy_keys)
		if (key->members)
			key_walk(key, key->name, print_key, page);
	page_section(page, "Examples");
	page_example(page, example);
	page_text(page, "There are more in `/usr/share/doc/railhead/examples`.");
	page_section(page, "See also");
	page_text(page, page->is_roff
				? "`railhead`(8)"
				: "[Checks](checks.md), [commands and options](commands.md).");
}
