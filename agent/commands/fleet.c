// SPDX-License-Identifier: GPL-2.0-or-later
/* The reports of many nodes, compared. */
#include <fnmatch.h>
#include <sys/stat.h>

#include "agent/cli/console.h"
#include "agent/commands/commands.h"
#include "agent/fleet/print/render.h"
#include "probes/base/clock.h"
#include "probes/base/file.h"

static int refuse_empty(struct fleet *fleet, struct error *err)
{
	for_each_entry(unread, fleet->unread, fleet->unread_count)
		console_complain("%s", fleet_keep(fleet, "%s: %s", unread->path, unread->reason));
	return error_set(err, -ENOENT,
			 "no report could be read; name files that `railhead check --json` or "
			 "`railhead accept --json` wrote, or folders of them");
}

/* What the fleet's terms borrow. */
struct inputs {
	struct hosts expected;
	struct plan plan;
	char *policy_text;
};

static void inputs_free(struct inputs *inputs)
{
	hosts_free_parsed(&inputs->expected);
	plan_free(&inputs->plan);
	free(inputs->policy_text);
}

static int read_expected(const struct options *options, struct inputs *inputs, struct terms *terms,
			 struct error *err)
{
	const char *list = options->hosts ? options->hosts : options->expect;

	if (options->hosts && options->expect)
		return error_set(err, -EINVAL, "give either --hosts or --expect, not both");
	if (!list)
		return 0;
	if (hosts_parse(list, &inputs->expected, err) < 0)
		return error_wrap(err, -EINVAL, "%s", options->hosts ? "--hosts" : "--expect");
	terms->expected = &inputs->expected;
	terms->only_expected = options->hosts != NULL;
	return 0;
}

static int read_policy(const char *path, struct inputs *inputs, struct terms *terms,
		       struct error *err)
{
	AUTO_FREE struct policy *policy = alloc_zeroed(sizeof(*policy));
	int r = file_read_text(path, POLICY_LIMIT, &inputs->policy_text, err);

	terms->policy_text = inputs->policy_text;
	terms->policy_name = path;
	return r < 0 ? r : policy_parse(inputs->policy_text, path, NULL, policy, err);
}

static int read_plan(const char *path, struct inputs *inputs, struct fleet *fleet,
		     struct error *err)
{
	AUTO_FREE char *text = NULL;
	int r = file_read_text(path, PLAN_LIMIT, &text, err);

	if (r == -EILSEQ)
		return error_set(err, r, "%s is not text; save the sheet as CSV", path);
	fleet->terms.plan = &inputs->plan;
	return r < 0 ? r : plan_parse(fleet, text, path, &inputs->plan, err);
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat left, right;

	return b && stat(a, &left) == 0 && stat(b, &right) == 0 && left.st_dev == right.st_dev &&
	       left.st_ino == right.st_ino;
}

static int check_output(const struct options *options, const char *option, const char *path,
			struct error *err)
{
	if (!path)
		return 0;
	/* As in `fleet --html *.json`, where the shell makes a report the page's name. */
	if (fnmatch("*.json", path, FNM_CASEFOLD) == 0 ||
	    fnmatch("*.json.gz", path, FNM_CASEFOLD) == 0)
		return error_set(err, -EINVAL,
				 "%s %s would replace what may be a report; name another file",
				 option, path);
	if (is_same_file(path, options->plan))
		return error_set(err, -EINVAL, "%s %s would replace the plan; name another file",
				 option, path);
	if (is_same_file(path, options->policy))
		return error_set(err, -EINVAL, "%s %s would replace the policy; name another file",
				 option, path);
	return 0;
}

/* Before the reports, which take far longer. */
static int read_terms(const struct options *options, struct inputs *inputs, struct fleet *fleet,
		      struct error *err)
{
	int r = check_output(options, "--html", options->html, err);

	fleet->terms.now = time(NULL);
	fleet->terms.max_age = howmany(options->report_age_ms, MS_PER_SECOND);
	fleet->terms.needs_peer = has_option(options, REQUIRE_PEER);
	if (r == 0)
		r = check_output(options, "--as-built", options->as_built, err);
	if (r == 0 && options->html && options->as_built &&
	    text_equal(options->html, options->as_built))
		r = error_set(err, -EINVAL, "--html and --as-built each need a file of their own");
	if (r == 0)
		r = read_expected(options, inputs, &fleet->terms, err);
	if (r == 0 && options->policy)
		r = read_policy(options->policy, inputs, &fleet->terms, err);
	if (r == 0 && options->plan)
		r = read_plan(options->plan, inputs, fleet, err);
	return r;
}

static int write_page(const struct fleet *fleet, const char *path, struct error *err)
{
	AUTO_FREE char *page = fleet_html(fleet);

	return file_replace(path, page, FILE_VOLATILE, err);
}

static int write_as_built(const struct fleet *fleet, const char *path, struct error *err)
{
	AUTO_FREE char *sheet = plan_as_built(fleet);

	if (!sheet)
		return error_set(err, -ENODATA,
				 "--as-built has nothing to write, as no report names a switch");
	return file_replace(path, sheet, FILE_VOLATILE, err);
}

static int run_fleet(const struct options *options, struct error *err)
{
	AUTO(inputs_free) struct inputs inputs = { 0 };
	AUTO(fleet_free) struct fleet fleet = { 0 };
	int r = read_terms(options, &inputs, &fleet, err);

	if (r < 0)
		return r;
	fleet_read(&fleet, options->operands, options->operand_count);
	if (!fleet.member_count && !(fleet.terms.expected && options->operand_count))
		return refuse_empty(&fleet, err);
	r = fleet_compare(&fleet, err);
	if (r == 0 && options->html)
		r = write_page(&fleet, options->html, err);
	if (r == 0 && options->as_built)
		r = write_as_built(&fleet, options->as_built, err);
	if (r < 0)
		return r;
	if (has_option(options, JSON))
		fleet_print_json(&fleet);
	else
		fleet_print_text(&fleet);
	return exit_status_of(fleet_verdict(&fleet), has_option(options, STRICT));
}

const struct command fleet_command = {
	.name = "fleet",
	.summary = "Compare the reports of many nodes: verdicts, outliers and cabling.",
	.about = "Compares the reports in these files and folders. It groups the verdicts by "
		 "cause, and finds nodes that differ from others of their platform and rails that "
		 "are cabled to the wrong switch. With `--policy`, it judges every report again "
		 "under that policy, and says how many nodes the policy would drain.",
	.run = run_fleet,
	.operand = "PATH...",
	.most_operands = SIZE_MAX,
	.options = OPTION(JSON) | OPTION(STRICT) | OPTION(HTML) | OPTION(PLAN) | OPTION(AS_BUILT) |
		   OPTION(EXPECT) | OPTION(HOSTS) | OPTION(REPORT_AGE) | OPTION(REQUIRE_PEER) |
		   OPTION(PREVIEW),
};
