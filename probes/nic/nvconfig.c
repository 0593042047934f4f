// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/nic/nvconfig.h"

#include <fcntl.h>

struct query {
	const struct machine *machine;
	struct node *node;
	const char *const *names;
};

struct settings {
	struct sentence now, next, error;
};

/* One at a time: the tool answers nothing when the card lacks any of those that it is asked for. */
static int ask(const struct machine *machine, pci_address card, const char *name,
	       struct settings *settings, struct error *err)
{
	struct tool_answer answer;
	struct stored_value value = { 0 };
	int r = firmware_tool_query(machine, card, name, &answer, err);

	if (r == 0)
		r = firmware_parse_value(answer.result.output, name, &value);
	if (r == -EOPNOTSUPP) {
		nvconfig_add(&settings->now, name,
			     firmware_lacks_name(answer.result.output) ? NVCONFIG_NO_SUCH_NAME
								       : NVCONFIG_NOT_OFFERED);
		return 0;
	}
	if (r < 0)
		return r;
	if (value.current < 0)
		value.current = value.next;
	nvconfig_add(&settings->now, name, value.current);
	if (value.next != value.current)
		nvconfig_add(&settings->next, name, value.next);
	return 0;
}

static void give_to_ports(const struct query *query, const struct firmware_port *ports,
			  size_t count, const struct settings *settings)
{
	for_each_entry(port, ports, count) {
		struct nic *nic = &node_find(query->node, port->address)->nic;

		/* A tool that fails once takes nothing from what this boot has shown. */
		if (known(settings->error) && known(nic->nvconfig))
			continue;
		nic->nvconfig = settings->now;
		nic->nvconfig_next = settings->next;
		nic->nvconfig_error = settings->error;
		nic->nvconfig_age = (struct number){ 0 };
	}
}

static void give_failure(void *context, const struct firmware_port *ports, size_t count,
			 const char *message)
{
	struct settings settings = { .now.is = fact_unreadable(EIO) };

	set_text(settings.error, message);
	give_to_ports(context, ports, count, &settings);
}

/* Even to read, the tool writes to config space, which the timer's sandbox does not allow. */
static bool is_shut_out(const struct machine *machine, pci_address card)
{
	struct dir device = function_dir(&machine->root, address_card(card));
	AUTO_CLOSE int fd = dir_open(&device, "config", O_RDWR);

	return fd == -EROFS;
}

static void query_card(void *context, const struct firmware_port *ports, size_t count)
{
	const struct query *query = context;
	pci_address address = ports->address;
	struct settings settings = { 0 };
	struct error err;

	if (is_shut_out(query->machine, address))
		return;
	for (const char *const *name = query->names; *name; name++) {
		if (ask(query->machine, address, *name, &settings, &err) < 0) {
			give_failure(context, ports, count, err.message);
			return;
		}
	}
	give_to_ports(query, ports, count, &settings);
}

void nvconfig_query(const struct machine *machine, struct node *node, const char *const *names,
		    struct firmware_port *ports, size_t count)
{
	struct query query = { .machine = machine, .node = node, .names = names };
	struct card_question question = { .context = &query,
					  .ask = query_card,
					  .fail = give_failure };

	firmware_ask_cards(machine, &question, ports, count);
}
