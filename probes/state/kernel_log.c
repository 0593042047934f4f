// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/state/kernel_log.h"

#include "probes/base/file.h"
#include "probes/machine/kernel.h"
#include "probes/machine/reader.h"
#include "probes/state/log_digest.h"
#include "probes/state/run_dir.h"

#define DIGEST_FORMAT 1
#define LOCK_FILE "kernel-log.lock"
/* A reader that gets no lock only leaves the saving to the one that has it. */
#define READER_WAIT_MS 0
#define WRITER_WAIT_MS 1000

/* Not zeroed, as most of its pages are never touched. */
static struct digest *load(const struct machine *machine, const struct text *boot_id)
{
	struct digest *digest = must(malloc(sizeof(*digest)));
	AUTO_JSON json_t *object = run_dir_load(machine, KERNEL_LOG_FILE, boot_id);

	digest_reset(digest);
	if (json_integer_value(json_object_get(object, "format")) == DIGEST_FORMAT)
		digest_from_json(object, digest);
	return digest;
}

static int save(const struct machine *machine, const struct text *boot_id,
		const struct digest *digest, struct error *err)
{
	AUTO_JSON json_t *object = digest_to_json(digest);

	json_put(object, "format", json_integer(DIGEST_FORMAT));
	json_put(object, "boot_id", json_text(boot_id->value));
	return run_dir_save(machine, KERNEL_LOG_FILE, object, err);
}

struct progress {
	struct digest *digest;
	int64_t end; /* of the log: the sequence number after its last record */
	bool advanced;
};

static void take_record(const struct kmsg_record *record, void *context)
{
	struct progress *progress = context;

	progress->end = MAX(progress->end, record->sequence + 1);
	progress->advanced |= record->sequence >= progress->digest->next;
	digest_add(progress->digest, record);
}

/* The device cannot seek to a number, so old records are passed over by their header alone. */
static int catch_up(int fd, struct progress *progress)
{
	int r = kmsg_read(fd, take_record, progress);

	/* A log that ends before the digest is of a boot that the ID failed to tell apart. */
	if (r == 0 && progress->end && progress->end < progress->digest->next) {
		digest_reset(progress->digest);
		r = kmsg_read(fd, take_record, progress);
	}
	digest_sort(progress->digest);
	return r;
}

static void read_kernel_log(const struct reading *reading)
{
	const struct machine *machine = reading->machine;
	struct number *missed = &reading->node->host.kernel_records_missed;
	AUTO_CLOSE int fd = kmsg_open(reading->root);
	AUTO_CLOSE int lock_fd = -1;
	struct text boot_id;
	struct error ignored;
	int r = fd;

	if (fd == -ENOENT && !machine->run_dir)
		return;
	boot_id = kernel_boot_id(reading->root);
	if (fd >= 0 && !unreadable(boot_id))
		lock_fd = run_dir_lock(machine, LOCK_FILE, READER_WAIT_MS);
	AUTO_FREE struct digest *digest = load(machine, &boot_id);
	struct progress progress = { .digest = digest };

	if (fd >= 0)
		r = catch_up(fd, &progress);
	/* After a failure the next run reads the log from its start, which costs only time. */
	if (progress.advanced && lock_fd >= 0)
		save(machine, &boot_id, digest, &ignored);
	*missed = number_of(digest->missed);
	if (r < 0)
		set_failed(*missed, r, absent_if_live(reading->root));
	/* What earlier runs found still holds, also for a user who may not read the log. */
	if (r == 0 || digest->next)
		for_each_entry(function, reading->subjects, reading->subject_count)
			digest_give_facts(digest, *function);
}

static bool has_a_driver_that_logs(const struct reading *reading)
{
	int64_t kind = reading->function->kind.value;

	return kind == KIND_GPU || kind == KIND_NIC || kind == KIND_NVSWITCH;
}

