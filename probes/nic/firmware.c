// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/nic/firmware.h"

#include "probes/base/worker.h"

#define MODULE_LANES 16

struct query {
	const struct machine *machine;
	struct node *node;
};

struct cards {
	const struct card_question *question;
	const struct firmware_port *ports;
	size_t starts[MAX_NICS + 1]; /* where each card's ports begin */
};

int firmware_port_of(const struct function *function)
{
	if (known(function->nic.firmware_port))
		return (int)function->nic.firmware_port.value;
	return (int)address_function(function->address) + 1;
}

struct str firmware_parameter(int port)
{
	return str_format("LINK_TYPE_P%d", port);
}

static enum link_type link_type_of(long value)
{
	return value == LINK_INFINIBAND || value == LINK_ETHERNET ? value : LINK_NONE;
}

int firmware_parse_query(const char *output, const char *parameter, struct link_type_row *ret_row)
{
	struct stored_value value;
	int r = firmware_parse_value(output, parameter, &value);

	if (r < 0)
		return r;
	*ret_row = (struct link_type_row){ .current = link_type_of(value.current),
					   .next = link_type_of(value.next),
					   .read_only = value.read_only };
	return ret_row->next == LINK_NONE ? -EBADMSG : 0;
}

static void set_failure(struct nic *nic, const char *message)
{
	set_unreadable(nic->next_link_type, EIO);
	set_text(nic->firmware_error, message);
}

int firmware_ask(const struct machine *machine, pci_address card, int port,
		 struct link_type_row *ret_row, struct error *err)
{
	struct str parameter = firmware_parameter(port);
	struct tool_answer answer;
	int r = firmware_tool_query(machine, card, parameter.s, &answer, err);

	return r < 0 ? r : firmware_parse_query(answer.result.output, parameter.s, ret_row);
}

/*
 * The firmware deals a card's functions over its ports, of which there may be fewer. Returns the
 * function's port. `port_count` is 0 until a function's own parameter has been found missing.
 */
static int ask_for_function(const struct machine *machine, pci_address address, int *port_count,
			    struct link_type_row *ret_row, struct error *err)
{
	int number = (int)address_function(address);
	int port = *port_count ? number % *port_count + 1 : number + 1;
	int r = firmware_ask(machine, address, port, ret_row, err);

	while (r == -EOPNOTSUPP && !*port_count && port > 1) {
		r = firmware_ask(machine, address, --port, ret_row, err);
		if (r == 0)
			*port_count = port;
	}
	if (r == 0 && *port_count && port != number % *port_count + 1) {
		port = number % *port_count + 1;
		r = firmware_ask(machine, address, port, ret_row, err);
	}
	return r < 0 ? r : port;
}

/* A function that runs another link type than a port's first one is not on that port. */
static bool lies_on_port(const struct node *node, const struct function *function, int port)
{
	const struct function *first = node_find(node, address_card(function->address) + port - 1);

	return first && first->nic.link_type.value == function->nic.link_type.value;
}

static int query_port(const struct query *query, struct function *function, int *port_count,
		      struct error *err)
{
	struct nic *nic = &function->nic;
	struct link_type_row row;
	int port = ask_for_function(query->machine, function->address, port_count, &row, err);

	nic->firmware_port = (struct number){ 0 };
	if (port == -EOPNOTSUPP || (port > 0 && !lies_on_port(query->node, function, port))) {
		/* A port of a fixed type says nothing of how many the card has. */
		*port_count = 0;
		set_absent(nic->next_link_type);
		return 0;
	}
	if (port < 0)
		return port;
	if (port != firmware_port_of(function))
		nic->firmware_port = number_of(port);
	nic->next_link_type = number_of(row.next);
	if (row.current != LINK_NONE)
		nic->firmware_link_type = number_of(row.current);
	if (row.read_only)
		nic->link_type_read_only = number_of(true);
	return 0;
}

static struct number next_value(const struct tool_answer *answer, const char *parameter)
{
	struct stored_value value;
	int r = firmware_parse_value(answer->result.output, parameter, &value);

	if (r == -EOPNOTSUPP)
		return (struct number){ .is.state = FACT_ABSENT };
	return r < 0 ? (struct number){ .is = fact_unreadable(r) } : number_of(value.next);
}

/* A guard rests on it, so only a card or a tool that has no such parameter may leave it out. */
static int ask_number(const struct machine *machine, pci_address card, const char *parameter,
		      struct number *ret_number, struct error *err)
{
	struct tool_answer answer;

