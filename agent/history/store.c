// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/history/store.h"

#include <fcntl.h>

#include "agent/history/event.h"
#include "probes/state/errand.h"
#include "probes/state/run_dir.h"

#define HISTORY_FILE "history.json"
#define HEAD_FILE "history-head.json"
#define HISTORY_FORMAT 1
#define MOST_EVENTS 500
#define FILE_LIMIT (8 << 20)
/* The holder may lose one errand to read the disk and one to write it. */
#define LOCK_WAIT_MS 3500

void history_free(struct history *history)
{
	json_decref(history->state);
	json_decref(history->events);
	*history = (struct history){ 0 };
}

int history_lock(const struct machine *machine)
{
	return run_dir_lock(machine, "history.lock", LOCK_WAIT_MS);
}

static int parse(const char *text, struct history *ret_history, struct error *err)
{
	AUTO_JSON json_t *file = NULL;
	json_t *state, *events;

	if (json_parse(text, &file, err) < 0)
		return -EBADMSG;
	state = json_object_get(file, "state");
	events = json_object_get(file, "events");
	if (json_integer_value(json_object_get(file, "format")) != HISTORY_FORMAT ||
	    !json_is_array(events) || (state && !json_is_object(state)))
		return error_set(err, -EBADMSG, "not a history that this railhead can read");
	*ret_history = (struct history){
		.state = json_incref(state),
		.events = json_incref(events),
		.is_unsaved = json_is_true(json_object_get(file, "unsaved")),
		.dropped = json_bounded(json_object_get(file, "dropped"), NUMBER_MAX),
	};
	return 0;
}

static int read_file(const char *path, struct history *ret_history, struct error *err)
{
	AUTO_FREE char *text = NULL;
	int r = file_read_text(path, FILE_LIMIT, &text, err);

	return r < 0 ? r : parse(text, ret_history, err);
}

static bool is_damage(int code)
{
	return code == -EBADMSG || code == -EILSEQ || code == -EFBIG;
}

static int read_disk(const struct machine *machine, struct history *ret_history, struct error *err)
{
	struct path path = path_in(machine->durable_dir, HISTORY_FILE);
	AUTO_FREE char *text = NULL;
	int r = errand_read(machine, path.s, FILE_LIMIT, &text, err);

	if (r == 0 && parse(text, ret_history, err) < 0)
		return error_wrap(err, -EBADMSG, "%s", path.s);
	return r;
}

static void read_head(const struct machine *machine, struct history *ret_head)
{
	struct error ignored;

	if (read_file(path_in(machine->run_dir, HEAD_FILE).s, ret_head, &ignored) < 0)
		*ret_head = (struct history){ .events = must(json_array()) };
}

/* The draft's name is fixed, so that runs which are killed leave no more than one. */
static int write_file(const char *path, const struct history *history, enum durability durability)
{
	AUTO_JSON json_t *file =
		must(json_pack("{si sb sI sO* sO}", "format", HISTORY_FORMAT, "unsaved",
			       history->is_unsaved, "dropped", (json_int_t)history->dropped,
			       "state", history->state, "events", history->events));
	AUTO_FREE char *text = must(json_dumps(file, JSON_COMPACT));
	AUTO_FREE char *draft = text_format("%s.new", path);
	AUTO_CLOSE int fd =
		open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644);
	int r = fd < 0 ? -errno : fd_write(fd, text, strlen(text));

	if (r == 0 && durability == FILE_DURABLE && fsync(fd) < 0)
		r = -errno;
	if (r == 0 && rename(draft, path) < 0)
		r = -errno;
	if (r < 0)
		unlink(draft);
	return r;
}

/* The oldest of the commonest kind, so that a link that flaps does not push out a changed part. */
static size_t least_missed(const json_t *events)
{
	AUTO_JSON json_t *counts = must(json_object());
	size_t place = 0;
	json_int_t most = 0;

	for (size_t i = json_array_size(events); i--;) {
		const char *kind = json_get_text(json_array_get(events, i), "kind");
		json_int_t count = json_integer_value(json_object_get(counts, kind)) + 1;

		json_put(counts, kind, json_integer(count));
		if (count >= most) {
			most = count;
			place = i;
		}
	}
	return place;
}

