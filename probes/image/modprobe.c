// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What modprobe.d and the kernel's arguments do to our modules. They are read here, as libkmod
 * would add this machine's.
 */
#include <fnmatch.h>

#include "probes/facts/boot_arguments.h"
#include "probes/host/drop_ins.h"
#include "probes/image/readers.h"

/* The highest precedence first. /run starts empty, so what is there now is the builder's. */
static const char *const folders[] = { "etc/modprobe.d", "usr/local/lib/modprobe.d",
				       "usr/lib/modprobe.d", "lib/modprobe.d" };
static const char *const ways_to_refuse[] = { "true", "false", "exit", ":", "off", "null", NULL };

struct str module_name_of(const char *path)
{
	struct str name = str_format("%s", basename(path));

	*strchrnul(name.s, '.') = '\0';
	for (char *dash = name.s; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

bool module_is_renamed(enum module_id id, const char *name)
{
	if (id == MODULE_PEERMEM)
		return fnmatch("nvidia_*_peermem", name, 0) == 0;
	return id == MODULE_NVIDIA &&
	       fnmatch("nvidia_@(current|tesla|legacy|[0-9])*", name, FNM_EXTMATCH) == 0 &&
	       fnmatch("*_@(drm|modeset|uvm|peermem)", name, FNM_EXTMATCH) != 0;
}

/* An alias or an install rule is never run: the module that it loads is told by its words. */
static void read_rule(enum module_id id, bool is_alias, char *command, const char *place,
		      struct image_module *module)
{
	bool refuses = false, loads = is_alias;

	if (known(module->name) || known(module->rule))
		return;
	for_each_word(word, command, BLANKS ";&|") {
		struct str name = module_name_of(word);

		loads |= text_equal(name.s, "modprobe") || text_equal(name.s, "insmod");
		if (loads && (module_is_renamed(id, name.s) ||
			      (text_equal(name.s, module_names[id]) && !known(module->name))))
			set_text(module->name, name.s);
		refuses |= text_index(ways_to_refuse, name.s) >= 0;
	}
	if (known(module->name))
		return;
	set_text(module->rule, place);
	if (refuses)
		set_text(module->barred, place);
}

static void read_line(char *line, const char *file, struct image_module *modules)
{
	struct str place = str_format("`%.100s` in /%s", line, file);
	char *rest = NULL;
	const char *command = strtok_r(line, BLANKS, &rest);
	const char *subject = command ? strtok_r(NULL, BLANKS, &rest) : NULL;
	struct str name = module_name_of(subject ? subject : "");

	for (enum module_id id = 0; subject && id < NAMED_MODULES; id++) {
		bool named = text_equal(name.s, module_names[id]);
		bool renamed =
			known(modules[id].name) && text_equal(name.s, modules[id].name.value);

		if ((named || renamed) && text_equal(command, "blacklist"))
			set_text(modules[id].barred, place.s);
		if (named && rest &&
		    (text_equal(command, "install") || text_equal(command, "alias")))
			read_rule(id, text_equal(command, "alias"), rest, place.s, &modules[id]);
	}
}

static void read_file(const struct dir *root, const char *path, struct image_module *modules,
		      struct sentence *unread)
{
	AUTO_FREE char *text = image_file(root, path, unread);

	for (char *wrap = text; wrap && (wrap = strstr(wrap, "\\\n"));)
		wrap[0] = wrap[1] = ' ';
	for_each_line(line, text)
		read_line(text_trim(line), path, modules);
}

static void read_arguments(struct image_kernel *kernel)
{
	static const char *const keys[] = { "modprobe.blacklist", "module_blacklist" };

	for (enum module_id id = 0; id < NAMED_MODULES; id++)
		for_each_row(key, keys)
			if (boot_argument_lists(kernel->arguments, *key, module_names[id]))
				set_text(kernel->modules[id].barred,
					 str_format("`%s=%s` in %s", *key, module_names[id],
						    kernel->arguments_from.value)
						 .s);
}

void modprobe_read(const struct image_source *source, struct image *image)
{
	struct image_module modules[NAMED_MODULES] = { 0 };
	AUTO(listing_free) struct listing paths = { 0 };
	struct sentence unread = { 0 };

	for_each_row(folder, folders) {
		struct dir place = dir_at(&source->root, "%s", *folder);

		set_unread_errno(&unread, &place, drop_ins_add(&source->root, *folder, &paths));
	}
	/* Twice, as a blacklist may have the name that only a later rule leads to. */
	for (int pass = 0; pass < 2; pass++)
		for_each_entry(path, paths.names, paths.count)
			read_file(&source->root, *path, modules, &unread);
	for_each_entry(kernel, image->kernels, image->kernel_count) {
		memcpy(kernel->modules, modules, sizeof(modules));
		kernel->unread = unread;
		read_arguments(kernel);
	}
}
