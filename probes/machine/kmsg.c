// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/machine/kmsg.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "probes/base/file.h"
#include "probes/base/worker.h"

#define KMSG_DEVICE makedev(1, 11)
/* The kernel refuses a read that has no room for the whole record. */
#define LONGEST_RECORD 8192
#define BUFFER_SIZE (8 * (size_t)LONGEST_RECORD)
#define LOG_LIMIT (256 << 20)
#define MOST_DIGITS 18
/* The priority is 8 times the facility, plus the level. The kernel's facility is 0. */
#define LEVELS 8

int kmsg_open(const struct dir *root)
{
	int fd = dir_open(root, "dev/kmsg", O_RDONLY | O_NONBLOCK | O_NOCTTY);
	struct stat info;
	int r = 0;

	if (fd < 0)
		return fd;
	if (fstat(fd, &info) < 0)
		r = -errno;
	/* Some containers put the console or /dev/null in its place. */
	else if (S_ISCHR(info.st_mode))
		r = info.st_rdev == KMSG_DEVICE ? 0 : -ENOENT;
	else if (!S_ISREG(info.st_mode))
		r = -EINVAL;
	else if (info.st_size > LOG_LIMIT)
		r = -EFBIG;
	if (r < 0)
		close(fd);
	return r < 0 ? r : fd;
}

static const char *scan_field(const char *text, int64_t *ret_value)
{
	int digits = 0;

	*ret_value = 0;
	for (; isdigit((unsigned char)*text) && digits < MOST_DIGITS; digits++)
		*ret_value = *ret_value * 10 + (*text++ - '0');
	return digits && *text == ',' ? text + 1 : NULL;
}

/* "PRIORITY,SEQUENCE,MICROSECONDS,FLAGS;TEXT". The lines of properties after it start with a space.
 */
static bool parse_record(const char *line, struct kmsg_record *ret_record)
{
	int64_t priority;

	if (!(line = scan_field(line, &priority)) ||
	    !(line = scan_field(line, &ret_record->sequence)) ||
	    !(line = scan_field(line, &ret_record->microseconds)) || !(line = strchr(line, ';')))
		return false;
	ret_record->from_kernel = priority < LEVELS;
	ret_record->text = line + 1;
	return true;
}

struct scan {
	kmsg_visitor *visit;
	void *context;
	bool has_records, has_other_lines;
	bool skipping; /* the rest of a line that is too long for a record */
};

static void scan_line(struct scan *scan, char *line)
{
	struct kmsg_record record;

	if (scan->skipping) {
		scan->skipping = false;
		return;
	}
	text_trim(line);
	if (!parse_record(text_after(line, UTF8_BOM) ?: line, &record)) {
		scan->has_other_lines |= *line != '\0';
		return;
	}
	scan->has_records = true;
	scan->visit(&record, scan->context);
}

/* Moves the last line, which is not complete, to the start. Returns its length. */
static size_t scan_lines(struct scan *scan, char *buffer, size_t length)
{
	char *line = buffer, *end;

	while ((end = memchr(line, '\n', length - (line - buffer)))) {
		*end = '\0';
		scan_line(scan, line);
		line = end + 1;
	}
	length -= line - buffer;
	if (length > LONGEST_RECORD) {
		scan->skipping = scan->has_other_lines = true;
		return 0;
	}
	memmove(buffer, line, length);
	return length;
}

int kmsg_read(int fd, kmsg_visitor *visit, void *context)
{
	AUTO_FREE char *buffer = must(malloc(BUFFER_SIZE + 1));
	struct scan scan = { .visit = visit, .context = context };
	size_t held = 0;
	ssize_t length;

	if (lseek(fd, 0, SEEK_SET) < 0)
		return -errno;
	while ((length = read(fd, buffer + held, BUFFER_SIZE - held))) {
		worker_heartbeat();
		if (length > 0)
			held = scan_lines(&scan, buffer, held + length);
		else if (errno == EAGAIN)
			break;
		/* EPIPE: the next record was overwritten, which the sequence numbers show. */
		else if (errno != EPIPE && errno != EINTR)
			return -errno;
	}
	buffer[held] = '\0';
	scan_line(&scan, buffer);
	/* Such as the output of dmesg, which must not pass for a log without faults. */
	return scan.has_other_lines && !scan.has_records ? -EBADMSG : 0;
}
