// SPDX-License-Identifier: GPL-2.0-or-later
/* The variables that keep a job's NCCL on the rails, for a shell to evaluate. */
#include "agent/export/export.h"
#include "policy/findings/check.h"
#include "policy/roles/senders.h"
#include "policy/settings/qos.h"
#include "probes/facts/nccl.h"

/* The functions whose RDMA devices NCCL is to use. */
struct adapters {
	size_t count;
	const struct function *list[MAX_NICS];
};

static bool is_listed(const struct adapters *adapters, const struct function *sender)
{
	for_each_entry(listed, adapters->list, adapters->count)
		if (*listed == sender)
			return true;
	return false;
}

static void add_rail(const struct layout *layout, const struct fabric_port *rail,
		     struct adapters *adapters)
{
	const struct function *owner = port_sender(layout, rail);

	if (!is_listed(adapters, owner) && !rail_obstacle(layout, rail))
		adapters->list[adapters->count++] = owner;
}

static void list_in_gpu_order(const struct layout *layout, struct adapters *adapters)
{
	const struct fabric_port *rails[MAX_NICS];
	size_t count = rails_in_order(layout, rails);

	for_each_entry(rail, rails, count)
		add_rail(layout, *rail, adapters);
}

/* Without the leading "=", mlx5_1 would also select mlx5_10. */
static json_t *hca_list(const struct adapters *adapters, json_t *document)
{
	const size_t size =
		(adapters->count * MAX_PORTS + 1) * (NCCL_NAME_SIZE + sizeof(":2147483647"));
	AUTO_FREE char *list = alloc_zeroed(size);
	size_t entries = 0;

	for_each_entry(adapter, adapters->list, adapters->count) {
		const struct nic *nic = &(*adapter)->nic;

		if (known(nic->vf_rdma)) {
			text_append(list, size, "%c%s:1", entries++ ? ',' : '=',
				    nic->vf_rdma.value);
			continue;
		}
		if (!nic->port_count)
			text_append(list, size, "%c%s", entries++ ? ',' : '=', nic->rdma.value);
		for_each_entry(port, nic->ports, nic->port_count)
			if (port_may_be_active(port))
				text_append(list, size, "%c%s:%d", entries++ ? ',' : '=',
					    nic->rdma.value, (int)port->number.value);
	}
	if (entries > NCCL_MOST_DEVICES)
		export_note(document,
			    "NCCL reads only the first %d of the %zu entries of NCCL_IB_HCA",
			    NCCL_MOST_DEVICES, entries);
	return json_text(list);
}

/* NCCL finds an IPv4 GID by itself. Where a port has none, it silently takes index 0. */
static void choose_gid(const struct adapters *adapters, json_t *document, json_t *environment)
{
	bool some_ipv6 = false, all_ipv6 = true, one_index = true, in_doubt = false;
	struct number index = { 0 };

	for_each_entry(adapter, adapters->list, adapters->count) {
		const struct nic *nic = &(*adapter)->nic;
		struct sender sender = nic_sender(nic);

		if (!known(sender.gid_index))
			continue;
		some_ipv6 |= is_true(sender.gid_is_ipv6);
		all_ipv6 &= is_true(sender.gid_is_ipv6);
		in_doubt |= !known(sender.gid_is_ipv6) && absent(nic->subnet);
		one_index &= !known(index) || index.value == sender.gid_index.value;
		index = sender.gid_index;
	}
	if (some_ipv6 && one_index)
		json_put(environment, "NCCL_IB_GID_INDEX", json_sprintf("%d", (int)index.value));
	else if (some_ipv6 && all_ipv6)
		json_put(environment, "NCCL_IB_ADDR_FAMILY", json_text("AF_INET6"));
	else if (some_ipv6)
		export_note(document, "some rails have only IPv6 GIDs, and no one index fits them "
				      "all; give every rail an IPv4 address");
	else if (in_doubt)
		export_note(document, "a rail has no IPv4 address, and this source does not tell "
				      "whether NCCL needs a GID index; run this on the node");
}

static bool uses_ethernet(const struct adapters *adapters)
{
	for_each_entry(adapter, adapters->list, adapters->count)
		if ((*adapter)->nic.link_type.value == LINK_ETHERNET)
			return true;
	return false;
}

int nccl_env_build(const struct run_result *result, json_t *document, struct error *err)
{
	const struct layout *layout = result->layout;
	struct adapters adapters = { 0 };
	json_t *environment = json_object();

	json_put(document, "environment", environment);
	export_note_unfit(result, document);
	if (!layout->gpu_count && layout_missing_gpus(layout))
		return error_set(
			err, -ENODEV,
			"every GPU is missing, so nothing tells the rails from other cards");
	list_in_gpu_order(layout, &adapters);
	for_each_rail(rail, layout)
		if (rail_obstacle(layout, rail) && !is_listed(&adapters, port_sender(layout, rail)))
			export_note(document, "%s is left out: %s",
				    device_name(layout, rail->function).s,
				    rail_obstacle(layout, rail));
	/* To NCCL an empty list means every device, the storage cards too. */
	if (!adapters.count)
		return error_set(err, -ENODEV, "there is no rail that NCCL could be given");
	json_put(environment, "NCCL_IB_HCA", hca_list(&adapters, document));
	if (!uses_ethernet(&adapters))
		return 0;
	if (layout->policy->roce.present)
		json_put(environment, "NCCL_IB_TC",
			 json_sprintf("%d", qos_tos(layout->policy, USER_NCCL)));
	choose_gid(&adapters, document, environment);
	return 0;
}

/* No comments: under an `eval` without quotes, one would swallow the lines after it. */
void nccl_env_write(const json_t *document, FILE *out)
{
	const json_t *value;
	const char *name;

	json_object_foreach(json_object_get(document, "environment"), name, value) {
		const char *text = json_string_value(value);
		const char *quote = text[strspn(text, "0123456789")] ? "'" : "";

		fprintf(out, "export %s=%s", name, quote);
		for (; *text; text++)
			if (*text == '\'')
				fputs("'\\''", out);
			else
				fputc(*text, out);
		fprintf(out, "%s\n", quote);
	}
}
