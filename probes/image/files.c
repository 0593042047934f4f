// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading an image's files, any of which may be missing, unreadable or no file at all. */
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "probes/base/resolve.h"
#include "probes/image/readers.h"

ssize_t image_file_size(const struct dir *dir, const char *name)
{
	AUTO_CLOSE int fd = dir_open(dir, name, O_PATH);
	struct stat info;

	if (fd < 0)
		return fd;
	if (fstat(fd, &info) < 0)
		return -errno;
	/* A link to /dev/null masks a file, whether or not the image has its /dev. */
	if (S_ISCHR(info.st_mode))
		return -ENOENT;
	if (S_ISDIR(info.st_mode))
		return -EISDIR;
	return S_ISREG(info.st_mode) ? info.st_size : -EINVAL;
}

void set_unread(struct sentence *unread, const char *path, const char *cause)
{
	if (unread && !known(*unread))
		set_text(*unread, str_format("%s: %s", path, cause).s);
}

void set_unread_errno(struct sentence *unread, const struct dir *place, int code)
{
	if (code < 0 && code != -ENOENT && code != -ENOTDIR)
		set_unread(unread, place->path + strlen("."),
			   code == -EINVAL ? "not a regular file" : strerror(-code));
}

char *image_bytes(const struct dir *dir, const char *name, size_t *ret_size,
		  struct sentence *unread)
{
	struct dir file = dir_at(dir, "%s", name);
	ssize_t size = image_file_size(dir, name);
	char *bytes = NULL;

	if (size >= 0)
		size = dir_read_all(dir, name, FILE_LIMIT, &bytes);
	if (size < 0)
		set_unread_errno(unread, &file, (int)size);
	*ret_size = MAX(size, 0);
	return bytes;
}

char *image_file(const struct dir *dir, const char *name, struct sentence *unread)
{
	size_t size;

	return image_bytes(dir, name, &size, unread);
}

static int compare_bytes(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

struct listing image_list(const struct dir *dir, const char *pattern, struct sentence *unread)
{
	struct listing list = { 0 };
	int r = dir_list(dir, ".", &list);
	size_t kept = 0;

	set_unread_errno(unread, dir, r);
	for_each_entry(name, list.names, list.count) {
		if (fnmatch(pattern, *name, 0) == 0)
			list.names[kept++] = *name;
		else
			free(*name);
	}
	list.count = kept;
	sort_array(list.names, kept, compare_bytes);
	return list;
}

int image_host_path(const struct image_source *source, const char *name, struct path *ret_path)
{
	ssize_t size = image_file_size(&source->root, name);
	struct path inside;
	int r = size < 0 ? (int)size : resolve_in_root(source->root.root_fd, name, true, &inside);

	if (r < 0)
		return r;
	if (strlen(source->path) + 1 + strlen(inside.s) >= sizeof(ret_path->s))
		return -ENAMETOOLONG;
	*ret_path = path_in(source->path, inside.s);
	return 0;
}

int image_read_text(const struct image_source *source, const char *name, size_t limit,
		    char **ret_text, struct error *err)
{
	AUTO_CLOSE int link = dir_open(&source->root, name, O_PATH | O_NOFOLLOW);
	struct path path;
	int r = image_host_path(source, name, &path);

	if (link == -ENOENT || r == -EACCES)
		return error_errno(err, r, "%s", name);
	if (r < 0)
		return error_set(err, -EINVAL, "%s does not lead to a readable file in the image",
				 name);
	return file_read_text(path.s, limit, ret_text, err);
}

void list_add(struct sentence *list, const char *item)
{
	text_append(list->value, sizeof(list->value), "%s%s", known(*list) ? ", " : "", item);
	set_text(*list, list->value);
}

char *assigned_value(const char *text, const char *key)
{
	AUTO_FREE char *copy = must(strdup(text ? text : ""));
	char *found = NULL;

	for_each_line(line, copy) {
		const char *value = text_after(text_trim(line), key);

		if (!value || *value++ != '=')
			continue;
		free(found);
		if (*value == '"' || *value == '\'')
			found = must(strndup(value + 1, strchrnul(value + 1, *value) - value - 1));
		else
			found = must(strdup(value));
	}
	return found;
}
