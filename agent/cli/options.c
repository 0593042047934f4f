// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/cli/options.h"

#include "agent/cli/command.h"
#include "agent/cli/option_table.h"

#define USAGE_WIDTH 23

static bool takes(const struct command *command, enum option_id id)
{
	return id == OPTION_HELP || set_holds(command->options, id);
}

static void *place_of(const struct option_row *row, struct options *options)
{
	return (char *)options + row->place;
}

static int refuse_option(const struct command *command, enum option_id id, struct error *err)
{
	const char *why = "";

	if (command->changes_machine && set_holds(SOURCE_OPTIONS, id))
		why = ": it changes only the running machine; `railhead plan` takes it";
	return error_set(err, -EINVAL, "%s does not take %s%s", command->name,
			 option_table[id].name, why);
}

/* No abbreviations: a new option must not change what an old script means. */
static int find_option(const struct command *command, const char *word, struct error *err)
{
	struct str name = str_format("%.*s", (int)strcspn(word, "="), word);
	struct spelling spelling = { .typed = name.s };
	int refused = UNSET;
	struct str hint;

	if (text_equal(word, "-h"))
		return OPTION_HELP;
	for (int id = 0; id < OPTION_COUNT; id++) {
		bool is_named = text_equal(option_table[id].name, name.s);

		if (is_named && takes(command, id))
			return id;
		/* Two commands may each have a row of this name. */
		if (is_named)
			refused = id;
		if (takes(command, id))
			spelling_offer(&spelling, option_table[id].name);
	}
	if (refused != UNSET)
		return refuse_option(command, refused, err);
	hint = spelling_hint(&spelling);
	if (!hint.s[0])
		hint = str_format("; see `railhead %s --help`", command->name);
	return error_set(err, -EINVAL, "unknown option %s%s", name.s, hint.s);
}

/* `next` is the word that follows, or NULL. Returns 1 if that was the option's value. */
static int take_option(const char *word, const char *next, struct options *options,
		       struct error *err)
{
	const char *value = text_behind(word, "=");
	bool uses_next = !value && next && !text_after(next, "--");
	int id = find_option(options->command, word, err);
	const struct option_row *row;

	if (id < 0)
		return id;
	row = &option_table[id];
	options->given |= (word_set)1 << id;
	if (!row->argument && value)
		return error_set(err, -EINVAL, "%s takes no value", row->name);
	if (!row->argument)
		return 0;
	if (uses_next)
		value = next;
	if (!value || !*value)
		return error_set(err, -EINVAL, "%s needs a value: %s %s", row->name, row->name,
				 row->argument);
	if (row->parse(row->name, value, place_of(row, options), err) < 0)
		return -EINVAL;
	return uses_next;
}

static int take_operand(char *word, struct options *options, struct error *err)
{
	const struct command *command = options->command;

	if (!command->most_operands && command->options & OPTION(FROM))
		return error_set(
			err, -EINVAL,
			"unexpected argument \"%s\"; to read a file, use --from FILE, and for "
			"a folder, --root DIR",
			word);
	if (options->operand_count == command->most_operands)
		return error_set(err, -EINVAL,
				 "unexpected argument \"%s\"; see `railhead %s --help`", word,
				 command->name);
	options->operands[options->operand_count++] = word;
	options->operand = options->operands[0];
	return 0;
}

static void fill_defaults(struct options *options)
{
	for (int id = 0; id < OPTION_COUNT; id++) {
		const struct option_row *row = &option_table[id];
		int64_t value = row->fallback;

		if (row->follows_timeout && options->timeout_ms)
			value = options->timeout_ms;
		if (value && !set_holds(options->given, id))
			*(int64_t *)place_of(row, options) = value;
	}
}

static int check_combination(const struct options *options, struct error *err)
{
	if (options->root && options->from)
		return error_set(err, -EINVAL, "give either --root or --from, not both");
	if (options->peer && has_option(options, LISTEN))
		return error_set(err, -EINVAL, "give --listen on one node and --peer on the other");
	if (options->from && options->policy && text_equal(options->from, "-") &&
	    text_equal(options->policy, "-"))
		return error_set(err, -EINVAL, "--from and --policy cannot both be standard input");
	return 0;
}

int options_parse(const struct command *command, int argc, char **argv, struct options *ret_options,
		  struct error *err)
{
	*ret_options = (struct options){
		.command = command,
		.given = command->implied_options,
		.operands = argv + 1,
		.timeout_ms = command->timeout_ms,
	};
	for (int i = 1; i < argc; i++) {
		int r;

		if (argv[i][0] == '-')
			r = take_option(argv[i], argv[i + 1], ret_options, err);
		else
			r = take_operand(argv[i], ret_options, err);
		if (r < 0)
			return r;
		i += r;
	}
	fill_defaults(ret_options);
	return check_combination(ret_options, err);
}

void options_print_help(const struct command *command)
{
	printf("Usage: railhead %s [OPTION]... %s\n%s\n\n", command->name,
	       command->operand ? command->operand : "", command->summary);
	for (int id = 0; id < OPTION_COUNT; id++) {
		const struct option_row *row = &option_table[id];
		struct str usage =
			str_format("%s %s", row->name, row->argument ? row->argument : "");

		if (takes(command, id))
			printf("  %-*s %s\n", USAGE_WIDTH, usage.s, row->help);
	}
}
