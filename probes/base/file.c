// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/base/file.h"

#include <fcntl.h>
#include <iconv.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "probes/base/clock.h"
#include "probes/base/text.h"

#define LOCK_RETRY_MS 10

ssize_t fd_read(int fd, void *buffer, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t length = TEMP_FAILURE_RETRY(read(fd, (char *)buffer + done, size - done));

		if (length < 0)
			return -errno;
		if (length == 0)
			break;
		done += length;
	}
	return (ssize_t)done;
}

int fd_write(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t length =
			TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));

		if (length <= 0)
			return length < 0 ? -errno : -EIO;
		done += length;
	}
	return 0;
}

ssize_t fd_read_all(int fd, size_t limit, char **ret_text)
{
	char *text = NULL;
	size_t used = 0;

	for (size_t size = 16384;; size = MIN(2 * size, limit + 1)) {
		ssize_t length;

		text = must(realloc(text, size + 1));
		length = fd_read(fd, text + used, size - used);
		if (length < 0 || used + length > limit) {
			free(text);
			return length < 0 ? length : -EFBIG;
		}
		used += length;
		if (used < size)
			break;
	}
	text[used] = '\0';
	*ret_text = text;
	return (ssize_t)used;
}

/* Replaces the text, which starts with a byte order mark. Returns the new size. */
static ssize_t convert_utf16(char **text, size_t size, struct error *err)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t room = 2 * size;
	char *from = *text, *converted, *to;
	bool damaged;

	if ((intptr_t)converter == -1)
		return error_errno(err, -errno, "cannot load the C library's UTF-16 converter");
	converted = to = alloc_zeroed(room + 1);
	/* Half a character at the end is EINVAL: `echo >>FILE` leaves one. */
	damaged = iconv(converter, &from, &size, &to, &room) == (size_t)-1 && errno != EINVAL;
	iconv_close(converter);
	free(*text);
	*text = converted;
	if (damaged)
		return error_set(err, -EBADMSG, "damaged UTF-16 text; save it as UTF-8");
	return to - converted;
}

static int normalise_text(char *text, size_t size, struct error *err)
{
	size_t start = text_after(text, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
	size_t length = 0;

	for (size_t i = start; i < size; i++) {
		if (text[i] == '\0')
			return error_set(err, -EILSEQ, "not a text file (it holds NUL bytes)");
		if (text[i] != '\r')
			text[length++] = text[i];
		else if (i + 1 == size || text[i + 1] != '\n')
			text[length++] = '\n';
	}
	text[length] = '\0';
	return 0;
}

int fd_read_text(int fd, size_t limit, char **ret_text, struct error *err)
{
	AUTO_FREE char *text = NULL;
	ssize_t size = fd_read_all(fd, limit, &text);

	if (size == -EFBIG)
		return error_set(err, -EFBIG, "larger than the limit of %zu KiB", limit / 1024);
	if (!text)
		return error_set(err, MIN((int)size, -1), "%s", strerror((int)-size));
	if (text_after(text, "\xff\xfe") || text_after(text, "\xfe\xff"))
		size = convert_utf16(&text, size, err);
	if (size < 0)
		return (int)size;
	if (normalise_text(text, size, err) < 0)
		return -EILSEQ;
	*ret_text = text;
	text = NULL;
	return 0;
}

static int read_text_at(const char *path, size_t limit, char **ret_text, struct error *err)
{
	AUTO_CLOSE int fd = -1;

	if (text_equal(path, "-"))
		return fd_read_text(STDIN_FILENO, limit, ret_text, err);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_set(err, -errno, "%s", strerror(errno));
	return fd_read_text(fd, limit, ret_text, err);
}

int file_read_text(const char *path, size_t limit, char **ret_text, struct error *err)
{
	int r = read_text_at(path, limit, ret_text, err);

	if (r < 0)
		return error_wrap(err, r, "%s", path);
	return 0;
}

static int sync_parent(const char *path)
{
	AUTO_FREE char *copy = must(strdup(path));
	AUTO_CLOSE int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 || fsync(fd) < 0 ? -errno : 0;
}

/* The check's sandbox allows no chown(), not even one that changes nothing. */
static bool has_other_owner(int fd, const struct stat *old)
{
	struct stat new;

	return fstat(fd, &new) < 0 || new.st_uid != old->st_uid || new.st_gid != old->st_gid;
}

static int fill_temporary(int fd, const struct stat *old, const char *text, bool sync)
{
	int r = fd_write(fd, text, strlen(text));

	if (r < 0)
		return r;
	/* Only root can give a file away; anyone else's replacement is rightly their own. */
	if (old && has_other_owner(fd, old) && fchown(fd, old->st_uid, old->st_gid) < 0 &&
	    geteuid() == 0 && errno != EINVAL)
		return -errno;
	if (fchmod(fd, old ? old->st_mode & ALLPERMS : 0644) < 0 || (sync && fsync(fd) < 0))
		return -errno;
	return 0;
}

static int replace_by_rename(const char *path, const struct stat *old, const char *text, bool sync)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	char temporary[PATH_MAX] = "";
	int r;

	/* Programs that read every file of a folder leave out the hidden ones. */
	text_append(temporary, sizeof(temporary), "%.*s.%s.XXXXXX", (int)(name - path), path, name);
	AUTO_CLOSE int fd = mkostemp(temporary, O_CLOEXEC);

	if (fd < 0)
		return -errno;
	r = fill_temporary(fd, old, text, sync);
	if (r == 0 && rename(temporary, path) < 0)
		r = -errno;
	if (r < 0)
		unlink(temporary);
	if (r < 0 || !sync)
		return r;
	return sync_parent(path);
}

