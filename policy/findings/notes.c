// SPDX-License-Identifier: GPL-2.0-or-later
/* Writing findings. */
#include <stdarg.h>
#include <stdio.h>

#include "policy/findings/check.h"

struct finding *vnote(struct judge *judge, enum status status, const struct function *subject,
		      const char *format, va_list args)
{
	struct findings *findings = judge->findings;
	struct finding *finding;
	size_t used;

	findings->list = array_grow(findings->list, findings->count, sizeof(*findings->list));
	finding = &findings->list[findings->count++];
	*finding = (struct finding){
		.check = judge->check,
		.status = status,
		.subject = subject,
		.is_local = judge->check->is_local,
		.is_hardware = judge->check->is_hardware,
		.advice = must(strdup("")),
	};
	if (subject) {
		struct str name = device_name(judge->layout, subject);

		finding->name_length = strlen(name.s);
		text_append(finding->message, sizeof(finding->message), "%s%s", name.s,
			    *format == ':' ? "" : " ");
	}
	used = strlen(finding->message);
	vsnprintf(finding->message + used, sizeof(finding->message) - used, format, args);
	return finding;
}

struct finding *note(struct judge *judge, enum status status, const struct function *subject,
		     const char *format, ...)
{
	struct finding *finding;
	va_list args;

	va_start(args, format);
	finding = vnote(judge, status, subject, format, args);
	va_end(args);
	return finding;
}

void note_skip(struct judge *judge, enum why why, const struct function *subject,
	       const char *format, ...)
{
	struct finding *finding;
	va_list args;

	va_start(args, format);
	finding = vnote(judge, STATUS_SKIP, subject, format, args);
	va_end(args);
	finding->why = why;
}

bool note_if_told(struct judge *judge, enum check_id id, const struct function *subject,
		  enum status status)
{
	enum status own = status_weighed(status, policy_weight(judge->policy, judge->check->id));

	for_each_finding(finding, judge->findings) {
		if (finding->check->id != id || finding->subject != subject ||
		    finding->status == STATUS_UNKNOWN || finding->status < own ||
		    finding->may_be_normal)
			continue;
		note_skip(judge, WHY_TOLD_ELSEWHERE, subject, "is not judged until %s is fixed",
			  check_names[id]);
		return true;
	}
	return false;
}

void advise(struct finding *finding, const char *format, ...)
{
	AUTO_FREE char *earlier = finding->advice;
	AUTO_FREE char *more = NULL;
	va_list args;

	va_start(args, format);
	must(vasprintf(&more, format, args) < 0 ? NULL : more);
	va_end(args);
	finding->advice = text_format("%s%s%s", earlier, *earlier ? " " : "", more);
}

void contrast(struct finding *finding, struct str found, struct str wanted)
{
	finding->found = found;
	finding->wanted = wanted;
}
