// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/import/import.h"

#include <ctype.h>

#include "probes/base/file.h"
#include "probes/base/timestamp.h"
#include "probes/facts/makers.h"
#include "probes/facts/models.h"
#include "probes/facts/node_json.h"
#include "probes/facts/strangers.h"

/* A card's VFs follow it on its own bus and spill over into the next few. */
#define VF_BUS_REACH 16

static struct function *physical_function_of(struct node *node, const struct function *vf)
{
	struct function *last = node->count ? &node->functions[node->count - 1] : NULL;

	if (!last || last->kind.value != KIND_NIC || is_true(last->vf) ||
	    last->vendor.value != vf->vendor.value || address_bus(last->address) == 0)
		return NULL;
	if (address_domain(last->address) != address_domain(vf->address) ||
	    address_bus(vf->address) - address_bus(last->address) > VF_BUS_REACH)
		return NULL;
	return last;
}

int import_add(struct node *node, struct function *function, struct error *err)
{
	struct function *physical, *entry;

	model_identify(function);
	if (made_by_hypervisor(function))
		node->host.hypervisor = number_of(true);
	if (function->kind.value == KIND_OTHER && !stranger_may_matter(function))
		return 0;
	physical = is_true(function->vf) ? physical_function_of(node, function) : NULL;
	if (physical) {
		physical->vfs = number_of(physical->vfs.value + 1);
		return 0;
	}
	if (function->kind.value == KIND_NIC)
		function->nic.link_type = model_link_type(function);
	entry = node_add(node, function->address, err);
	if (!entry)
		return -E2BIG;
	*entry = *function;
	return 0;
}

bool import_card_has_rdma(const struct node *node, const struct function *nic)
{
	for_each_function(function, node)
		if (known(function->nic.rdma) &&
		    address_card(function->address) == address_card(nic->address))
			return true;
	return false;
}

static int import_report(const char *text, struct node *node, char **ret_policy, struct error *err)
{
	AUTO_JSON json_t *report = NULL;
	json_int_t schema;
	int r = json_parse(text, &report, err);

	if (r < 0)
		return r;
	schema = json_integer_value(json_object_get(report, "schema"));
	if (!json_object_get(report, "facts"))
		return error_set(err, -EBADMSG,
				 "JSON, but not a railhead report with facts; make one with "
				 "`railhead check --json`");
	if (schema < 1)
		return error_set(
			err, -EBADMSG,
			"\"schema\" is missing or no whole number; the report was altered");
	if (schema > REPORT_SCHEMA)
		return error_set(err, -EBADMSG,
				 "a report of schema %lld, and this railhead reads up to %d; use a "
				 "newer one",
				 (long long)schema, REPORT_SCHEMA);
	node->reported_at = MAX(timestamp_parse(json_get_text(report, "time")), 0);
	r = node_from_json(json_object_get(report, "facts"), node, err);
	if (r == 0)
		*ret_policy = must(strdup(json_get_text(report, "policy")));
	return r;
}

/* Past the declaration, the document type and comments. */
static const char *xml_root_element(const char *text)
{
	while (text && (text = strchr(text, '<'))) {
		if (text_after(text, "<!--"))
			text = strstr(text, "-->");
		else if (text[1] == '?' || text[1] == '!')
			text++;
		else
			break;
	}
	return text;
}

int import_text(char *text, struct node *node, char **ret_policy, struct error *err)
{
	const char *start = text + strspn(text, " \t\n"), *element;
	char *pasted = strstr(text, "\n{\n");

	if (!*start)
		return error_set(err, -EBADMSG, "the file is empty");
	/* A ticket's "{code}" and a prompt's "<root@host>" start neither JSON nor XML. */
	if (*start == '{' && !isalpha((unsigned char)start[1]))
		return import_report(text, node, ret_policy, err);
	/* A report in a ticket has a prompt or a code fence around it. */
	if (pasted && strstr(pasted, "\"facts\"") && strrchr(pasted, '}')) {
		strrchr(pasted, '}')[1] = '\0';
		return import_report(pasted, node, ret_policy, err);
	}
	if (*start != '<' ||
	    (start[1] != '?' && strstr(start, "PCI bridge") && !strstr(start, "</")))
		return import_lspci(text, node, err);
	element = xml_root_element(start);
	if (element && text_after(element, "<topology"))
		return import_hwloc(element, node, err);
	if (element && text_after(element, "<system"))
		return import_nccl(start, node, err);
	return error_set(err, -EBADMSG,
			 "XML, but neither hwloc's nor NCCL's; run `lstopo --whole-io --of xml` on "
			 "the node");
}

int import_file(const char *path, struct node *node, char **ret_policy, struct error *err)
{
	AUTO_FREE char *text = NULL;
	int r = file_read_text(path, IMPORT_LIMIT, &text, err);

	if (r == -EISDIR)
		return error_set(err, r,
				 "%s is a folder; use --root for a tree that holds sys/ and proc/",
				 path);
	if (r == -EILSEQ)
		text_append(err->message, sizeof(err->message),
			    "; unpack an archive first and use --root");
	if (r < 0)
		return r;
	r = import_text(text, node, ret_policy, err);
	if (r < 0)
		return error_wrap(err, r, "%s", text_equal(path, "-") ? "standard input" : path);
	return 0;
}
