// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The least that a check could cost: reads each entry of a list once, and does nothing with it.
 * A line is "f PATH" for a file, "d PATH" for a folder or "l PATH" for a link, below ROOT.
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool read_entry(int root_fd, char kind, const char *path)
{
	static char buffer[32768];
	ssize_t length;
	int fd;

	if (kind == 'l')
		return readlinkat(root_fd, path, buffer, sizeof(buffer)) >= 0;
	fd = openat(root_fd, path, O_RDONLY);
	if (fd < 0)
		return false;
	do
		length = kind == 'd' ? getdents64(fd, buffer, sizeof(buffer))
				     : read(fd, buffer, sizeof(buffer));
	while (kind == 'd' ? length > 0 : length == sizeof(buffer));
	close(fd);
	return length >= 0;
}

int main(int argc, char **argv)
{
	int root_fd = argc == 3 ? open(argv[1], O_PATH | O_DIRECTORY) : -1;
	char line[PATH_MAX];

	if (root_fd < 0 || !freopen(argv[2], "r", stdin)) {
		fputs("Usage: bench-floor ROOT LIST\n", stderr);
		return 2;
	}
	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		if (strlen(line) < 3 || !read_entry(root_fd, line[0], line + 2)) {
			perror(line);
			return 1;
		}
	}
	return 0;
}
