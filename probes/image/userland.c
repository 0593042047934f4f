// SPDX-License-Identifier: GPL-2.0-or-later
/* What an image has besides its kernels: libraries, limits, tools and units. */
#include "probes/host/units.h"
#include "probes/image/readers.h"

static const char *const library_folders[] = {
	"usr/local/lib64",	     "usr/local/lib", "usr/lib/x86_64-linux-gnu",
	"usr/lib/aarch64-linux-gnu", "usr/lib64",     "usr/lib",
};
static const char *const program_folders[] = { "usr/local/sbin", "usr/local/bin", "usr/sbin",
					       "usr/bin",	 "sbin",	  "bin" };

/* The first file that fits `pattern` in `below` of any of the folders; "" if there is none. */
static struct str find_file(const struct dir *root, const char *const *folders, size_t count,
			    const char *below, const char *pattern)
{
	for_each_entry(name, folders, count) {
		struct dir folder = dir_at(root, "%s/%s", *name, below);
		AUTO(listing_free) struct listing files = image_list(&folder, pattern, NULL);

		for_each_entry(file, files.names, files.count)
			if (image_file_size(&folder, *file) > 0)
				return str_format("%s/%s%s", *name, below, *file);
	}
	return (struct str){ "" };
}

static struct str find_library(const struct dir *root, const char *below, const char *pattern)
{
	return find_file(root, library_folders, ARRAY_SIZE(library_folders), below, pattern);
}

static bool has_program(const struct dir *root, const char *name)
{
	if (*name == '/')
		return image_file_size(root, name) > 0;
	return find_file(root, program_folders, ARRAY_SIZE(program_folders), "", name).s[0];
}

static void read_verbs(const struct dir *root, struct image *image)
{
	static const char dmabuf_call[] = "ibv_reg_dmabuf_mr", provider[] = "libmlx5-rdmav*.so";
	struct str path = find_library(root, "", "libibverbs.so.1");
	size_t size = 0;
	AUTO_FREE char *library =
		path.s[0] ? image_bytes(root, path.s, &size, &image->verbs_unread) : NULL;

	image->verbs_have_dmabuf =
		library && memmem(library, size, dmabuf_call, sizeof(dmabuf_call));
	if (!path.s[0])
		list_add(&image->verbs_missing, "libibverbs.so.1");
	if (!find_library(root, "", "libmlx5.so.1").s[0])
		list_add(&image->verbs_missing, "libmlx5.so.1");
	if (!find_library(root, "libibverbs/", provider).s[0] &&
	    !find_library(root, "", provider).s[0])
		list_add(&image->verbs_missing, provider);
	if (!dir_has(root, "etc/libibverbs.d/mlx5.driver") &&
	    !dir_has(root, "usr/local/etc/libibverbs.d/mlx5.driver"))
		list_add(&image->verbs_missing, "/etc/libibverbs.d/mlx5.driver");
}

/* "domain type item value", of which the last for a domain wins. */
static void read_limit(char *line, struct image *image)
{
	const char *fields[4];
	size_t count = 0;

	*strchrnul(line, '#') = '\0';
	for_each_word(word, line, BLANKS)
		if (count < ARRAY_SIZE(fields))
			fields[count++] = word;
	if (count < ARRAY_SIZE(fields) || !text_equal(fields[0], "*") ||
	    strcasecmp(fields[2], "memlock") != 0)
		return;
	if (text_equal(fields[1], "-") || strcasecmp(fields[1], "soft") == 0)
		set_text(image->login_soft, fields[3]);
	if (text_equal(fields[1], "-") || strcasecmp(fields[1], "hard") == 0)
		set_text(image->login_hard, fields[3]);
}

static void read_limits_file(const struct dir *dir, const char *name, struct image *image)
{
	AUTO_FREE char *text = image_file(dir, name, &image->limits_unread);

	for_each_line(line, text)
		read_limit(line, image);
}

static void read_limits(const struct dir *root, struct image *image)
{
	struct dir folder = dir_at(root, "etc/security/limits.d");
	AUTO(listing_free)
	struct listing files = image_list(&folder, "*.conf", &image->limits_unread);

	read_limits_file(root, "etc/security/limits.conf", image);
	for_each_entry(file, files.names, files.count)
		read_limits_file(&folder, *file, image);
	image->slurmd_memlock = units_slurmd_memlock(root, UNITS_ON_DISK);
}

/* By a link in a folder such as multi-user.target.wants. Its target need not exist. */
static bool is_wanted(const struct dir *root, const char *unit)
{
	static const char *const bases[] = { "etc", "usr/lib", "lib" };

	for_each_row(base, bases) {
		struct dir units = dir_at(root, "%s/systemd/system", *base);
		AUTO(listing_free) struct listing folders = image_list(&units, "*.*.*s", NULL);
		struct str target;

		for_each_entry(folder, folders.names, folders.count)
			if (dir_link_name(&units, str_format("%s/%s", *folder, unit).s, &target) ==
			    0)
				return true;
	}
	return false;
}

/* An empty file masks a unit too. */
static enum unit_state unit_state(const struct dir *root, const char *unit)
{
	struct str file;
	int r = units_find(root, UNITS_ON_DISK, unit, &file);

	if (r == -ENOENT)
		return UNIT_MISSING;
	if (r == -ERFKILL || image_file_size(root, file.s) == 0)
		return UNIT_MASKED;
	return is_wanted(root, unit) ? UNIT_ENABLED : UNIT_DISABLED;
}

static void read_agent(const struct dir *root, struct image *image)
{
	struct str file;

	image->agent_unit = unit_state(root, "railhead.service");
	if (units_find(root, UNITS_ON_DISK, "railhead.service", &file) < 0)
		return;
	AUTO_FREE char *text = image_file(root, file.s, &image->agent_unread);
	AUTO_FREE char *command = assigned_value(text, "ExecStart");

	if (!command)
		return;
	char *program = command + strspn(command, "-+!@:");

	program[strcspn(program, BLANKS)] = '\0';
	if (!has_program(root, program))
		set_text(image->agent_program_missing, program);
}

static void read_names(const struct dir *root, struct image *image)
{
	struct dir firmware = dir_at(root, "lib/firmware/nvidia");
	AUTO(listing_free) struct listing versions = image_list(&firmware, "[0-9]*", NULL);
	AUTO_FREE char *text = image_file(
		root, dir_has(root, "etc/os-release") ? "etc/os-release" : "usr/lib/os-release",
		NULL);
	AUTO_FREE char *name = assigned_value(text, "PRETTY_NAME");

	set_text(image->system, name ? name : "Linux");
	for_each_entry(version, versions.names, versions.count)
		list_add(&image->gsp_versions, *version);
}

void userland_read(const struct image_source *source, struct image *image)
{
	const struct dir *root = &source->root;

	read_names(root, image);
	read_verbs(root, image);
	read_limits(root, image);
	read_agent(root, image);
	image->has_firmware_tool = has_program(root, "mstconfig") || has_program(root, "mlxconfig");
	image->fabric_manager_unit = unit_state(root, "nvidia-fabricmanager.service");
	image->lldpad_unit = unit_state(root, "lldpad.service");
	if (image->lldpad_unit == UNIT_DISABLED &&
	    unit_state(root, "lldpad.socket") == UNIT_ENABLED)
		image->lldpad_unit = UNIT_ENABLED;
}
