// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/fabric/traffic_counters.h"

#include <inttypes.h>

#include "probes/base/clock.h"
#include "probes/base/worker.h"
#include "probes/machine/counters.h"

struct counter_file {
	const char *path;
	bool mended;
};

static const struct counter_file port_files[] = {
	{ .path = "counters/symbol_error" },
	{ .path = "counters/link_downed" },
	{ .path = "counters/link_error_recovery" },
	{ .path = "counters/port_rcv_errors" },
	{ .path = "counters/port_rcv_remote_physical_errors" },
	{ .path = "counters/local_link_integrity_errors" },
	{ .path = "counters/excessive_buffer_overrun_errors" },
	{ .path = "counters/port_xmit_discards" },
	{ .path = "hw_counters/rx_icrc_encapsulated" },
	{ .path = "hw_counters/packet_seq_err", .mended = true },
	{ .path = "hw_counters/out_of_sequence", .mended = true },
	{ .path = "hw_counters/local_ack_timeout_err", .mended = true },
};

static const struct counter_file aer_files[] = {
	{ .path = "aer_dev_fatal" },
	{ .path = "aer_dev_nonfatal" },
	{ .path = "aer_dev_correctable", .mended = true },
};

struct round {
	const struct dir *root;
	struct traffic_counters *rails;
};

static const struct traffic_counter *find(const struct traffic_counters *counters, const char *name)
{
	for_each_entry(counter, counters->list, counters->count)
		if (text_equal(counter->name, name))
			return counter;
	return NULL;
}

static void keep(struct traffic_counters *counters, const char *name, bool mended,
		 struct counter reading)
{
	struct traffic_counter *counter = &counters->list[counters->count];

	if (unreadable(reading))
		counters->error = reading.is.error;
	if (!known(reading) || counters->count == MOST_TRAFFIC_COUNTERS || find(counters, name))
		return;
	*counter = (struct traffic_counter){ .mended = mended, .value = reading.value };
	text_copy(counter->name, sizeof(counter->name), name);
	counters->count++;
}

static void read_path(const struct dir *root, const struct function *device,
		      struct traffic_counters *counters)
{
	for (; device; device = function_parent(device)) {
		struct dir dir = function_dir(root, device->address);

		for_each_row(file, aer_files)
			keep(counters,
			     str_format("%s of %s", file->path, address_text(device->address).s).s,
			     file->mended, counter_read_aer(&dir, file->path));
	}
}

static void read_netdev(const struct dir *root, struct traffic_counters *counters)
{
	struct dir dir = netdev_dir(root, counters->rail);
	struct counter losses = { 0 };

	keep(counters, "rx_crc_errors", false, counter_read_file(&dir, "statistics/rx_crc_errors"));
	if (root->live)
		losses = counter_read_link_losses(counters->rail);
	keep(counters, LINK_LOSSES_STATISTIC, false, losses);
	if (unseen(losses))
		keep(counters, "carrier_down_count", !function_carrier_shows_flaps(counters->rail),
		     counter_read_file(&dir, "carrier_down_count"));
}

static void read_rail(void *context, size_t step)
{
	const struct round *round = context;
	struct traffic_counters *counters = &round->rails[step];
	const struct nic *nic = &counters->rail->nic;
	struct dir dir = active_port_dir(round->root, counters->rail);

	for_each_row(file, port_files)
		keep(counters, basename(file->path), file->mended,
		     counter_read_file(&dir, file->path));
	if (known(nic->netdev) && nic->link_type.value == LINK_ETHERNET)
		read_netdev(round->root, counters);
	read_path(round->root, counters->rail, counters);
	read_path(round->root, counters->gpu, counters);
}

static void lose_rail(void *context, size_t step, int error, pid_t worker)
{
	((const struct round *)context)->rails[step].error = error;
}

void traffic_counters_read(const struct machine *machine, struct traffic_counters *rails,
			   size_t count)
{
	struct round round = { .root = &machine->root, .rails = rails };

	job_run_together(&(struct job){ .steps = count,
					.context = &round,
					.run = read_rail,
					.lost = lose_rail,
					.keep_fd = machine->root.root_fd,
					.stall_ms = machine->timeout_ms,
					.deadline_ms = clock_now_ms() + machine->timeout_ms });
}

void traffic_counters_compare(const struct traffic_counters *before,
			      const struct traffic_counters *after)
{
	struct nic *nic = &after->rail->nic;
	struct str errors = { "" }, retries = { "" };
	int error = MAX(before->error, after->error);

	for_each_entry(counter, before->list, before->count) {
		const struct traffic_counter *now = find(after, counter->name);
		int64_t rise;

		if (!now) {
			error = ENODEV;
			continue;
		}
		/* One that fell was reset from the fabric, and has counted from zero since. */
		rise = now->value < counter->value ? now->value : now->value - counter->value;
		if (rise)
			str_join(counter->mended ? &retries : &errors, ", ", "%s +%" PRId64,
				 counter->name, rise);
	}
	if (retries.s[0])
		set_text(nic->traffic_retries, retries.s);
	if (errors.s[0])
		set_text(nic->traffic_errors, errors.s);
	else if (error)
		set_unreadable(nic->traffic_errors, error);
	else if (before->count)
		set_absent(nic->traffic_errors);
}
