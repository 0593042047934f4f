// SPDX-License-Identifier: GPL-2.0-or-later
/* A line of gres.conf for each GPU, in bus order: Slurm numbers GPUs by line, and CUDA by bus. */
#include <ctype.h>

#include "agent/export/export.h"
#include "probes/facts/models.h"

/* "h100_sxm" */
static json_t *type_of(const struct function *gpu)
{
	struct str type = str_format("%s", gpu->model.value);

	for (char *c = type.s; *c; c++)
		*c = (char)(isalnum((unsigned char)*c) ? tolower((unsigned char)*c) : '_');
	return json_text(type.s[0] ? type.s : NULL);
}

static json_t *cores_of(const struct function *gpu)
{
	if (!known(gpu->first_core) || !known(gpu->last_core))
		return json_null();
	return json_sprintf("%d-%d", (int)gpu->first_core.value, (int)gpu->last_core.value);
}

/* Those whose fact at `offset` is not known. */
static struct str gpus_lacking(const struct layout *layout, size_t offset)
{
	struct str list = { "" };
	size_t count = 0;

	for_each_gpu(gpu, layout) {
		const struct number *fact = (const void *)((const char *)gpu->function + offset);

		if (known(*fact))
			continue;
		str_join(&list, ", ", "%s", device_label(layout, gpu->function).s);
		count++;
	}
	return count > 1 && count == layout->gpu_count ? str_format("any GPU") : list;
}

static void note_gaps(const struct layout *layout, json_t *document)
{
	struct str no_file = gpus_lacking(layout, offsetof(struct function, gpu_minor));
	struct str no_cores = gpus_lacking(layout, offsetof(struct function, first_core));

	if (!layout->gpu_count)
		export_note(document, "there is no GPU");
	if (no_file.s[0])
		export_note(document,
			    "no device file is known for %s, which only a running GPU driver "
			    "tells; those lines are commented out",
			    no_file.s);
	if (no_cores.s[0])
		export_note(document,
			    "no Cores for %s: this source lacks the NUMA node or some of the "
			    "cores, or the sockets differ in size",
			    no_cores.s);
}

int gres_build(const struct run_result *result, json_t *document, struct error *err)
{
	const struct layout *layout = result->layout;
	json_t *gpus = json_array();

	export_note_unfit(result, document);
	note_gaps(layout, document);
	for_each_gpu(gpu, layout) {
		const struct function *function = gpu->function;
		struct str file = gpu_device_file(function);

		json_push(gpus,
			  json_pack("{sssososo}", "address", address_text(function->address).s,
				    "type", type_of(function), "file",
				    json_text(file.s[0] ? file.s : NULL), "cores",
				    cores_of(function)));
	}
	json_put(document, "gpus", gpus);
	return 0;
}

void gres_write(const json_t *document, FILE *out)
{
	static const struct {
		const char *keyword, *member;
	} keys[] = {
		{ .keyword = "Type", .member = "type" },
		{ .keyword = "File", .member = "file" },
		{ .keyword = "Cores", .member = "cores" },
	};

	for_each_element(gpu, json_object_get(document, "gpus")) {
		bool has_file = *json_get_text(gpu, "file");

		fputs(has_file ? "Name=gpu" : "# Name=gpu", out);
		for_each_row(key, keys)
			if (*json_get_text(gpu, key->member))
				fprintf(out, " %s=%s", key->keyword,
					json_get_text(gpu, key->member));
		if (!has_file)
			fprintf(out, " (no File is known for %s)", json_get_text(gpu, "address"));
		fputc('\n', out);
	}
}
