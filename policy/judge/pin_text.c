// SPDX-License-Identifier: GPL-2.0-or-later
/* The pinned policy as a file, with its comments. */
#include "policy/file/key_text.h"
#include "policy/judge/pin_parts.h"

#define WARNING "WARNING: "

/* How a key looks. One that has no row here is written all the same, on one line. */
static const struct style {
	const char *path;
	const char *above, *beside;
	bool many_lines;
} styles[] = {
	{ .path = "gpus", .many_lines = true },
	{ .path = "gpus.driver", .beside = "NVIDIA's, or later" },
	{ .path = "gpus.nvlinks", .beside = "that are up on each GPU, at least" },
	{ .path = "pcie",
	  .above = "\n# What every link from a GPU or a rail to the root can do, at least.\n" },
	{ .path = "rails", .above = "\n", .many_lines = true },
	{ .path = "rails.count", .beside = "NIC functions that carry GPU traffic" },
	{ .path = "rails.affinity", .beside = "the farthest that a GPU may be from its rail" },
	{ .path = "rails.link_type", .beside = "apply switches a rail of the other type" },
	{ .path = "rails.rate", .beside = "Gb/s, at least" },
	{ .path = "rails.mtu", .beside = "of Ethernet interfaces, at least" },
	{ .path = "rails.addresses", .beside = "who gives them: \"host\" or \"container\"" },
	{ .path = "rails.peers", .beside = "what the rails must have routes to" },
	{ .path = "rails.firmware", .beside = "or later" },
	{ .path = "ports",
	  .above = "\n# The cards that are not rails. Check the roles: \"storage\" is a guess.\n"
		   "# With a rate, the loss of the port or of its link fails the node.\n",
	  .many_lines = true },
	{ .path = "gpudirect", .above = "\n", .beside = "\"any\", \"peermem\" or \"dmabuf\"" },
	{ .path = "roce", .many_lines = true },
	{ .path = "roce.classes", .many_lines = true },
	{ .path = "fix", .above = "\n# What apply may change; [ ] only observes.\n" },
	{ .path = "slurm",
	  .above = "\n# With action = \"log\", the Slurm hooks drain no node and stop no job.\n" },
};

struct page {
	FILE *out;
	const struct pin *pin;
	const struct policy *policy;
};

static struct style style_of(const char *path)
{
	for_each_row(style, styles)
		if (text_equal(style->path, path))
			return *style;
	return (struct style){ 0 };
}

static void write_entry_comment(const struct page *page, size_t entry)
{
	const struct pin_warning *warning = pin_warning_of(page->pin, "ports", entry);
	struct str labels = { "" };

	for_each_nic(port, page->pin->layout)
		if (policy_port_rule(page->policy, port->function) == &page->policy->ports[entry])
			str_join(&labels, ", ", "%s",
				 device_label(page->pin->layout, port->function).s);
	if (warning)
		fprintf(page->out, "  # " WARNING "%s", warning->text.s);
	else if (labels.s[0])
		fprintf(page->out, "  # %s", labels.s);
}

static void write_entries(const struct page *page, const struct key *list, const char *indent)
{
	size_t count = key_entry_count(list, page->policy);

	fprintf(page->out, "%s%s = (\n", indent, list->name);
	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *text = keys_text(list->members, key_entry(list, page->policy, i));

		fprintf(page->out, "%s\t%s%s", indent, text, i + 1 < count ? "," : "");
		if (list->offset == offsetof(struct policy, ports))
			write_entry_comment(page, i);
		fputc('\n', page->out);
	}
	fprintf(page->out, "%s);\n", indent);
}

static void write_line(const struct page *page, const struct key *key, const char *path,
		       const char *indent)
{
	const struct pin_warning *warning = pin_warning_of(page->pin, path, 0);
	const char *comment = style_of(path).beside;
	AUTO_FREE char *text = NULL;

	if (!key_is_written(key, page->policy)) {
		fprintf(page->out, "%s# %s: " WARNING "%s\n", indent, key->name, warning->text.s);
		return;
	}
	text = key_text(key, page->policy);
	if (warning)
		fprintf(page->out, "%s%-28s # " WARNING "%s\n", indent, text, warning->text.s);
	else if (!comment)
		fprintf(page->out, "%s%s\n", indent, text);
	else if (*indent)
		fprintf(page->out, "%s%-28s # %s\n", indent, text, comment);
	else
		fprintf(page->out, "%s  # %s\n", text, comment);
}

/* On the key or on one of its members. */
static bool has_warning(const struct pin *pin, const char *path)
{
	for_each_pin_warning(warning, pin) {
		const char *rest = text_after(warning->path, path);

		if (rest && (!*rest || *rest == '.'))
			return true;
	}
	return false;
}

/* `group` is NULL at the top level. */
static void write_key(const struct page *page, const struct key *group, const struct key *key)
{
	struct str path = str_format("%s", group ? group->name : "");
	const char *indent = group ? "\t" : "";
	struct style style;

	str_join(&path, ".", "%s", key->name);
	style = style_of(path.s);
	if (!key_is_written(key, page->policy) && !has_warning(page->pin, path.s))
		return;
	if (style.above)
		fputs(style.above, page->out);
	if (!style.many_lines) {
		write_line(page, key, path.s, indent);
	} else if (key->type == KEY_LIST) {
		write_entries(page, key, indent);
	} else {
		fprintf(page->out, "%s = {\n", key->name);
		for_each_key(member, key->members)
			write_key(page, key, member);
		fputs("};\n", page->out);
	}
}

static void write_roce(const struct page *page, const struct key *key)
{
	const struct pin_warning *warning = pin_warning_of(page->pin, key->name, 0);

	fputc('\n', page->out);
	if (warning)
		fprintf(page->out, "# " WARNING "%s\n", warning->text.s);
	if (!page->policy->roce.present) {
		pin_write_unenforced_qos(page->pin, page->out);
		return;
	}
	if (set_holds(page->policy->fix, FIX_ROCE))
		fputs("# This QoS is enforced: check compares it, and apply sets it.\n", page->out);
	else
		fputs("# This QoS is only checked, as `fix` does not list \"roce\".\n", page->out);
	write_key(page, NULL, key);
}

char *pin_text(const struct pin *pin)
{
	const struct text *host = &pin->layout->node->host.name;
	char *text = NULL;
	size_t size;
	struct page page = { .out = must(open_memstream(&text, &size)),
			     .pin = pin,
			     .policy = &pin->policy };

	fprintf(page.out, "# railhead's policy for nodes like %s (%s). Save it as %s.\n\n",
		known(*host) ? host->value : "this one", pin->layout->platform->name,
		POLICY_DEFAULT_PATH);
	for_each_key(key, policy_keys) {
		if (key == pin_key("roce"))
			write_roce(&page, key);
		else
			write_key(&page, NULL, key);
	}
	return must(fclose(page.out) == 0 ? text : NULL);
}