int file_replace(const char *path, const char *text, enum durability durability, struct error *err)
{
	AUTO_FREE char *target = realpath(path, NULL);
	struct stat old;
	bool exists = stat(path, &old) == 0;
	int r;

	if (!exists && lstat(path, &old) == 0)
		return error_set(err, -ENOENT,
				 "cannot write %s: it is a link to a file that is not there", path);
	if (exists && !S_ISREG(old.st_mode)) {
		/* A rename would replace the device node or the pipe itself. */
		AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

		if (fd < 0)
			r = -errno;
		else
			r = fd_write(fd, text, strlen(text));
	} else {
		const struct stat *replaced = exists ? &old : NULL;

		r = replace_by_rename(target ? target : path, replaced, text,
				      durability == FILE_DURABLE);
	}
	if (r < 0)
		return error_errno(err, r, "cannot write %s", path);
	return 0;
}

int file_replace_entry(const char *path, const char *text)
{
	return replace_by_rename(path, NULL, text, false);
}

int file_update(const char *path, const char *text, enum durability durability, struct error *err)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_FREE char *old = NULL;
	int r;

	if (fd >= 0 && fd_read_all(fd, strlen(text), &old) >= 0 && text_equal(old, text))
		return 0;
	r = file_replace(path, text, durability, err);
	return r < 0 ? r : 1;
}

struct path path_in(const char *folder, const char *name)
{
	struct path path;

	snprintf(path.s, sizeof(path.s), "%s/%s", folder, name);
	return path;
}

bool file_is_regular(const char *path)
{
	struct stat info;

	return lstat(path, &info) == 0 && S_ISREG(info.st_mode);
}

int file_make_dirs(const char *path, struct error *err)
{
	AUTO_FREE char *copy = must(strdup(path));

	for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(copy, 0755);
	}
	if (mkdir(path, 0755) < 0 && errno != EEXIST)
		return error_errno(err, -errno, "cannot create %s", path);
	AUTO_CLOSE int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return error_errno(err, -errno, "cannot use %s", path);
	return 0;
}

int file_lock(const char *path, int64_t wait_ms)
{
	int64_t deadline = clock_now_ms() + wait_ms;
	/* Private, or any user could hold the lock against root. */
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0)
		return -errno;
	while (flock(fd, LOCK_EX | LOCK_NB) < 0) {
		int r = -errno;

		if (r != -EWOULDBLOCK || clock_now_ms() >= deadline) {
			close(fd);
			return r;
		}
		clock_sleep_ms(LOCK_RETRY_MS);
	}
	return fd;
}
