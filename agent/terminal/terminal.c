// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/terminal/terminal.h"

#include "agent/cli/console.h"
#include "policy/findings/acceptance.h"
#include "policy/findings/check.h"
#include "probes/facts/link.h"

int terminal_print_verdict_title(enum verdict verdict, int least_width)
{
	static const char *const titles[] = { "READY", "DEGRADED", "REBOOT REQUIRED", "NOT READY" };
	static const enum colour colours[] = { COLOUR_GREEN, COLOUR_YELLOW, COLOUR_YELLOW,
					       COLOUR_RED };
	int width = MAX((int)strlen(titles[verdict]) + 2, least_width);

	console_print(colours[verdict], width, titles[verdict]);
	return width;
}

void terminal_print_verdict(enum verdict verdict, const char *text)
{
	int width = terminal_print_verdict_title(verdict, 0);

	console_wrap(width, width, "%s", text);
}

const char *terminal_status_label(enum status status)
{
	static const char *const labels[] = { "PASS", "NOT RUN", "WARN", "UNKNOWN", "FAIL" };

	return labels[status];
}

void terminal_print_status(enum status status, int width)
{
	static const enum colour colours[] = { COLOUR_GREEN, COLOUR_NONE, COLOUR_YELLOW, COLOUR_RED,
					       COLOUR_RED };

	console_print(colours[status], width, terminal_status_label(status));
}

struct str terminal_link_text(const struct function *function)
{
	if (function->width.value)
		return link_text(function->gen.value, function->width.value);
	if (known(function->bandwidth))
		return str_format("%d GB/s", (int)((function->bandwidth.value + 500) / 1000));
	return (struct str){ "" };
}

/* Checks that skipped a device for want of facts, unlike those that have nothing to judge here. */
static void print_not_checked(const struct run_result *result)
{
	char skipped[1024] = "";

	for (enum check_id id = 0; id < CHECK_COUNT; id++) {
		bool unjudged = false;

		for_each_finding(finding, result->findings)
			unjudged |= finding->check->id == id && finding->status == STATUS_SKIP &&
				    (finding->subject || finding->why == WHY_NOT_IN_SOURCE);
		if (unjudged)
			text_append(skipped, sizeof(skipped), "%s%s", *skipped ? ", " : "",
				    check_names[id]);
	}
	putchar('\n');
	if (*skipped)
		console_wrap(0, 2, "Could not be judged here (--json says why): %s.", skipped);
	console_wrap(0, 2, "Not covered: %s.",
		     text_alternatives(coverage_gaps(result->layout).items).s);
}

static struct str headline(const struct run_result *result)
{
	const struct layout *layout = result->layout;
	const struct host *host = &result->layout->node->host;
	struct str text = str_format("%s%s%s", host->name.value, known(host->name) ? ": " : "",
				     layout->platform->name);

	if (layout->platform->traits & PLATFORM_UNKNOWN)
		str_join(&text, " ", "platform (general rules)");
	if (layout->guest)
		str_join(&text, " ", "guest");
	str_join(&text, ", ", "%zu GPU%s, %zu rail%s", layout->gpu_count, plural(layout->gpu_count),
		 layout->rail_count, plural(layout->rail_count));
	if (result->layout->policy->profile)
		str_join(&text, ", ", "profile %d", result->layout->policy->profile);
	terminal_count_faults(result->findings, &text);
	if (result->run.rebooting)
		str_join(&text, "; ", "rebooting now");
	else if (result->findings->reboot == REBOOT_WARM)
		str_join(&text, "; ", "needs a reboot");
	else if (result->findings->reboot != REBOOT_NONE)
		str_join(&text, "; ", "needs a power cycle");
	return text;
}

void terminal_print_report(const struct run_result *result)
{
	terminal_print_verdict(result->findings->verdict, headline(result).s);
	terminal_print_rails(result);
	if (is_true(result->layout->node->host.acceptance))
		terminal_print_acceptance(result);
	if (result->changes->count)
		putchar('\n');
	terminal_print_changes(result);
	terminal_print_faults(result->layout, result->findings);
	print_not_checked(result);
	if (result->run.source == SOURCE_LIVE && is_false(result->layout->node->host.privileged))
		console_wrap(0, 2,
			     "Run as an ordinary user: ACS, VPD and the default ToS cannot be "
			     "read, and nothing is published.");
}
