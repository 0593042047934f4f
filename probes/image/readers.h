/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the readers of an image share. All but the helpers for paths run in workers. */
#pragma once

#include "probes/base/file.h"
#include "probes/facts/image.h"

#define BLANKS " \t\r"
#define FILE_LIMIT (256 << 20)

/* Splits `text` in place. */
#define for_each_word(word, text, separators)                                            \
	for (char *words_ = NULL, *(word) = strtok_r(text, separators, &words_); (word); \
	     (word) = strtok_r(NULL, separators, &words_))

/* Of a regular file, or a negative errno. Opens no device and no pipe. */
ssize_t image_file_size(const struct dir *dir, const char *name);
/* The whole file, which the caller frees, or NULL. Any cause but absence is put in `unread`. */
char *image_file(const struct dir *dir, const char *name, struct sentence *unread);
/* The same, for a file that may hold NUL bytes. */
char *image_bytes(const struct dir *dir, const char *name, size_t *ret_size,
		  struct sentence *unread);
/* The names that fit `pattern`, in the order of their bytes, as configuration is read. */
struct listing image_list(const struct dir *dir, const char *pattern, struct sentence *unread);
/* For a library that takes only paths: one on this machine, with no link left to follow. */
int image_host_path(const struct image_source *source, const char *name, struct path *ret_path);
/* Keeps the first cause. `unread` may be NULL. */
void set_unread(struct sentence *unread, const char *path, const char *cause);
/* The same for a call's result, unless that is success or absence. */
void set_unread_errno(struct sentence *unread, const struct dir *place, int code);
/* Appends to a list that commas divide. */
void list_add(struct sentence *list, const char *item);
/* What follows `key=` on the last line that starts so, without quotes; NULL or to be freed. */
char *assigned_value(const char *text, const char *key);

/* Module names compare with `-` as `_`. Drops the folder and the extension. */
struct str module_name_of(const char *path);
/* Whether `name` is a distribution's name for that NVIDIA module. */
bool module_is_renamed(enum module_id id, const char *name);

/* Orders releases as rpm and GRUB do: 427.13.1.el9 is newer than 427.el9. */
int release_compare(const char *a, const char *b);
/* NULL for a kernel that was not asked for, or one too many. */
struct image_kernel *image_add_kernel(const struct image_source *source, struct image *image,
				      const char *release);

typedef void image_reader(const struct image_source *source, struct image *image);
image_reader kernels_read, boot_read, modprobe_read, index_read, packages_read, userland_read;

/* Once peermem's imports are known: finds their exporters, and gives each a slot. */
void index_find_exporters(const struct image_source *source, struct image_kernel *kernel);

/* libkmod has many errors for a bad file. These few are about this machine instead. */
static inline bool is_machines_fault(int error)
{
	return error_is_shortage(-error) || error == -EIO;
}

struct kmod_ctx;
/* 0 if libkmod has the compression that the name tells of, else -MODULE_CANNOT_BE_UNPACKED. */
int libkmod_unpacks(struct kmod_ctx *context, const char *path);
/* Debian's libkmod has no gzip. Returns a descriptor of the unpacked file. */
int module_gunzip(const char *path);
/* For libkmod, which takes only paths. */
struct path path_of_descriptor(int fd);

/* Needs libkmod_load(). */
void module_file_read(const struct image_source *source, struct image_kernel *kernel, size_t slot);
