// SPDX-License-Identifier: GPL-2.0-or-later
/* From the paths given to the text of each file. */
#include <fcntl.h>
#include <fnmatch.h>
#include <search.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zlib.h>

#include "agent/cli/console.h"
#include "agent/fleet/host_names.h"
#include "agent/fleet/reports/wrappers.h"
#include "agent/fleet/steps.h"
#include "probes/base/file.h"
#include "probes/facts/node_json.h"

#define PROGRESS_STEP 64

struct walk {
	struct fleet *fleet;
	struct node *node;
	void *visits; /* a search tree */
};

struct visit {
	dev_t device;
	ino_t inode;
	const char *path;
};

/* Half-written files, and copies that editors leave. */
static const char *const leftovers[] = { "*~", "#*#", "*.tmp", "*.part", "*.bak", NULL };
/* These may hold reports, and cannot be looked into. */
static const char *const archives[] = { "*.tar", "*.tar.gz", "*.tgz", "*.zip", "*.xz",
					"*.zst", "*.bz2",    "*.7z",  NULL };
static const char *const report_names[] = { "*.json", "*.json.gz", NULL };

static int compare_visits(const void *a, const void *b)
{
	const struct visit *left = a, *right = b;

	return ORDER(left->device, right->device) ?: ORDER(left->inode, right->inode);
}

/* The path by which this file or folder was reached before, or NULL. */
static const char *earlier_visit(struct walk *walk, const char *path, const struct stat *info)
{
	struct visit *visit = alloc_zeroed(sizeof(*visit)), **kept;

	*visit = (struct visit){
		.device = info->st_dev,
		.inode = info->st_ino,
		.path = fleet_keep_exact(walk->fleet, path),
	};
	kept = must(tsearch(visit, &walk->visits, compare_visits));
	if (*kept == visit)
		return NULL;
	free(visit);
	return (*kept)->path;
}

static bool matches(const char *pattern, const char *name)
{
	return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

static bool matches_any(const char *const *patterns, const char *name)
{
	for (; *patterns; patterns++)
		if (matches(*patterns, name))
			return true;
	return false;
}

/* Stops just past the limit, so that the reader of the text refuses it. */
static int unpack(const char *path, int fd, struct error *err)
{
	gzFile packed = gzopen(path, "rbe");
	char block[1 << 16];
	int length = 0, r = 0;

	if (!packed)
		return error_set(err, -EIO, "%s", strerror(errno));
	while (r == 0 && gztell(packed) <= IMPORT_LIMIT &&
	       (length = gzread(packed, block, sizeof(block))) > 0)
		r = fd_write(fd, block, length);
	if (gzclose(packed) != Z_OK || length < 0)
		return error_set(err, -EBADMSG, "the gzip data is damaged or cut short");
	if (r < 0 || lseek(fd, 0, SEEK_SET) < 0)
		return error_errno(err, r < 0 ? r : -errno, "cannot unpack it");
	return 0;
}

static int read_text_of(const char *path, char **ret_text, struct error *err)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int unpacked = -1;
	char magic[2] = "";
	int r;

	if (fd < 0)
		return error_set(err, -errno, "%s", strerror(errno));
	if (pread(fd, magic, sizeof(magic), 0) < 0 || memcmp(magic, "\x1f\x8b", sizeof(magic)) != 0)
		return fd_read_text(fd, IMPORT_LIMIT, ret_text, err);
	unpacked = memfd_create("report", MFD_CLOEXEC);
	r = unpack(path, unpacked, err);
	return r < 0 ? r : fd_read_text(unpacked, IMPORT_LIMIT, ret_text, err);
}

static void add_suspect(struct fleet *fleet, const char *path, const char *reason, bool empty)
{
	append(fleet->suspects, fleet->suspect_count,
	       (struct suspect){ .path = fleet_keep_exact(fleet, path),
				 .reason = fleet_keep(fleet, "%s", reason),
				 .empty = empty });
}

/* railhead's own temporary files are called so, but also what `clush --rcopy` fetches. */
static bool is_cut_copy(const char *path, const char *text)
{
	AUTO_JSON json_t *value = NULL;
	struct error ignored;

	return matches("*.json.??????", path) && json_parse(text, &value, &ignored) < 0;
}