	if (firmware_tool_query(machine, card, parameter, &answer, err) < 0)
		return -EIO;
	*ret_number = next_value(&answer, parameter);
	return unreadable(*ret_number) ? -EIO : 0;
}

/* One at a time: the tool answers nothing when the card lacks any of those that it is asked for. */
static int query_layout(const struct machine *machine, struct function *function, struct error *err)
{
	struct str planes = str_format("NUM_OF_PLANES_P%d", firmware_port_of(function));
	struct str lanes = str_format("MODULE_SPLIT_M0[0..%d]", MODULE_LANES - 1);
	struct nic *nic = &function->nic;
	struct tool_answer answer;

	if (ask_number(machine, function->address, planes.s, &nic->next_planes, err) < 0 ||
	    ask_number(machine, function->address, "NUM_OF_PF", &nic->next_functions, err) < 0 ||
	    firmware_tool_query_once(machine, function->address, lanes.s, &answer, err) < 0)
		return -EIO;
	nic->next_lanes = (struct byte_list){ 0 };
	for (int lane = 0; lane < MODULE_LANES; lane++) {
		struct number port = next_value(&answer, str_format("MODULE_SPLIT_M0[%d]", lane).s);

		if (!known(port))
			break;
		nic->next_lanes.is = port.is;
		nic->next_lanes.value[nic->next_lanes.count++] = port.value;
	}
	return 0;
}

/* Functions that share a port share its layout too. */
static int learn_layout(const struct query *query, struct function *function, struct error *err)
{
	const struct function *first = node_find(
		query->node, address_card(function->address) + firmware_port_of(function) - 1);

	if (first == function || unseen(first->nic.next_planes))
		return query_layout(query->machine, function, err);
	function->nic.next_planes = first->nic.next_planes;
	function->nic.next_functions = first->nic.next_functions;
	function->nic.next_lanes = first->nic.next_lanes;
	return 0;
}

static void query_card(void *context, const struct firmware_port *ports, size_t count)
{
	const struct query *query = context;
	int port_count = 0, r = 0;
	struct error err;

	for_each_entry(port, ports, count) {
		struct function *function = node_find(query->node, port->address);
		const struct number *next = &function->nic.next_link_type;

		/* What stopped one port of a card stops the next too. */
		if (r == 0)
			r = query_port(query, function, &port_count, &err);
		if (r == 0 && port->layout_unless && known(*next) &&
		    next->value != port->layout_unless)
			r = learn_layout(query, function, &err);
		if (r < 0)
			set_failure(&function->nic, err.message);
	}
}

static void fail_card(void *context, const struct firmware_port *ports, size_t count,
		      const char *message)
{
	const struct query *query = context;

	for_each_entry(port, ports, count)
		set_failure(&node_find(query->node, port->address)->nic, message);
}

static void ask_card(void *context, size_t card)
{
	const struct cards *cards = context;
	size_t start = cards->starts[card], end = cards->starts[card + 1];

	cards->question->ask(cards->question->context, cards->ports + start, end - start);
}

static void lose_card(void *context, size_t card, int error, pid_t worker)
{
	const struct cards *cards = context;
	size_t start = cards->starts[card], end = cards->starts[card + 1];

	cards->question->fail(cards->question->context, cards->ports + start, end - start,
			      "the firmware query did not end");
}

static int compare_ports(const void *a, const void *b)
{
	const struct firmware_port *left = a, *right = b;

	if (left->card != right->card)
		return ORDER(left->card, right->card);
	return ORDER(left->address, right->address);
}

void firmware_ask_cards(const struct machine *machine, const struct card_question *question,
			struct firmware_port *ports, size_t count)
{
	struct cards cards = { .question = question, .ports = ports };
	struct job job = { .context = &cards,
			   .run = ask_card,
			   .lost = lose_card,
			   .keep_fd = machine->root.root_fd,
			   .stall_ms = machine->tool_timeout_ms + PROGRAM_STOP_MS,
			   .deadline_ms = INT64_MAX };

	sort_array(ports, count, compare_ports);
	for (size_t i = 0; i < count; i++)
		if (i == 0 || ports[i].card != ports[i - 1].card)
			cards.starts[job.steps++] = i;
	cards.starts[job.steps] = count;
	if (count)
		job_run_together(&job);
}

void firmware_query(const struct machine *machine, struct node *node, struct firmware_port *ports,
		    size_t count)
{
	struct query query = { .machine = machine, .node = node };
	struct card_question question = { .context = &query, .ask = query_card, .fail = fail_card };

	firmware_ask_cards(machine, &question, ports, count);
}
