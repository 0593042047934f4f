// SPDX-License-Identifier: GPL-2.0-or-later
/* The error counters of an RDMA device's ports, summed. */
#include "probes/machine/counters.h"

#include "probes/machine/reader.h"

static void add_counter(const struct dir *port, const char *name, int64_t ceiling,
			struct counter *sum, struct str *saturated)
{
	struct counter counter = counter_read_file(port, str_format("counters/%s", name).s);

	if (unreadable(counter))
		*sum = counter;
	if (!known(counter) || unreadable(*sum))
		return;
	sum->is.state = FACT_KNOWN;
	sum->value = MIN(sum->value + counter.value, COUNTER_MAX);
	if (counter.value == ceiling && !strstr(saturated->s, name))
		str_join(saturated, ", ", "%s", name);
}

static void read_counters(const struct reading *reading)
{
	struct dir dir = rdma_dir(reading->root, reading->function);
	AUTO_CLOSE int held = dir_hold(&dir);
	struct nic *nic = &reading->function->nic;
	struct str saturated = { "" };
	/* Each port of an e-switch shows the function's own counters. */
	const struct port first = { .number = number_of(1) };
	const struct port *ports = is_true(nic->switchdev) ? &first : nic->ports;
	size_t count = is_true(nic->switchdev) ? 1 : nic->port_count;
	struct counter discards;
	const struct {
		const char *name;
		int64_t ceiling;
		struct counter *sum;
	} counters[] = {
		{ "link_downed", UINT8_MAX, &nic->link_downed },
		{ "link_error_recovery", UINT8_MAX, &nic->link_error_recovery },
		{ "symbol_error", UINT16_MAX, &nic->symbol_error },
		{ "port_rcv_errors", UINT16_MAX, &nic->port_rcv_errors },
		{ "local_link_integrity_errors", 15, &nic->local_link_integrity_errors },
		{ "excessive_buffer_overrun_errors", 15, &nic->excessive_buffer_overrun_errors },
		/* Congestion raises this one, so only its saturation is of interest. */
		{ "port_xmit_discards", UINT16_MAX, &discards },
	};

	for_each_row(counter, counters) {
		*counter->sum = (struct counter){ 0 };
		for_each_entry(port, ports, count) {
			struct dir place = dir_at(&dir, "ports/%d", (int)port->number.value);

			add_counter(&place, counter->name, counter->ceiling, counter->sum,
				    &saturated);
		}
	}
	if (saturated.s[0])
		set_text(nic->saturated, saturated.s);
}

const struct reader counters_reader = {
	.name = "counters",
	.what = "its error counters",
	.facts = &port_counter_block,
	.pass = PASS_DETAILS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_STATISTICS,
	.flags = ASKS_FIRMWARE,
	.applies = has_rdma_device,
	.read = read_counters,
};
