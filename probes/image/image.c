// SPDX-License-Identifier: GPL-2.0-or-later
/* The order in which an image is read, and the workers that read it. */
#include <fcntl.h>

#include "probes/base/clock.h"
#include "probes/base/libraries.h"
#include "probes/base/worker.h"
#include "probes/image/readers.h"

/* Each may use what those before it found. */
static const struct {
	const char *subject;
	image_reader *read;
} readers[] = {
	{ "kernels", kernels_read },	   { "boot loader's files", boot_read },
	{ "modprobe.d", modprobe_read },   { "module index", index_read },
	{ "package list", packages_read }, { "libraries and units", userland_read },
};

struct reading {
	const struct image_source *source;
	struct image *image;
	struct error *err;
	int result;
};

int image_open(struct image_source *source, struct error *err)
{
	const struct dir *root = &source->root;
	int r = dir_open_root(source->path, &source->root);

	/* A pipe in a file's place must not stall the readers that a node shares. */
	source->root.open_flags = O_NONBLOCK;
	if (r == -ENOTDIR)
		return error_set(err, r, "%s is not a folder; mount or unpack the image first",
				 source->path);
	if (r == 0)
		r = dir_access(root, ".");
	if (r < 0)
		return error_errno(err, r, "%s", source->path);
	if (dir_has(root, "etc/os-release") || dir_has(root, "usr/lib/os-release") ||
	    (dir_has(root, "etc/passwd") && dir_has(root, "bin/sh")))
		return 0;
	return error_set(err, -EINVAL,
			 "%s is no Linux root: it has no etc/os-release; name the folder that "
			 "holds the image's etc/ and usr/",
			 source->path);
}

void image_close(struct image_source *source)
{
	dir_close_root(&source->root);
}

static void run_reader(void *context, size_t step)
{
	const struct reading *reading = context;

	readers[step].read(reading->source, reading->image);
}

static void lose_reader(void *context, size_t step, int error, pid_t worker)
{
	struct reading *reading = context;

	if (reading->result == 0)
		reading->result = error_errno(reading->err, -error, "cannot read the image's %s",
					      readers[step].subject);
}

static void run_peermem(void *context, size_t step)
{
	const struct reading *reading = context;
	struct image_kernel *kernel = &reading->image->kernels[step];

	module_file_read(reading->source, kernel, MODULE_PEERMEM);
	index_find_exporters(reading->source, kernel);
}

static void run_module(void *context, size_t step)
{
	const struct reading *reading = context;

	if (step % MODULE_SLOTS != MODULE_PEERMEM && step % MODULE_SLOTS != MODULE_NOUVEAU)
		module_file_read(reading->source, &reading->image->kernels[step / MODULE_SLOTS],
				 step % MODULE_SLOTS);
}

/* libkmod trusts a file's offsets, so a crash means a damaged file. */
static void give_up(struct image_module *module, int error)
{
	if (known(module->path))
		module->file = (struct fact){ FACT_UNREADABLE, error == EIO ? ENOEXEC : error };
}

static void lose_peermem(void *context, size_t step, int error, pid_t worker)
{
	const struct reading *reading = context;

	give_up(&reading->image->kernels[step].modules[MODULE_PEERMEM], error);
}

static void lose_module(void *context, size_t step, int error, pid_t worker)
{
	const struct reading *reading = context;

	give_up(&reading->image->kernels[step / MODULE_SLOTS].modules[step % MODULE_SLOTS], error);
}

static int check_kernels(const struct image_source *source, const struct image *image,
			 struct error *err)
{
	if (source->release && !image->kernel_count)
		return error_set(err, -ENOENT, "%s has no kernel \"%s\"%s%s", source->path,
				 source->release,
				 known(image->default_release) ? "; its default is " : "",
				 image->default_release.value);
	if (image->kernel_count == MAX_KERNELS)
		return error_set(err, -E2BIG, "%s has %d kernels or more; pick one with --kernel",
				 source->path, MAX_KERNELS);
	return 0;
}

int image_probe(const struct image_source *source, struct image *image, struct error *err)
{
	struct reading reading = { source, image, .err = err };
	struct job job = { .steps = ARRAY_SIZE(readers),
			   .context = &reading,
			   .run = run_reader,
			   .lost = lose_reader,
			   .keep_fd = source->root.root_fd,
			   .stall_ms = source->timeout_ms,
			   .deadline_ms = clock_now_ms() + source->timeout_ms };

	job_run_in_turn(&job);
	if (reading.result == 0)
		reading.result = check_kernels(source, image, err);
	if (reading.result < 0 || !image->kernel_count)
		return reading.result;
	if (libkmod_load(err) < 0)
		return -ELIBACC;

	/* peermem goes first, so that its exporters, which are large, are unpacked only once. */
	job.steps = image->kernel_count;
	job.run = run_peermem;
	job.lost = lose_peermem;
	job_run_in_turn(&job);

	job.steps = image->kernel_count * MODULE_SLOTS;
	job.run = run_module;
	job.lost = lose_module;
	job_run_together(&job);
	return 0;
}
