// SPDX-License-Identifier: GPL-2.0-or-later
/* Opening a session checks the policy, and reads nothing of the machine. */
#include "agent/cli/console.h"
#include "agent/commands/commands.h"
#include "agent/session/policy_file.h"
#include "probes/base/json.h"

static int validate(const struct options *options, struct error *err)
{
	AUTO(session_close) struct session session = { 0 };
	AUTO_JSON json_t *answer = NULL;
	int r = session_open(&session, options, err);
	const char *path;

	if (r < 0)
		return r;
	path = policy_file_path(&session);
	answer = must(json_pack("{sbso}", "valid", true, "file", json_text(path)));
	if (has_option(options, JSON))
		json_print(answer);
	else if (path)
		puts("The policy is valid.");
	else
		puts("There is no " POLICY_DEFAULT_PATH ", so the defaults hold.");
	if (!path)
		console_complain(
			"nothing was checked; to check a file, run `railhead validate FILE`");
	return EXIT_READY;
}

static int run_validate(const struct options *given, struct error *err)
{
	struct options options = *given;

	if (given->operand && given->policy)
		return error_set(err, -EINVAL, "give either FILE or --policy, not both");
	if (given->operand)
		options.policy = given->operand;
	return validate(&options, err);
}

const struct command validate_command = {
	.name = "validate",
	.summary = "Look for mistakes in a policy, without reading any machine.",
	.about = "Looks for mistakes in a policy and in all its profiles, without reading any "
		 "machine. Without `FILE`, it reads the installed policy. If there is none, it "
		 "says that it checked nothing, and exits with 0.",
	.run = run_validate,
	.operand = "[FILE]",
	.most_operands = 1,
	.options = OPTION(POLICY) | OPTION(JSON),
};
