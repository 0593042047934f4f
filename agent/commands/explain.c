// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables in words: one check or key, the list of checks, or their reference page. */
#include "agent/cli/console.h"
#include "agent/commands/commands.h"
#include "policy/file/key_manual.h"
#include "policy/findings/check.h"
#include "policy/judge/judge.h"
#include "probes/base/json.h"

#define ID_WIDTH 21
#define HEADING_WIDTH 9

static void print_part(const char *heading, int width, const char *text)
{
	console_print(COLOUR_BOLD, width, heading);
	console_wrap(width, width, "%s", text);
}

static void print_check(const struct check *check)
{
	console_print(COLOUR_BOLD, 0, check_name(check));
	putchar('\n');
	console_wrap(0, 0, "%s", check->finds);
	putchar('\n');
	print_part("Reads", HEADING_WIDTH, check->reads);
	print_part("Why", HEADING_WIDTH, check->matters);
	print_part("To fix", HEADING_WIDTH, check->mend);
}

static void print_reference(void)
{
	puts("# Checks\n\n<!-- Made by `make docs` from the rows in policy/checks/. Do not edit. "
	     "-->\n");
	console_wrap(
		0, 0,
		"`railhead explain ID` prints the same text. A check that cannot read what it "
		"needs gives `unknown`. That makes the node not ready, unless the check can only "
		"warn. A check gives `skip` if it does not apply, or if a capture does not hold "
		"what it needs. Names such as `rails.count` are [keys of the policy](policy.md).");
	for (size_t i = 0; i < CHECK_COUNT; i++) {
		const struct check *check = checks[i];

		printf("\n## %s\n\n", check_name(check));
		console_wrap(0, 0, "%s", check->finds);
		putchar('\n');
		console_wrap(0, 2, "- Reads: %s", check->reads);
		console_wrap(0, 2, "- Why: %s", check->matters);
		console_wrap(0, 2, "- To fix: %s", check->mend);
	}
}

static json_t *check_to_json(const struct check *check)
{
	return json_pack("{sssbssssssss}", "id", check_name(check), "can_fail", check->can_fail,
			 "finds", check->finds, "reads", check->reads, "why", check->matters,
			 "mend", check->mend);
}

static json_t *checks_to_json(void)
{
	json_t *list = json_array();

	for (size_t i = 0; i < CHECK_COUNT; i++)
		json_push(list, check_to_json(checks[i]));
	return list;
}

/* A value is shown as it is typed. */
static struct str without_backticks(struct str text)
{
	for (char *tick; (tick = strchr(text.s, '`'));)
		memmove(tick, tick + 1, strlen(tick));
	return text;
}

static void print_key(const struct key *key, const char *name, void *asked_for)
{
	AUTO_FREE char *about = must(strdup(key->about));
	struct str preset = without_backticks(key_default(key));

	if (key != asked_for)
		putchar('\n');
	console_print(COLOUR_BOLD, 0, name);
	putchar('\n');
	for_each_line(paragraph, about)
		console_wrap(0, 0, "%s", paragraph);
	if (key->type != KEY_GROUP)
		print_part("Values", HEADING_WIDTH, without_backticks(key_values(key)).s);
	if (preset.s[0])
		print_part("Default", HEADING_WIDTH, preset.s);
}

static void push_key(const struct key *key, const char *name, void *list)
{
	struct str preset = without_backticks(key_default(key));

	json_push(list, json_pack("{ssssssss?}", "key", name, "about", key->about, "values",
				  without_backticks(key_values(key)).s, "default",
				  preset.s[0] ? preset.s : NULL));
}

/* For an operand that is no check. A group comes with all its keys. */
static int explain_key(const struct options *options, struct error *err)
{
	struct spelling spelling = { .typed = options->operand };
	struct str name, hint;
	const struct key *key;

	for (size_t i = 0; i < CHECK_COUNT; i++)
		spelling_offer(&spelling, check_names[i]);
	key = key_find(&spelling, &name);
	if (!key) {
		hint = spelling_hint(&spelling);
		return error_set(err, -ENOENT, "there is no check or policy key \"%.64s\"%s",
				 options->operand,
				 hint.s[0] ? hint.s : "; `railhead explain` lists the checks");
	}
	if (has_option(options, MARKDOWN))
		return error_set(err, -EINVAL, "--markdown prints the checks, and takes no key");
	if (has_option(options, JSON)) {
		AUTO_JSON json_t *list = json_array();

		key_walk(key, name.s, push_key, list);
		json_print(list);
	} else {
		key_walk(key, name.s, print_key, (void *)key);
	}
	return EXIT_READY;
}

static int run_explain(const struct options *options, struct error *err)
{
	int index = 0;

	if (options->operand)
		index = check_find(options->operand, err);
	if (index < 0)
		return explain_key(options, err);
	if (has_option(options, MARKDOWN)) {
		print_reference();
	} else if (has_option(options, JSON)) {
		AUTO_JSON json_t *answer =
			options->operand ? check_to_json(checks[index]) : checks_to_json();

		json_print(answer);
	} else if (options->operand) {
		print_check(checks[index]);
	} else {
		for (size_t i = 0; i < CHECK_COUNT; i++)
			print_part(check_names[i], ID_WIDTH, checks[i]->finds);
	}
	return EXIT_READY;
}

const struct command explain_command = {
	.name = "explain",
	.summary = "Explain a check or a key of the policy, or list the checks.",
	.about = "With the id of a check, says what it looks for, what it reads, why that matters "
		 "and how to fix it. With a key of the policy, such as `rails.mtu`, says what the "
		 "key means and which values it takes. With neither, it lists the checks.",
	.run = run_explain,
	.operand = "[ID|KEY]",
	.most_operands = 1,
	.options = OPTION(JSON) | OPTION(MARKDOWN),
};
