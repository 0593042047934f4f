// SPDX-License-Identifier: GPL-2.0-or-later
/* `railhead image`: judges a root that has not booted, and renders the result. */
#include "agent/cli/console.h"
#include "agent/commands/commands.h"
#include "agent/publish/outcome.h"
#include "agent/report/junit.h"
#include "agent/report/report.h"
#include "agent/terminal/terminal.h"
#include "policy/checks/image/checks.h"
#include "policy/judge/judge.h"
#include "probes/base/file.h"

static const char *const not_covered[] = { "the hardware", "the BIOS", "the initramfs",
					   "module signatures", NULL };

struct run {
	const struct options *options;
	struct image_source source;
	struct image *image;
	struct policy *policy;
	char *policy_text;
	struct findings findings;
};

static void run_close(struct run *run)
{
	image_close(&run->source);
	free_shared(run->image, sizeof(*run->image));
	free(run->policy);
	free(run->policy_text);
	findings_free(&run->findings);
}

static int parse_policy(struct run *run, const char *name, struct error *err)
{
	return policy_parse(run->policy_text ? run->policy_text : "", name, NULL, run->policy, err);
}

/* The image's broken policy is a finding, and the defaults stand in; the caller's is an error. */
static int load_policy(struct run *run, struct error *err)
{
	const char *given = run->options->policy;
	int r = image_read_text(&run->source, POLICY_DEFAULT_PATH, POLICY_LIMIT, &run->policy_text,
				err);

	if (r == 0)
		r = parse_policy(run, POLICY_DEFAULT_PATH, err);
	if (r == -EACCES)
		set_text(run->image->agent_unread,
			 str_format("%s: %s", POLICY_DEFAULT_PATH, strerror(-r)).s);
	else if (r < 0 && r != -ENOENT)
		set_text(run->image->policy_fault, err->message);
	if (r == 0 && !given)
		return 0;
	free(run->policy_text);
	run->policy_text = NULL;
	if (given && file_read_text(given, POLICY_LIMIT, &run->policy_text, err) < 0)
		return error_wrap(err, -EINVAL, "cannot read the policy");
	return parse_policy(run, given ? given : POLICY_DEFAULT_PATH, err);
}

static json_t *kernel_to_json(const struct image_kernel *kernel)
{
	json_t *modules = json_object();

	for (enum module_id id = 0; id < NAMED_MODULES; id++)
		if (known(kernel->modules[id].path))
			json_put(modules, module_names[id],
				 json_pack("{ssss}", "path", kernel->modules[id].path.value,
					   "version", kernel->modules[id].version.value));
	return json_pack("{sssoso}", "release", kernel->release.value, "arguments",
			 json_text(known(kernel->arguments_from) ? kernel->arguments : NULL),
			 "modules", modules);
}

static json_t *run_to_json(const struct run *run)
{
	const struct image *image = run->image;
	json_t *report = report_stub(&(struct host){ 0 }, "image", run->findings.verdict,
				     run->findings.reason);
	json_t *kernels = json_array(), *unseen = json_array();

	for_each_entry(kernel, image->kernels, image->kernel_count)
		json_push(kernels, kernel_to_json(kernel));
	for (const char *const *item = not_covered; *item; item++)
		json_push(unseen, json_text(*item));
	json_put(report, "findings", findings_to_json(&run->findings));
	json_put(report, "not_covered", unseen);
	json_put(report, "policy", json_text(run->policy_text ? run->policy_text : ""));
	json_put(report, "image",
		 json_pack("{sosssoso}", "root", json_text(run->source.path), "system",
			   image->system.value, "default_kernel",
			   json_text(known(image->default_release) ? image->default_release.value
								   : NULL),
			   "kernels", kernels));
	return report;
}

static const char *default_mark(const struct image *image, const struct image_kernel *kernel)
{
	if (!text_equal(kernel->release.value, image->default_release.value))
		return "";
	return image->default_is_configured ? " (the default)"
					    : " (the newest, taken as the default)";
}

static void print_text(const struct run *run)
{
	const struct image *image = run->image;
	struct str headline = str_format("%s: %s", run->source.path, image->system.value);

	terminal_count_faults(&run->findings, &headline);
	terminal_print_verdict(run->findings.verdict, headline.s);
	if (image->kernel_count)
		putchar('\n');
	for_each_entry(kernel, image->kernels, image->kernel_count) {
		const struct text *driver = &kernel->modules[MODULE_NVIDIA].version;

		console_wrap(0, 2, "Kernel %s%s, NVIDIA driver %s", kernel->release.value,
			     default_mark(image, kernel),
			     known(*driver) ? driver->value : "not found");
	}
	terminal_print_faults(NULL, &run->findings);
	putchar('\n');
	for_each_finding(finding, &run->findings)
		if (finding->status == STATUS_SKIP && finding->why != WHY_TOLD_ELSEWHERE)
			console_wrap(0, 2, "Skipped %s: %s.", check_name(finding->check),
				     finding->message);
	console_wrap(0, 2, "Never covered: %s. Run `railhead check --strict` on one booted node.",
		     text_alternatives(not_covered).s);
}

static int render(const struct run *run, struct error *err)
{
	const struct options *options = run->options;
	AUTO_JSON json_t *report = run_to_json(run);
	AUTO_FREE char *json = json_format(report);
	AUTO_FREE char *xml =
		junit_format("railhead image", &run->findings, has_option(options, STRICT));
	int r = 0;

	if (options->junit)
		r = outcome_write(options->junit, xml, err);
	if (options->report)
		r = MIN(r, outcome_write(options->report, json, err));
	if (r == 0 && has_option(options, JSON))
		fputs(json, stdout);
	else if (r == 0)
		print_text(run);
	return r;
}

static int run_image(const struct options *options, struct error *err)
{
	AUTO(run_close) struct run run = {
		.options = options,
		.source = {
			.path = options->operand,
			.root.root_fd = -1,
			.release = options->kernel,
			.timeout_ms = options->limits.image_ms,
			.verbose = has_option(options, VERBOSE),
		},
		.image = alloc_shared(sizeof(struct image)),
		.policy = alloc_zeroed(sizeof(struct policy)),
	};
	int r;

	if (!options->operand)
		return error_set(err, -EINVAL, "image needs the image's root: railhead image ROOT");
	r = image_open(&run.source, err);
	if (r == 0)
		r = load_policy(&run, err);
	if (r == 0)
		r = image_probe(&run.source, run.image, err);
	if (r < 0)
		return r;
	image_judge(run.image, run.policy, options->kernel, &run.findings);
	r = render(&run, err);
	if (r < 0)
		return r;
	return exit_status_of(run.findings.verdict, has_option(options, STRICT));
}

const struct command image_command = {
	.name = "image",
	.summary = "Check an OS image before it boots, against the policy inside it.",
	.about = "Says whether a GPU node that boots the OS image under `ROOT` can become ready, "
		 "by the policy inside that image. It runs nothing from the image and needs no "
		 "privilege.",
	.run = run_image,
	.operand = "ROOT",
	.most_operands = 1,
	.options = REPORT_OPTIONS | OPTION(POLICY) | OPTION(TIMEOUT) | OPTION(IMAGE_TIMEOUT) |
		   OPTION(VERBOSE) | OPTION(STRICT) | OPTION(KERNEL) | OPTION(JUNIT),
};
