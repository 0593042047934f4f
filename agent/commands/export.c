// SPDX-License-Identifier: GPL-2.0-or-later
/* Settings and lists for other programs, made from what was read of the node. */
#include "agent/export/export.h"

#include <time.h>

#include "agent/commands/commands.h"
#include "agent/publish/admission.h"
#include "agent/publish/outcome.h"

static const struct export_kind {
	const char *name;
	unsigned int wants; /* besides the command's */
	bool admits_pods;
	export_builder *build;
	export_writer *write;
} kinds[] = {
	{
		.name = "inventory",
		.wants = WANT_PARTS | WANT_CABLES | WANT_EVERY_PORT | WANT_GPUS_AWAKE,
		.build = inventory_build,
		.write = inventory_write,
	},
	{
		.name = "nccl-env",
		.build = nccl_env_build,
		.write = nccl_env_write,
	},
	{
		.name = "gres",
		.wants = WANT_LOCALITY | WANT_DEVICE_FILES,
		.build = gres_build,
		.write = gres_write,
	},
	{
		.name = "nfd",
		.wants = WANT_SLOW,
		.admits_pods = true,
		.build = nfd_build,
		.write = nfd_write,
	},
	{
		.name = "prometheus",
		.wants = WANT_SLOW,
		.build = prometheus_build,
		.write = prometheus_write,
	},
};

static const struct export_kind *find_kind(const char *name, struct error *err)
{
	const char *names[ARRAY_SIZE(kinds) + 1] = { NULL };
	struct spelling spelling = { .typed = name ? name : "" };

	for_each_row(kind, kinds) {
		if (text_equal(kind->name, spelling.typed))
			return kind;
		names[kind - kinds] = kind->name;
		spelling_offer(&spelling, kind->name);
	}
	if (name)
		error_format(err, "export knows %s, and not \"%.64s\"%s",
			     text_alternatives(names).s, name, spelling_hint(&spelling).s);
	else
		error_format(err, "export needs a KIND: %s", text_alternatives(names).s);
	return NULL;
}

static int observe(struct session *session, const struct export_kind *kind, struct error *err)
{
	int r;

	session->wants |= kind->wants;
	r = session_observe(session, err);
	if (r == 0 && session->wants & WANT_SLOW)
		session_read_slow_facts(session);
	return r;
}

/* A saved report's labels are as old as it is. */
static time_t time_of_source(const struct session *session, json_t *document)
{
	if (!session->options->from)
		return time(NULL);
	if (session->node->reported_at)
		return MIN(session->node->reported_at, time(NULL));
	export_note(document, "The age of this source is not known, so the labels count from now.");
	return time(NULL);
}

static int run_export(const struct options *options, struct error *err)
{
	const struct export_kind *kind = find_kind(options->operand, err);
	AUTO(session_close) struct session session = { 0 };
	AUTO_JSON json_t *document = NULL;
	struct run_result result;
	int r;

	if (!kind)
		return -EINVAL;
	r = session_open(&session, options, err);
	if (r == 0)
		r = observe(&session, kind, err);
	if (r < 0)
		return r;
	result = session_result(&session);
	document = must(json_pack("{sss[]}", "host", session.node->host.name.value, "notes"));
	if (kind->admits_pods) {
		result.run.checked_at = time_of_source(&session, document);
		result.run.excuse = admission_decide(&session).excuse;
	}
	r = kind->build(&result, document, err);
	if (r == 0)
		r = outcome_store(&session, err);
	if (r < 0)
		return r;
	if (has_option(options, JSON))
		json_print(document);
	else
		kind->write(document, stdout);
	return EXIT_READY;
}

const struct command export_command = {
	.name = "export",
	.summary = "Print for other programs: inventory, nccl-env, gres, nfd or prometheus.",
	.about = "Prints what railhead found in a form that another program reads. `KIND` is "
		 "`inventory` for the parts as CSV, `nccl-env` for the variables of a job's "
		 "shell, `gres` for Slurm's `gres.conf`, `nfd` for a feature file of "
		 "node-feature-discovery, or `prometheus` for node_exporter's textfile collector.",
	.run = run_export,
	.operand = "KIND",
	.most_operands = 1,
	.options = SURVEY_OPTIONS | SOURCE_OPTIONS | REPORT_OPTIONS,
	.wants = WANT_VERDICT,
};