const struct reader kernel_log_reader = {
	.name = "kernel_log",
	.what = "the kernel log",
	.facts = &kernel_event_block,
	.more_facts = &kernel_log_block,
	.pass = PASS_INVENTORY,
	.subject = EACH_FUNCTION,
	.needs = WANT_HEALTH,
	.flags = ALL_AT_ONCE,
	.applies = has_a_driver_that_logs,
	.read = read_kernel_log,
};

static struct event *event_with(struct function *function, enum nic_event code)
{
	for_each_event(event, &function->kernel_events)
		if (event->code == (int)code)
			return event;
	return NULL;
}

static void date_total(const struct reading *reading, struct digest *digest, enum nic_event code,
		       struct number total)
{
	struct function *function = reading->function;
	struct event *earlier = event_with(function, code);
	struct event event = { .code = code,
			       .count = (int32_t)total.value,
			       .seconds = (int32_t)reading->node->host.uptime.value };

	if (earlier && known(total))
		*earlier = digest_add_total(digest, function->address, event);
	else if (total.value)
		events_add(&function->kernel_events,
			   digest_add_total(digest, function->address, event));
}

static void date_health_counts(const struct reading *reading)
{
	const struct machine *machine = reading->machine;
	const struct text *boot_id = &reading->node->host.boot_id;
	const struct nic *nic = &reading->function->nic;
	AUTO_CLOSE int lock_fd =
		known(*boot_id) ? run_dir_lock(machine, LOCK_FILE, READER_WAIT_MS) : -1;
	AUTO_FREE struct digest *digest = load(machine, boot_id);
	struct error ignored;

	date_total(reading, digest, NIC_COUNTED_CRASH, nic->firmware_crashes);
	date_total(reading, digest, NIC_COUNTED_ERROR, nic->firmware_errors);
	if (lock_fd >= 0)
		save(machine, boot_id, digest, &ignored);
}

static bool has_health_counts(const struct reading *reading)
{
	struct function *function = reading->function;

	return function->nic.firmware_crashes.value || function->nic.firmware_errors.value ||
	       event_with(function, NIC_COUNTED_CRASH) || event_with(function, NIC_COUNTED_ERROR);
}

/* The driver logs nothing of an error that is not fatal, and devlink's counts have no time. */
const struct reader health_counts_reader = {
	.name = "health_counts",
	.what = "the record of a card's firmware errors",
	.facts = &kernel_event_block,
	.pass = PASS_NETWORK,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_HEALTH,
	.flags = LIVE_ONLY | OPTIONAL | REFINES,
	.applies = has_health_counts,
	.read = date_health_counts,
};

int kernel_log_end_events(const struct machine *machine, const struct host *host,
			  const pci_address *card, event_filter *filter, struct error *err)
{
	AUTO_CLOSE int lock_fd = run_dir_lock(machine, LOCK_FILE, WRITER_WAIT_MS);
	AUTO_FREE struct digest *digest = NULL;

	if (lock_fd < 0)
		return error_errno(err, lock_fd, "cannot lock %s",
				   path_in(machine->run_dir, KERNEL_LOG_FILE).s);
	digest = load(machine, &host->boot_id);
	for_each_digest_entry(entry, digest)
		if ((!card || address_card(entry->address) == address_card(*card)) &&
		    (!filter || filter(&entry->event)))
			entry->event.over = true;
	return digest->count ? save(machine, &host->boot_id, digest, err) : 0;
}

json_t *kernel_log_lines_at(const struct machine *machine, const struct host *host,
			    pci_address address)
{
	AUTO_FREE struct digest *digest = load(machine, &host->boot_id);
	AUTO_CLOSE int fd = kmsg_open(&machine->root);
	json_t *lines = must(json_array());

	if (fd >= 0)
		catch_up(fd, &(struct progress){ .digest = digest });
	for_each_digest_entry(entry, digest) {
		if (entry->address == address && entry->line.s[0])
			json_push(lines, json_text(entry->line.s));
	}
	return lines;
}
