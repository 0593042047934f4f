// SPDX-License-Identifier: GPL-2.0-or-later
/* A feature file, from which node-feature-discovery makes labels for the node. */
#include "agent/export/export.h"
#include "policy/findings/check.h"
#include "probes/base/timestamp.h"

#define LABEL(name) "feature.node.kubernetes.io/railhead." name

static struct str expiry_of(const struct run_result *result)
{
	return timestamp_text(result->run.checked_at + result->layout->policy->feature_lifetime);
}

/* The values are railhead's own words, as a label cannot even hold a PCI address. */
static json_t *labels_of(const struct run_result *result)
{
	const struct findings *findings = result->findings;
	json_t *labels = must(json_object());

	/* Never "false": a rule that looks for its absence also catches a file that has expired. */
	if (findings->verdict < VERDICT_REBOOT_REQUIRED || result->run.excuse)
		json_put(labels, LABEL("ready"), json_text("true"));
	json_put(labels, LABEL("verdict"), json_text(verdict_names[findings->verdict]));
	if (findings->cause)
		json_put(labels, LABEL("check"), json_text(check_name(findings->cause->check)));
	if (result->run.excuse)
		json_put(labels, LABEL("excuse"), json_text(result->run.excuse));
	return labels;
}

int nfd_build(const struct run_result *result, json_t *document, struct error *err)
{
	json_put(document, "expiry_time", json_text(expiry_of(result).s));
	json_put(document, "labels", labels_of(result));
	return 0;
}

void nfd_write(const json_t *document, FILE *out)
{
	json_t *labels = json_object_get(document, "labels"), *value;
	const char *name;

	/* It covers only the lines after it. */
	fprintf(out, "# +expiry-time=%s\n", json_get_text(document, "expiry_time"));
	json_object_foreach(labels, name, value)
		fprintf(out, "%s=%s\n", name, json_string_value(value));
}

char *nfd_text(const struct run_result *result)
{
	AUTO_JSON json_t *document = must(json_object());
	struct error ignored;

	nfd_build(result, document, &ignored);
	return export_text(nfd_write, document);
}
