// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "probes/base/text.h"

void error_format(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
}

void error_prefix(struct error *err, const char *format, ...)
{
	struct error cause = *err;
	va_list args;

	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
	text_append(err->message, sizeof(err->message), ": %s", cause.message);
}

void error_append_errno(struct error *err, int code)
{
	text_append(err->message, sizeof(err->message), ": %s", strerror(-code));
}
