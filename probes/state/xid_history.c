// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/state/xid_history.h"

#include "probes/base/json.h"
#include "probes/facts/xids.h"
#include "probes/state/errand.h"
#include "probes/state/kernel_log.h"
#include "probes/state/run_dir.h"

#define HISTORY_FORMAT 1
#define HISTORY_LIMIT (256 << 10)
#define MAX_RECURRENCES 256
#define FORGET_SECONDS (7 * DAY_SECONDS)
/* Each count changes a file on disk. */
#define COUNT_EVERY_SECONDS HOUR_SECONDS
#define LOCK_FILE "xids.lock"
#define LOCK_WAIT_MS 200

struct recurrence {
	pci_address address;
	struct text serial;
	int code, detail;
	int boots;    /* 0 once it is cleared, so that this boot is not counted again */
	int quiet;    /* seconds that the node has run since it last came */
	bool counted; /* in the history's boot */
};

struct history {
	struct text boot_id; /* `quiet` is counted up to this boot and time */
	int counted_at;
	size_t count;
	struct recurrence *list;
	char *stored; /* the text that it was read from */
};

#define for_each_recurrence(it, history) for_each_entry(it, (history)->list, (history)->count)

static void history_free(struct history *history)
{
	free(history->list);
	free(history->stored);
}

static int number_in(const json_t *object, const char *key)
{
	return (int)json_bounded(json_object_get(object, key), NUMBER_MAX / 2);
}

static int history_parse(struct history *history)
{
	AUTO_JSON json_t *object = NULL;
	const json_t *list;
	struct error ignored;

	json_parse(history->stored, &object, &ignored);
	list = json_object_get(object, "xids");
	if (number_in(object, "format") != HISTORY_FORMAT || !json_is_array(list))
		return -EBADMSG;
	set_text(history->boot_id, json_get_text(object, "boot_id"));
	history->counted_at = number_in(object, "counted_at");
	for_each_element(entry, list) {
		struct recurrence xid = {
			.code = number_in(entry, "code"),
			.detail = number_in(entry, "detail"),
			.boots = number_in(entry, "boots"),
			.quiet = number_in(entry, "quiet"),
			.counted = json_is_true(json_object_get(entry, "counted")),
		};

		if (!address_parse(json_get_text(entry, "address"), &xid.address))
			return -EBADMSG;
		if (*json_get_text(entry, "serial"))
			set_text(xid.serial, json_get_text(entry, "serial"));
		append(history->list, history->count, xid);
	}
	return 0;
}

static char *history_text(const struct history *history)
{
	json_t *list = json_array();
	AUTO_JSON json_t *object =
		must(json_pack("{siso}", "format", HISTORY_FORMAT, "xids", list));

	if (history->count) {
		json_put(object, "boot_id", json_text(history->boot_id.value));
		json_put(object, "counted_at", json_integer(history->counted_at));
	}
	for_each_recurrence(xid, history)
		json_push(list,
			  json_pack("{ss ss si si si si sb}", "address",
				    address_text(xid->address).s, "serial", xid->serial.value,
				    "code", xid->code, "detail", xid->detail, "boots", xid->boots,
				    "quiet", xid->quiet, "counted", xid->counted));
	return json_format(object);
}

/* A copy in the run folder spares all but a boot's first run the disk, which may hang. */
static bool keeps_copy(const struct machine *machine)
{
	return !text_equal(machine->run_dir, machine->durable_dir);
}

static int load(const struct machine *machine, struct history *ret_history, struct error *err)
{
	int r = file_read_text(path_in(machine->run_dir, XID_HISTORY_FILE).s, HISTORY_LIMIT,
			       &ret_history->stored, err);

	if (r == -ENOENT && keeps_copy(machine))
		r = errand_read(machine, path_in(machine->durable_dir, XID_HISTORY_FILE).s,
				HISTORY_LIMIT, &ret_history->stored, err);
	if (r == -ENOENT || r == -ENOTDIR) {
		ret_history->stored = history_text(ret_history);
		return 0;
	}
	return r < 0 ? r : history_parse(ret_history);
}

static void save_copy(const struct machine *machine, const char *text)
{
	struct path copy = path_in(machine->run_dir, XID_HISTORY_FILE);
	struct error ignored;

	if (keeps_copy(machine) && file_update(copy.s, text, FILE_VOLATILE, &ignored) < 0)
		unlink(copy.s);
}

/* The copy never gets ahead of the disk, so the next run tries a failed write again. */
static int save(const struct machine *machine, const struct history *history, struct error *err)
{
	AUTO_FREE char *text = history_text(history);
	int r = 0;

	if (!history->stored || !text_equal(text, history->stored))
		r = errand_write(machine, XID_HISTORY_FILE, text, FILE_DURABLE, err);
	if (r == 0)
		save_copy(machine, text);
	return r;
}

static void age(struct history *history, const struct host *host)
{
	bool same_boot = text_equal(history->boot_id.value, host->boot_id.value);
	int now = (int)MIN(host->uptime.value, NUMBER_MAX / 2);
	int passed = same_boot ? now - history->counted_at : now;

	if (same_boot && passed < COUNT_EVERY_SECONDS)
		return;
	for_each_recurrence(xid, history) {
		xid->quiet = MIN(xid->quiet + passed, FORGET_SECONDS);
		xid->counted &= same_boot;
	}
	history->boot_id = host->boot_id;
	history->counted_at = now;
}