static void trim(struct history *history)
{
	for (; json_array_size(history->events) > MOST_EVENTS; history->dropped++)
		json_array_remove(history->events, least_missed(history->events));
}

static bool holds(const json_t *events, const json_t *event)
{
	for_each_element(other, events)
		if (json_equal(other, event))
			return true;
	return false;
}

/* A run that was killed between its two files leaves events that are in both. */
static void add_head(struct history *whole, const struct history *head)
{
	if (!whole->events)
		whole->events = must(json_array());
	if (head->state) {
		json_decref(whole->state);
		whole->state = json_incref(head->state);
	}
	for_each_element(event, head->events)
		if (!holds(whole->events, event))
			json_push(whole->events, json_incref(event));
	whole->dropped += head->dropped;
	trim(whole);
}

static void set_aside(const char *path, struct history *ret_fresh)
{
	AUTO_FREE char *aside = text_format("%s.damaged", path);

	rename(path, aside);
	ret_fresh->events = must(json_array());
	event_add(ret_fresh->events, "start", "The earlier record was damaged. It is kept as %s.",
		  aside);
}

struct delivery {
	const char *folder;
	const struct history *head;
};

static int add_to_disk(const struct errand *errand, struct error *err)
{
	const struct delivery *delivery = errand->context;
	AUTO_HISTORY struct history whole = { 0 };
	int r = read_file(errand->path, &whole, err);

	if (r == 0 && !json_array_size(delivery->head->events) &&
	    json_equal(whole.state, delivery->head->state))
		return 0;
	if (r == -ENOENT) {
		r = file_make_dirs(delivery->folder, err);
	} else if (is_damage(r)) {
		set_aside(errand->path, &whole);
		r = 0;
	}
	if (r < 0)
		return r;
	add_head(&whole, delivery->head);
	r = write_file(errand->path, &whole, FILE_DURABLE);
	return r < 0 ? error_errno(err, r, "cannot write %s", errand->path) : 0;
}

void history_load_head(const struct machine *machine, struct history *ret_history)
{
	AUTO_HISTORY struct history stored = { 0 };
	struct error ignored;
	int r;

	read_head(machine, ret_history);
	if (ret_history->state)
		return;
	r = read_disk(machine, &stored, &ignored);
	if (r < 0 && r != -ENOENT && !is_damage(r))
		return;
	ret_history->state = stored.state ? json_incref(stored.state) : must(json_object());
	/* So that the next run finds it in the run folder. */
	ret_history->is_unsaved = true;
}

/* One that is out of date would have its news told again. */
static void write_head(const struct machine *machine, const struct history *head)
{
	struct path path = path_in(machine->run_dir, HEAD_FILE);

	if (write_file(path.s, head, FILE_VOLATILE) < 0)
		unlink(path.s);
}

void history_save_head(const struct machine *machine, const struct history *head)
{
	struct path path = path_in(machine->durable_dir, HISTORY_FILE);
	struct history waiting = *head;
	struct delivery delivery = { .folder = machine->durable_dir, .head = &waiting };
	struct errand errand = {
		.verb = "write", .path = path.s, .run = add_to_disk, .context = &delivery
	};
	AUTO_JSON json_t *none = must(json_array());
	struct error ignored;

	waiting.is_unsaved = true;
	trim(&waiting);
	write_head(machine, &waiting);
	if (errand_run(machine, &errand, &ignored) == 0)
		write_head(machine, &(struct history){ .state = head->state, .events = none });
}

int history_load(const struct machine *machine, struct history *ret_history, struct error *err)
{
	AUTO_HISTORY struct history head = { 0 };
	int r;

	/* In this order, events that are being saved are seen in one file or in both. */
	read_head(machine, &head);
	*ret_history = (struct history){ 0 };
	r = read_disk(machine, ret_history, err);
	add_head(ret_history, &head);
	ret_history->is_unsaved = json_array_size(head.events) > 0;
	return r == -ENOENT ? 0 : r;
}