/* A file that is not `expected` to be a report is a fault only if it seems to hold one. */
static void read_file(struct walk *walk, const char *path, bool expected)
{
	struct fleet *fleet = walk->fleet;
	AUTO_FREE char *text = NULL;
	struct error err;
	int r;

	if (matches_any(archives, path))
		r = error_set(&err, -EBADMSG, "an archive; unpack it, and move it away");
	else
		r = read_text_of(path, &text, &err);
	/* Only what could be looked into is known to be no report. */
	if (r < 0 && (expected || r != -EILSEQ))
		fleet_add_unread(fleet, path, err.message, false);
	else if (r < 0 || !text)
		add_suspect(fleet, path, err.message, false);
	else if (!expected && !text[strspn(text, " \t\n")])
		add_suspect(fleet, path, "the file is empty", true);
	else if (!expected && (!text_mentions_report(text) || is_cut_copy(path, text)))
		add_suspect(fleet, path, "it is named like a node, and holds no report", false);
	else
		fleet_add_text(fleet, path, text, walk->node);
	if (fleet->member_count % PROGRESS_STEP == 0)
		console_progress(str_format("Read %zu reports", fleet->member_count).s);
}

static void read_path(struct walk *walk, const char *path, bool expected);

static void read_folder(struct walk *walk, const char *path)
{
	AUTO(listing_free) struct listing listing = { 0 };
	struct dir folder;
	int r = dir_open_root(path, &folder);

	if (r == 0) {
		r = dir_list(&folder, ".", &listing);
		dir_close_root(&folder);
	}
	if (r < 0)
		fleet_add_unread(walk->fleet, path, strerror(-r), false);
	for_each_entry(name, listing.names, listing.count) {
		AUTO_FREE char *entry =
			text_format("%s%s%s", path, matches("*/", path) ? "" : "/", *name);

		if (matches_any(leftovers, *name))
			fleet_ignore(walk->fleet, entry);
		else
			read_path(walk, entry, matches_any(report_names, *name));
	}
}

static void read_path(struct walk *walk, const char *path, bool expected)
{
	const char *problem = NULL, *earlier = NULL;
	struct stat info;

	if (stat(path, &info) < 0)
		problem = strerror(errno);
	else if (!S_ISDIR(info.st_mode) && !S_ISREG(info.st_mode))
		problem = "not a regular file"; /* opening a pipe could wait for ever */
	else
		earlier = earlier_visit(walk, path, &info);

	if (expected && problem)
		fleet_add_unread(walk->fleet, path, problem, false);
	else if (expected && earlier)
		fleet_add_unread(walk->fleet, path,
				 fleet_keep(walk->fleet, "already read as %s", earlier), true);
	else if (problem || earlier)
		fleet_ignore(walk->fleet, path);
	else if (S_ISDIR(info.st_mode))
		read_folder(walk, path);
	else
		read_file(walk, path, expected);
}

void fleet_read(struct fleet *fleet, char *const *paths, size_t count)
{
	struct walk walk = { .fleet = fleet, .node = node_new() };

	for_each_entry(path, paths, count)
		read_path(&walk, *path, true);
	console_progress("");
	node_free(walk.node);
	tdestroy(walk.visits, free);
}

/* A node's empty log lies beside its report. Without the report, it is all that the node left. */
static bool stands_for_a_node(const struct host_index *index, const struct suspect *suspect)
{
	AUTO_FREE char *name = must(strdup(basename(suspect->path)));
	bool named_like_one = false;

	for (char *rest = name, *word; (word = strsep(&rest, "."));) {
		if (host_index_has(index, word))
			return false;
		named_like_one |= host_index_resembles(index, word);
	}
	return named_like_one || (suspect->empty && !matches("slurm-*", name));
}

void fleet_judge_suspects(struct fleet *fleet)
{
	AUTO(host_index_free) struct host_index index = host_index_of(fleet);

	for_each_entry(suspect, fleet->suspects, fleet->suspect_count) {
		if (stands_for_a_node(&index, suspect))
			fleet_add_unread(fleet, suspect->path, suspect->reason, false);
		else
			fleet_ignore(fleet, suspect->path);
	}
}
