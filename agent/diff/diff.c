// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/diff/diff.h"

#include "agent/diff/facts.h"
#include "agent/diff/match.h"
#include "agent/report/parts.h"
#include "policy/findings/check.h"

#define NO_FINDING (-1)

struct diff {
	const struct run_result *results[SIDES];
	const struct matching *matching;
	struct differences differences;
};

/* "rail 3", "GPU3", "mlx5_1", "switch port of rail 3" */
static struct str label_of(const struct matching *matching, enum side side,
			   const struct function *function)
{
	const struct layout *layout = matching->layouts[side];
	int rail = rail_number(&matching->numbers[side], function);
	struct str label = device_label(layout, function);

	if (rail != UNSET)
		return str_format("rail %d", rail);
	if (function->kind.value != KIND_BRIDGE)
		return label;
	for_each_function(device, layout->node)
		if (device->kind.value != KIND_BRIDGE && function_leads_to(function, device))
			return str_format("%s above %s", label.s,
					  label_of(matching, side, device).s);
	return str_format("%s %s", label.s, address_text(function->address).s);
}

/* An address means nothing on another node, where a rail or a GPU goes by its number. */
static void turn_to(struct diff *diff, enum side side, const struct function *function)
{
	const struct matching *matching = diff->matching;
	struct differences *differences = &diff->differences;
	bool has_number = rail_number(&matching->numbers[side], function) != UNSET ||
			  function->kind.value == KIND_GPU;

	differences->name = label_of(matching, side, function);
	differences->subject = has_number && !matching->is_one_node
				       ? differences->name
				       : address_text(function->address);
}

static void compare_texts(struct diff *diff, const char *fact, const char *old, const char *new)
{
	if (!text_equal(old, new))
		differences_add(&diff->differences, fact, json_text(old), json_text(new));
}

/* Fills in the worst status of each check on that subject. */
static void list_statuses(const struct run_result *result, const struct function *subject,
			  int ret_statuses[CHECK_COUNT])
{
	for (enum check_id id = 0; id < CHECK_COUNT; id++)
		ret_statuses[id] = NO_FINDING;
	for_each_finding(finding, result->findings) {
		int *status = &ret_statuses[finding->check->id];

		if (finding->subject == subject)
			*status = MAX(*status, (int)finding->status);
	}
}

static json_t *status_to_json(int status)
{
	return json_text(status == NO_FINDING ? NULL : status_names[status]);
}

/* Only a fault that comes or goes is news. */
static void compare_findings(struct diff *diff, const struct function *old,
			     const struct function *new)
{
	int from[CHECK_COUNT], to[CHECK_COUNT];

	list_statuses(diff->results[OLD], old, from);
	list_statuses(diff->results[NEW], new, to);
	for (enum check_id id = 0; id < CHECK_COUNT; id++)
		if (from[id] != to[id] && MAX(from[id], to[id]) >= STATUS_WARN)
			differences_add(&diff->differences, check_names[id],
					status_to_json(from[id]), status_to_json(to[id]));
}

static void compare_ports(struct differences *differences, const struct nic *old,
			  const struct nic *new)
{
	size_t count = MIN(old->port_count, new->port_count);

	if (count && old->port_count != new->port_count)
		differences_add(differences, "ports", json_integer((json_int_t)old->port_count),
				json_integer((json_int_t) new->port_count));
	for (size_t i = 0; i < count; i++) {
		if (count > 1)
			differences->fact_prefix = str_format("port %zu ", i + 1);
		compare_facts(differences, port_blocks, &old->ports[i], &new->ports[i]);
	}
	differences->fact_prefix = (struct str){ "" };
}

static const char *role_of(const struct diff *diff, enum side side, const struct function *nic)
{
	const struct fabric_port *port = layout_port(diff->results[side]->layout, nic);

	return role_names[port ? port->role : ROLE_OTHER];
}

/* A link shows at both of its ends, and is told once, at the lower one. */
static void compare_without_link(struct differences *differences, const struct function *old,
				 const struct function *new)
{
	struct function rest = *new;

	rest.gen = old->gen;
	rest.width = old->width;
	rest.bandwidth = old->bandwidth;
	rest.occupied = old->occupied;
	compare_facts(differences, function_blocks, old, &rest);
}

static void compare_functions(struct diff *diff, const struct function *old,
			      const struct function *new)
{
	compare_findings(diff, old, new);
	if (diff->differences.with_labels)
		compare_texts(diff, "address", address_text(old->address).s,
			      address_text(new->address).s);
	if (old->kind.value == KIND_BRIDGE && function_port_type(old) != PORT_UPSTREAM)
		compare_without_link(&diff->differences, old, new);
	else
		compare_facts(&diff->differences, function_blocks, old, new);
	if (old->kind.value != KIND_NIC)
		return;
	compare_texts(diff, "role", role_of(diff, OLD, old), role_of(diff, NEW, new));
	compare_facts(&diff->differences, nic_blocks, &old->nic, &new->nic);
	compare_ports(&diff->differences, &old->nic, &new->nic);
}

/* Bridges come and go with the devices below them. */
static void note_lone_device(struct diff *diff, enum side side, const struct function *device)
{
	AUTO_JSON json_t *part = NULL;
	json_t *values[SIDES] = { json_null(), json_null() };

	if (device->kind.value == KIND_BRIDGE)
		return;
	part = part_to_json(&diff->matching->numbers[side], device);
	values[side] = json_text(part_identity(part).s);
	turn_to(diff, side, device);
	differences_add(&diff->differences, "present", values[OLD], values[NEW]);
}

static void compare_nodes(struct diff *diff)
{
	const struct run_result *old = diff->results[OLD], *new = diff->results[NEW];
	const struct node *old_node = old->layout->node, *new_node = new->layout->node;

	diff->differences.subject = diff->differences.name = str_format("node");
	compare_texts(diff, "verdict", verdict_names[old->findings->verdict],
		      verdict_names[new->findings->verdict]);
	compare_texts(diff, "policy", old->run.policy_text, new->run.policy_text);
	compare_findings(diff, NULL, NULL);
	compare_facts(&diff->differences, host_blocks, &old_node->host, &new_node->host);
	compare_facts(&diff->differences, module_blocks, &old_node->modules, &new_node->modules);
	for_each_function(function, old_node) {
		const struct function *twin = twin_of(diff->matching, OLD, function);

		if (!twin) {
			note_lone_device(diff, OLD, function);
			continue;
		}
		turn_to(diff, OLD, function);
		compare_functions(diff, function, twin);
	}
	for_each_function(function, new_node)
		if (!twin_of(diff->matching, NEW, function))
			note_lone_device(diff, NEW, function);
}

json_t *diff_build(const struct run_result *old, const struct run_result *new, bool with_labels)
{
	AUTO_FREE struct matching *matching = matching_new(old->layout, new->layout);
	struct diff diff = {
		.results = { old, new },
		.matching = matching,
		.differences = { .changes = must(json_array()),
				 .with_labels = with_labels || matching->is_one_node },
	};
	const struct differences *differences = &diff.differences;

	compare_nodes(&diff);
	return must(json_pack(
		"{ss ss sb so s{si si si}}", "old", old->layout->node->host.name.value, "new",
		new->layout->node->host.name.value, "same_node", matching->is_one_node, "changes",
		differences->changes, "not_shown", "equal", differences->equal, "labels",
		differences->labels, "one_sided", differences->one_sided));
}
