// SPDX-License-Identifier: GPL-2.0-or-later
/* Findings that several checks of an image give. */
#include "policy/checks/image/checks.h"

struct finding *note_fault(struct judge *judge, enum status status, const char *found,
			   const char *wanted, const char *format, ...)
{
	struct finding *finding;
	va_list args;

	va_start(args, format);
	finding = vnote(judge, status, NULL, format, args);
	va_end(args);
	contrast(finding, str_format("%s", found), str_format("%s", wanted));
	return finding;
}

bool note_unread_file(struct judge *judge, const struct sentence *unread)
{
	if (known(*unread))
		advise(note(judge, STATUS_UNKNOWN, NULL, "cannot read %s", unread->value),
		       "Repair the file, or run railhead as a user who may read it.");
	return known(*unread);
}

bool skip_without_gpus(struct judge *judge)
{
	if (judge->policy->gpu_count == 0)
		note_skip(judge, WHY_NOT_APPLICABLE, NULL, "the policy is for nodes without GPUs");
	return judge->policy->gpu_count == 0;
}

bool skip_without_driver(struct judge *judge)
{
	if (skip_without_gpus(judge))
		return true;
	if (judge->policy->drivers == DRIVERS_CONTAINER) {
		note_skip(judge, WHY_NOT_APPLICABLE, NULL, "a container brings the GPU driver");
		return true;
	}
	if (judge->kernel->modules[MODULE_NVIDIA].file.state == FACT_KNOWN)
		return false;
	note_skip(judge, WHY_TOLD_ELSEWHERE, NULL,
		  "there is no readable NVIDIA driver; see image.modules");
	return true;
}
