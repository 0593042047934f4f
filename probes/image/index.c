// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * depmod's index, which says which of two copies of a module wins, and who exports a symbol. It is
 * read as text, because libkmod would follow the image's links out of it.
 */
#include "probes/image/readers.h"

struct index {
	const struct dir *root;
	struct dir folder;
	char *text; /* of modules.dep: "file: dependency ..." a line */
};

static struct index index_open(const struct image_source *source, struct image_kernel *kernel)
{
	struct index index = { .root = &source->root,
			       .folder = dir_at(&source->root, "lib/modules/%s",
						kernel->release.value) };

	index.text = image_file(&index.folder, "modules.dep", &kernel->unread);
	return index;
}

static void index_close(struct index *index)
{
	free(index->text);
}

static const char *next_line(const char *line)
{
	line = strchr(line, '\n');
	return line && line[1] ? line + 1 : NULL;
}

static struct str name_in_line(const char *line)
{
	struct str file;

	text_copy(file.s, MIN(strcspn(line, ":\n") + 1, sizeof(file.s)), line);
	return module_name_of(file.s);
}

static const char *find_line(const char *text, const char *name)
{
	for (const char *line = text; line; line = next_line(line))
		if (text_equal(name_in_line(line).s, name))
			return line;
	return NULL;
}

static void take_line(const struct index *index, const char *line, struct image_module *module)
{
	AUTO_FREE char *files = must(strndup(line, strcspn(line, "\n")));

	set_text(module->name, name_in_line(line).s);
	for_each_word(file, files, BLANKS ":") {
		struct str path = *file == '/' ? str_format("%s", file)
					       : str_format("%s/%s", index->folder.path + 1, file);

		if (!known(module->path))
			set_text(module->path, path.s);
		if (!known(module->lost) && image_file_size(index->root, path.s) == -ENOENT)
			set_text(module->lost, path.s);
	}
}

static void find_module(const struct index *index, const char *built_in, enum module_id id,
			struct image_module *module)
{
	const char *name = known(module->name) ? module->name.value : module_names[id];
	const char *found = find_line(index->text, name);

	module->built_in = !found && find_line(built_in, name);
	for (const char *line = index->text; line && !found; line = next_line(line)) {
		module->unreachable = module_is_renamed(id, name_in_line(line).s);
		found = module->unreachable ? line : NULL;
	}
	if (found)
		take_line(index, found, module);
}

static void read_kernel(const struct image_source *source, struct image_kernel *kernel)
{
	AUTO(index_close) struct index index = index_open(source, kernel);
	AUTO_FREE char *built_in = image_file(&index.folder, "modules.builtin", &kernel->unread);

	/* modprobe reads only the binary one; depmod writes both. */
	kernel->indexed = index.text && image_file_size(&index.folder, "modules.dep.bin") > 0;
	if (!kernel->indexed)
		return;
	for (enum module_id id = 0; id < NAMED_MODULES; id++)
		find_module(&index, built_in, id, &kernel->modules[id]);
	for (const char *line = index.text; line; line = next_line(line)) {
		if (text_after(line, "kernel/")) {
			take_line(&index, line, &kernel->modules[MODULE_REFERENCE]);
			break;
		}
	}
}

void index_read(const struct image_source *source, struct image *image)
{
	for_each_entry(kernel, image->kernels, image->kernel_count)
		read_kernel(source, kernel);
}

/* An exporter is read like our own modules, in a spare slot unless it is one of them. */
static void give_slot(const struct index *index, struct image_kernel *kernel, const char *name)
{
	const char *line = find_line(index->text, name);

	if (!line)
		return;
	for (size_t slot = 0; slot < MODULE_SLOTS; slot++) {
		struct image_module *module = &kernel->modules[slot];

		if (slot != MODULE_NOUVEAU && text_equal(module->name.value, name))
			return;
		if (slot >= MODULE_EXPORTER && !known(module->name)) {
			take_line(index, line, module);
			return;
		}
	}
}

void index_find_exporters(const struct image_source *source, struct image_kernel *kernel)
{
	AUTO(index_close) struct index index = index_open(source, kernel);
	AUTO_FREE char *symbols = image_file(&index.folder, "modules.symbols", &kernel->unread);

	for_each_entry(import, kernel->imports, kernel->import_count) {
		struct str marker = str_format("alias symbol:%s ", import->name.value);
		const char *exporter = symbols ? text_behind(symbols, marker.s) : NULL;

		if (!exporter)
			continue;
		set_text(import->exporter, name_in_line(exporter).s);
		give_slot(&index, kernel, import->exporter.value);
	}
}
