// SPDX-License-Identifier: GPL-2.0-or-later
/* The differences for a person, in four columns. No value is cut. */
#include "agent/cli/console.h"
#include "agent/diff/diff.h"

#define GAP 2
#define WIDEST_COLUMN 28

enum column {
	SUBJECT,
	FACT,
	FROM,
	TO,
	COLUMNS
};

struct row {
	char *cells[COLUMNS];
};

static const char *state_word(const char *fact, json_int_t number)
{
	static const char *const states[] = { "down", "init", "armed", "active" };
	static const char *const physical_states[] = { "sleep",	   "polling", "disabled",
						       "training", "link up", "recovering" };
	const char *name = strrchr(fact, ' ') ? strrchr(fact, ' ') + 1 : fact;
	size_t place = (size_t)number - 1;

	if (text_equal(name, "state") && place < ARRAY_SIZE(states))
		return states[place];
	if (text_equal(name, "physical_state") && place < ARRAY_SIZE(physical_states))
		return physical_states[place];
	return NULL;
}

static char *value_text(const json_t *change, const char *side)
{
	const json_t *value = json_object_get(change, side);
	const char *fact = json_get_text(change, "fact"), *unit = json_get_text(change, "unit");
	const char *word = state_word(fact, json_integer_value(value));

	if (json_is_null(value))
		return text_format("none");
	if (json_is_boolean(value))
		return text_format("%s", json_is_true(value) ? "yes" : "no");
	if (json_object_get(value, "unreadable"))
		return text_format("unreadable");
	if (text_equal(fact, "policy"))
		return text_format("%s", text_equal(side, "to") ? "another (see --json)" : "one");
	if (json_is_string(value))
		return text_format("%s", json_string_value(value));
	if (word)
		return text_format("%s", word);
	if (*unit)
		return text_format("%lld %s", (long long)json_integer_value(value), unit);
	return must(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT));
}

static struct row row_of(const json_t *change)
{
	const char *name = json_get_text(change, "name");
	const char *subject = json_get_text(change, "subject");
	bool has_room = strlen(subject) + strlen(name) < WIDEST_COLUMN && !strstr(name, subject);

	return (struct row){ {
		[SUBJECT] =
			has_room ? text_format("%s %s", subject, name) : text_format("%s", name),
		[FACT] = text_format("%s", json_get_text(change, "fact")),
		[FROM] = value_text(change, "from"),
		[TO] = value_text(change, "to"),
	} };
}

/* After a cell that is too wide, the row goes on in the next line. */
static void print_row(const struct row *row, const int *widths, enum colour colour)
{
	int place = 0;

	for (enum column column = 0; column < TO; column++) {
		place += widths[column] + GAP;
		if ((int)strlen(row->cells[column]) > widths[column]) {
			console_print(colour, 0, row->cells[column]);
			printf("\n%*s", place, "");
		} else {
			console_print(colour, widths[column] + GAP, row->cells[column]);
		}
	}
	console_print(colour, 0, row->cells[TO]);
	putchar('\n');
}

static void print_changes(const json_t *changes, const char *old_title, const char *new_title)
{
	size_t count = json_array_size(changes) + 1;
	AUTO_FREE struct row *rows = alloc_zeroed(count * sizeof(*rows));
	int widths[COLUMNS] = { 0 };

	rows[0] = (struct row){ { text_format("SUBJECT"), text_format("FACT"),
				  text_format("%s", old_title), text_format("%s", new_title) } };
	for (size_t i = 1; i < count; i++)
		rows[i] = row_of(json_array_get(changes, i - 1));
	for_each_entry(row, rows, count) {
		for (enum column column = 0; column < COLUMNS; column++) {
			int width = (int)strlen(row->cells[column]);

			text_clean(row->cells[column]);
			if (width <= WIDEST_COLUMN)
				widths[column] = MAX(widths[column], width);
		}
	}
	for_each_entry(row, rows, count) {
		print_row(row, widths, row == rows ? COLOUR_BOLD : COLOUR_NONE);
		for_each_row(cell, row->cells)
			free(*cell);
	}
	putchar('\n');
}

static int not_shown(const json_t *diff, const char *key)
{
	return (int)json_integer_value(json_object_get(json_object_get(diff, "not_shown"), key));
}

void diff_print(const json_t *diff, const char *old_title, const char *new_title)
{
	const json_t *changes = json_object_get(diff, "changes");
	struct str rest = str_format("%d equal facts", not_shown(diff, "equal"));

	if (json_array_size(changes))
		print_changes(changes, old_title, new_title);
	else
		puts("Nothing that matters differs.");
	if (not_shown(diff, "labels"))
		str_join(&rest, ", ", "%d names and serial numbers (--all shows them)",
			 not_shown(diff, "labels"));
	if (not_shown(diff, "one_sided"))
		str_join(&rest, ", ", "%d facts that only one side has read",
			 not_shown(diff, "one_sided"));
	console_wrap(0, 2, "Not shown: %s, and clocks and counters that merely ran on.", rest.s);
}
