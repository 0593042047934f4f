/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Functions return a negative errno and describe the cause in a struct error. Each layer adds
 * what it knows; only the command prints it.
 */
#pragma once

#include <errno.h>

#include "probes/base/memory.h"

struct error {
	char message[512];
};

/* Of a positive errno: this process lacks memory or descriptors, whatever it asked for. */
static inline bool error_is_shortage(int code)
{
	return code == ENOMEM || code == EMFILE || code == ENFILE;
}

/* Of a positive errno: a library that is loaded late is missing, or would not load. */
static inline bool error_is_library(int code)
{
	return code == ELIBACC || code == ELIBBAD;
}

void error_format(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_append_errno(struct error *err, int code);

/* Each evaluates to `code`. Macros, so that static analysis sees that they do. */
#define error_set(err, code, ...) (error_format(err, __VA_ARGS__), (code))
/* "what was tried: Permission denied". `code` is read first, so -errno may be passed. */
#define error_errno(err, code, ...)             \
	({                                      \
		int code_ = (code);             \
		error_format(err, __VA_ARGS__); \
		error_append_errno(err, code_); \
		code_ < 0 ? code_ : -EIO;       \
	})
/* "context: the message so far" */
#define error_wrap(err, code, ...) (error_prefix(err, __VA_ARGS__), (code))
