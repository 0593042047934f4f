// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/export/export.h"

#include <stdarg.h>

#include "agent/cli/console.h"
#include "policy/findings/check.h"

char *export_text(export_writer *write, const json_t *document)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	write(document, out);
	return must(fclose(out) == 0 ? text : NULL);
}

void export_note(json_t *document, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	console_complain("%s", text);
	json_push(json_object_get(document, "notes"), json_text(text));
}

void export_note_unfit(const struct run_result *result, json_t *document)
{
	for_each_finding(finding, result->findings)
		if (finding->blocks && result_is_fault(result, finding)) {
			export_note(document, "this node is not ready: %s: %s",
				    check_name(finding->check), finding->message);
			return;
		}
}