static bool is_of_replaced_gpu(const struct node *node, const struct recurrence *xid)
{
	const struct function *gpu = node_find(node, xid->address);

	return gpu && known(gpu->gpu_serial) && known(xid->serial) &&
	       !text_equal(gpu->gpu_serial.value, xid->serial.value);
}

static void forget_spent(struct history *history, const struct node *node, int hold_after)
{
	size_t kept = 0;

	for_each_recurrence(xid, history) {
		bool held = hold_after && xid->boots >= hold_after;

		if (is_of_replaced_gpu(node, xid))
			continue;
		if (xid->counted || held || (xid->boots && xid->quiet < FORGET_SECONDS))
			history->list[kept++] = *xid;
	}
	history->count = kept;
}

static struct recurrence *entry_for(struct history *history, const struct function *gpu,
				    const struct event *event)
{
	for_each_recurrence(xid, history)
		if (xid->address == gpu->address && xid->code == event->code)
			return xid;
	if (history->count >= MAX_RECURRENCES)
		return NULL;
	append(history->list, history->count,
	       (struct recurrence){
		       .address = gpu->address, .code = event->code, .detail = event->detail });
	return &history->list[history->count - 1];
}

/* Xid 154 only names the action for another error, perhaps of another GPU. */
static void count_xids(struct history *history, const struct host *host, const struct function *gpu)
{
	for_each_event(event, &gpu->kernel_events) {
		struct recurrence *xid = NULL;

		if (xid_class_of(event) >= XID_RESET && event->code != XID_RECOVERY_ACTION)
			xid = entry_for(history, gpu, event);
		if (!xid)
			continue;
		xid->boots += !xid->counted;
		xid->counted = true;
		/* Time that a GPU spends waiting for its reset does not speak for it. */
		if (event->over)
			xid->quiet =
				(int)MIN(xid->quiet, MAX(host->uptime.value - event->seconds, 0));
		else
			xid->quiet = 0;
	}
}

/* A GPU that has fallen off the bus tells its serial number only after the reboot. */
static void learn_serial(struct history *history, const struct function *gpu)
{
	for_each_recurrence(xid, history) {
		if (xid->address == gpu->address && known(gpu->gpu_serial))
			xid->serial = gpu->gpu_serial;
	}
}

static void give_facts(const struct history *history, struct function *gpu)
{
	gpu->xid_history = (struct event_list){ .is.state = FACT_KNOWN };
	for_each_recurrence(xid, history)
		if (xid->address == gpu->address && xid->boots)
			events_add(&gpu->xid_history, (struct event){ .code = xid->code,
								      .detail = xid->detail,
								      .count = xid->boots });
}

/* Kept, so that one run without an answer from the driver does not bring the Xid back. */
static void keep_drivers_word(const struct machine *machine, const struct host *host,
			      const struct function *gpu)
{
	bool is_news = false;
	struct error ignored;

	if (!known(gpu->recovery_action) || gpu->recovery_action.value != RECOVERY_NONE)
		return;
	for_each_event(event, &gpu->kernel_events)
		is_news |= !event->over && xid_ends_with_recovery(event);
	if (is_news)
		kernel_log_end_events(machine, host, &gpu->address, xid_ends_with_recovery,
				      &ignored);
}

static bool has_nvidia_gpu(const struct node *node)
{
	for_each_function(function, node)
		if (function_has_xids(function))
			return true;
	return false;
}

void xid_history_update(const struct machine *machine, struct node *node, int hold_after)
{
	const struct host *host = &node->host;
	AUTO(history_free) struct history history = { 0 };
	struct error ignored;

	if (!machine->run_dir || !known(host->boot_id) || !known(host->uptime) ||
	    !has_nvidia_gpu(node))
		return;
	AUTO_CLOSE int lock_fd = run_dir_lock(machine, LOCK_FILE, LOCK_WAIT_MS);
	int r = load(machine, &history, &ignored);

	age(&history, host);
	forget_spent(&history, node, hold_after);
	for_each_function(gpu, node) {
		if (!function_has_xids(gpu))
			continue;
		count_xids(&history, host, gpu);
		learn_serial(&history, gpu);
		give_facts(&history, gpu);
		if (r < 0)
			set_unreadable(gpu->xid_history, r);
		keep_drivers_word(machine, host, gpu);
	}
	if (r < 0 || lock_fd < 0)
		return;
	/* A disk that is full or hangs must cost neither this run nor the next its verdict. */
	if (save(machine, &history, &ignored) < 0)
		save_copy(machine, history.stored);
}

int xid_history_clear(const struct machine *machine, const pci_address *card, struct error *err)
{
	AUTO_CLOSE int lock_fd = run_dir_lock(machine, LOCK_FILE, LOCK_WAIT_MS);
	AUTO(history_free) struct history history = { 0 };
	int r;

	if (lock_fd < 0)
		return error_errno(err, lock_fd, "cannot lock %s",
				   path_in(machine->run_dir, XID_HISTORY_FILE).s);
	r = load(machine, &history, err);
	/* Only the whole node's clearing may replace a file that is damaged. */
	if (r < 0 && card)
		return 0;
	if (r < 0)
		history.count = 0;
	for_each_recurrence(xid, &history)
		if (!card || address_card(xid->address) == address_card(*card))
			xid->boots = 0;
	return save(machine, &history, err);
}
