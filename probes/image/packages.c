// SPDX-License-Identifier: GPL-2.0-or-later
/* Fabric Manager's version, from the database of dpkg or rpm. Running it would tell it too. */
#include <ctype.h>
#include <fnmatch.h>

#include "probes/base/libraries.h"
#include "probes/image/readers.h"

/* NVIDIA's names, with or without the driver's branch, and not the -dev and -devel packages. */
#define PACKAGE_PATTERN "nvidia-fabric?(-)manager?(-+([0-9]))"

static const char *const rpm_folders[] = { "/usr/lib/sysimage/rpm", "/var/lib/rpm" };

static bool is_fabric_manager(const char *package)
{
	return fnmatch(PACKAGE_PATTERN, package, FNM_EXTMATCH) == 0;
}

/* Without the epoch and the packager's revision. */
static void take_version(struct image *image, const char *version, const char *database)
{
	const char *start = text_behind(version, ":") ?: version;
	struct str plain = str_format("%.*s", (int)strspn(start, "0123456789."), start);

	if (known(image->fabric_manager_version) &&
	    !text_equal(image->fabric_manager_version.value, plain.s))
		set_unread(&image->packages_unread, database,
			   "it holds several versions of Fabric Manager (`rpm --rebuilddb` drops "
			   "erased ones)");
	set_text(image->fabric_manager_version, plain.s);
}

static void read_dpkg(const struct dir *root, struct image *image)
{
	AUTO_FREE char *text = image_file(root, "var/lib/dpkg/status", &image->packages_unread);
	bool ours = false;

	/* dpkg writes these fields in this order. */
	for_each_line(line, text) {
		const char *package = text_after(line, "Package: ");
		const char *version = text_after(line, "Version: ");

		if (package)
			ours = is_fabric_manager(package);
		if (text_after(line, "Status: ") && !strstr(line, " installed"))
			ours = false;
		if (version && ours)
			take_version(image, version, "/var/lib/dpkg/status");
	}
}

/* An rpm header's strings begin with the locale "C", the name and the version. */
static void scan_headers(struct image *image, const char *bytes, size_t size, const char *database)
{
	static const char marker[] = "C\0nvidia-fabric";
	const char *end = bytes + size;

	while ((bytes = memmem(bytes, end - bytes, marker, sizeof(marker) - 1))) {
		const char *name = bytes + sizeof("C");
		const char *gap = memchr(name, '\0', end - name);

		if (gap && memchr(gap + 1, '\0', end - gap - 1) && is_fabric_manager(name) &&
		    isdigit((unsigned char)gap[1]))
			take_version(image, gap + 1, database);
		bytes = name;
	}
}

/* Immutable, or SQLite would make files beside the database. */
static int open_database(const char *path, sqlite3 **ret_database)
{
	char uri[3 * PATH_MAX + 32] = "file:";

	for (; *path; path++)
		text_append(uri, sizeof(uri), "%%%02x", (unsigned char)*path);
	text_append(uri, sizeof(uri), "?immutable=1");
	return libsqlite.open_v2(uri, ret_database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
}

static void read_sqlite(const struct image_source *source, const char *name, struct image *image)
{
	static const char query[] = "SELECT blob FROM Packages JOIN Name USING (hnum) "
				    "WHERE key GLOB 'nvidia-fabric*'";
	struct error cause;
	sqlite3_stmt *rows = NULL;
	sqlite3 *database = NULL;
	struct path path;
	int r = image_host_path(source, name, &path);

	if (libsqlite_load(&cause) < 0) {
		set_unread(&image->packages_unread, name, cause.message);
		return;
	}
	if (r < 0 || image_file_size(&source->root, str_format("%s-wal", name).s) > 0) {
		set_unread(&image->packages_unread, name,
			   r < 0 ? strerror(-r) : "rpm has not finished writing it");
		return;
	}
	r = open_database(path.s, &database);
	if (r == SQLITE_OK)
		r = libsqlite.prepare_v2(database, query, -1, &rows, NULL);
	while (rows && (r = libsqlite.step(rows)) == SQLITE_ROW) {
		const char *header = libsqlite.column_blob(rows, 0);

		if (header)
			scan_headers(image, header, libsqlite.column_bytes(rows, 0), name);
	}
	if (r != SQLITE_DONE)
		set_unread(&image->packages_unread, name, libsqlite.errstr(r));
	libsqlite.finalize(rows);
	libsqlite.close(database);
}

/* Returns whether the folder has a database. */
static bool read_rpm(const struct image_source *source, const char *folder, struct image *image)
{
	/* Berkeley DB and rpm's own format hold the same headers, so they are searched whole. */
	static const char *const plain_files[] = { "Packages", "Packages.db" };
	struct str name = str_format("%s/rpmdb.sqlite", folder);

	if (dir_has(&source->root, name.s)) {
		read_sqlite(source, name.s, image);
		return true;
	}
	for_each_row(file, plain_files) {
		size_t size;

		name = str_format("%s/%s", folder, *file);
		AUTO_FREE char *bytes =
			image_bytes(&source->root, name.s + 1, &size, &image->packages_unread);

		if (bytes) {
			scan_headers(image, bytes, size, name.s);
			return true;
		}
	}
	return false;
}

void packages_read(const struct image_source *source, struct image *image)
{
	image->has_fabric_manager = dir_has(&source->root, "usr/bin/nv-fabricmanager");
	if (!image->has_fabric_manager)
		return;
	read_dpkg(&source->root, image);
	for_each_row(folder, rpm_folders)
		if (known(image->fabric_manager_version) || read_rpm(source, *folder, image))
			break;
}
