// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/base/resolve.h"

#include <stdio.h>

#include "probes/base/text.h"

#define MOST_LINKS 40 /* as in the kernel */

int resolve_in_root(int root_fd, const char *path, bool follow_last, struct path *ret_path)
{
	struct path done = { "." }, left, target;
	char *rest = left.s;
	int links = 0;

	text_copy(left.s, sizeof(left.s), path);
	for (const char *name; (name = strsep(&rest, "/"));) {
		size_t parent = strlen(done.s);
		ssize_t length;

		if (text_equal(name, "..") && parent > 1)
			*strrchr(done.s, '/') = '\0';
		if (!*name || text_equal(name, ".") || text_equal(name, ".."))
			continue;
		if (parent + 1 + strlen(name) >= sizeof(done.s))
			return -ENAMETOOLONG;
		text_append(done.s, sizeof(done.s), "/%s", name);
		if (!rest && !follow_last)
			break;
		length = readlinkat(root_fd, done.s, target.s, sizeof(target.s) - 1);
		if (length < 0 && errno == EINVAL) /* no link */
			continue;
		if (length < 0)
			return -errno;
		if (++links > MOST_LINKS)
			return -ELOOP;
		target.s[length] = '\0';
		if (rest && length + 1 + strlen(rest) >= sizeof(target.s))
			return -ENAMETOOLONG;
		if (rest)
			text_append(target.s, sizeof(target.s), "/%s", rest);
		done.s[target.s[0] == '/' ? 1 : parent] = '\0';
		left = target;
		rest = left.s;
	}
	*ret_path = done;
	return 0;
}
