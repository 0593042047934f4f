/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whole files: bounded reads, atomic replacement and locks. */
#pragma once

#include <sys/types.h>

#include "probes/base/error.h"

#define UTF8_BOM "\xef\xbb\xbf"

/* Until `size` bytes or the end; returns how many, or a negative errno. */
ssize_t fd_read(int fd, void *buffer, size_t size);
int fd_write(int fd, const void *data, size_t size);
/* The caller frees the terminated text. -EFBIG past `limit`. */
ssize_t fd_read_all(int fd, size_t limit, char **ret_text);

/*
 * Reads a text file as a person may have saved it: a byte order mark is dropped, UTF-16 and
 * CRLF are converted. "-" is standard input. Other binary data is refused.
 */
int file_read_text(const char *path, size_t limit, char **ret_text, struct error *err);
/* The same for an open file. The error names no path. */
int fd_read_text(int fd, size_t limit, char **ret_text, struct error *err);

enum durability {
	FILE_VOLATILE,
	FILE_DURABLE, /* on disk before the call returns */
};

/*
 * A reader sees the old content or the new, never a part. Keeps the old file's mode and owner,
 * and writes through a symbolic link.
 */
int file_replace(const char *path, const char *text, enum durability durability, struct error *err);

/* For another user's folder: a link or a pipe in the file's place is replaced, not used. */
int file_replace_entry(const char *path, const char *text);

/* Like file_replace(), unless it holds that text already. Returns 1 if it was written. */
int file_update(const char *path, const char *text, enum durability durability, struct error *err);

struct path {
	char s[PATH_MAX];
};

struct path path_in(const char *folder, const char *name);

bool file_is_regular(const char *path);
int file_make_dirs(const char *path, struct error *err);

/* Returns a descriptor that holds an exclusive lock, or -EWOULDBLOCK after `wait_ms`. */
int file_lock(const char *path, int64_t wait_ms);
