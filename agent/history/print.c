// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/history/print.h"

#include "agent/cli/console.h"
#include "agent/history/event.h"
#include "agent/terminal/terminal.h"

#define TIME_WIDTH 18
#define KIND_WIDTH 11
#define MOST_REPEATS 10

static void print_event(const json_t *event)
{
	int verdict = text_index(verdict_names, json_get_text(event, "verdict"));
	int width = KIND_WIDTH;

	console_print(COLOUR_NONE, TIME_WIDTH, time_text_short(json_get_text(event, "time")).s);
	if (verdict >= 0) {
		width = terminal_print_verdict_title(verdict, KIND_WIDTH);
	} else {
		struct str kind = str_format("%.*s", KIND_WIDTH - 1, json_get_text(event, "kind"));

		text_clean(kind.s);
		console_print(COLOUR_NONE, KIND_WIDTH, kind.s);
	}
	console_wrap(TIME_WIDTH + width, TIME_WIDTH + KIND_WIDTH, "%s",
		     json_get_text(event, "text"));
}

static int times_of(const json_t *row)
{
	return (int)json_integer_value(json_object_get(row, "times"));
}

/* Each fault once, with "times" and with "since", when it first began. */
static json_t *tally_faults(const json_t *events)
{
	json_t *tally = must(json_array());

	for_each_element(event, events) {
		for_each_element(fault, json_object_get(event, "began")) {
			const char *check = json_get_text(fault, "check");
			const char *subject = json_get_text(fault, "subject");
			json_t *row = faults_find(tally, check, subject);

			if (!row) {
				row = json_pack("{ssssss}", "check", check, "subject", subject,
						"since", json_get_text(event, "time"));
				json_push(tally, row);
			}
			json_put(row, "name", json_text(json_get_text(fault, "name")));
			json_put(row, "times", json_integer(times_of(row) + 1));
		}
	}
	return tally;
}

static void print_repeats(const json_t *events)
{
	AUTO_JSON json_t *tally = tally_faults(events);

	for (int shown = 0; shown < MOST_REPEATS; shown++) {
		json_t *worst = NULL;

		for_each_element(row, tally)
			if (times_of(row) > times_of(worst))
				worst = row;
		if (times_of(worst) < 2)
			return;
		if (!shown)
			putchar('\n');
		console_wrap(0, 2, "%s on %s has been found %d times since %s.",
			     json_get_text(worst, "check"), json_get_text(worst, "name"),
			     times_of(worst), time_text_short(json_get_text(worst, "since")).s);
		json_object_del(worst, "times");
	}
}

void history_print(const struct history *history)
{
	if (!json_array_size(history->events)) {
		puts("Nothing has been recorded. `railhead check`, run as root, begins the "
		     "record.");
		return;
	}
	console_print(COLOUR_BOLD, TIME_WIDTH, "TIME (UTC)");
	console_print(COLOUR_BOLD, 0, "EVENT");
	putchar('\n');
	for (size_t i = json_array_size(history->events); i--;)
		print_event(json_array_get(history->events, i));
	if (history->dropped)
		printf("The history is full, so %d older event%s been dropped.\n",
		       (int)history->dropped, history->dropped == 1 ? " has" : "s have");
	print_repeats(history->events);
	if (history->is_unsaved)
		puts("\nThe latest events are not on disk yet, and a reboot would lose them. Is "
		     "the disk full?");
}
