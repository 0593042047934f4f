// SPDX-License-Identifier: GPL-2.0-or-later
/* Which kernels an image holds. */
#include <ctype.h>

#include "probes/image/readers.h"

int release_compare(const char *a, const char *b)
{
	size_t same = 0;

	while (a[same] && a[same] == b[same])
		same++;
	/* Where a field begins, a number is newer than a word; strverscmp has it the other way. */
	if (same && ispunct((unsigned char)a[same - 1]) &&
	    !isdigit((unsigned char)a[same]) != !isdigit((unsigned char)b[same]))
		return isdigit((unsigned char)a[same]) ? 1 : -1;
	return strverscmp(a, b);
}

static int compare_releases(const void *a, const void *b)
{
	return release_compare(*(char *const *)a, *(char *const *)b);
}

struct image_kernel *image_add_kernel(const struct image_source *source, struct image *image,
				      const char *release)
{
	struct image_kernel *added = &image->kernels[image->kernel_count];

	for_each_entry(kernel, image->kernels, image->kernel_count)
		if (text_equal(kernel->release.value, release))
			return kernel;
	if (image->kernel_count == MAX_KERNELS ||
	    (source->release && !text_equal(source->release, release)))
		return NULL;
	image->kernel_count++;
	set_text(added->release, release);
	return added;
}

static void read_configuration(const struct dir *root, const struct dir *folder,
			       struct image_kernel *kernel)
{
	AUTO_FREE char *text =
		image_file(root, str_format("boot/config-%s", kernel->release.value).s, NULL);

	if (!text)
		text = image_file(folder, "config", NULL);
	kernel->defaults_to_passthrough =
		text && strstr(text, "CONFIG_IOMMU_DEFAULT_PASSTHROUGH=y");
}

void kernels_read(const struct image_source *source, struct image *image)
{
	const struct dir *root = &source->root;
	struct dir modules = dir_at(root, "lib/modules");
	AUTO(listing_free)
	struct listing releases = image_list(&modules, "*", &image->kernels_unread);
	bool default_has_file = false;

	sort_array(releases.names, releases.count, compare_releases);
	for_each_entry(release, releases.names, releases.count) {
		struct dir folder = dir_at(root, "lib/modules/%s", *release);
		bool has_file = dir_has(root, str_format("boot/vmlinuz-%s", *release).s) ||
				dir_has(&folder, "vmlinuz");
		struct image_kernel *kernel;

		/* Headers and removed kernels leave folders. A netboot image has no vmlinuz. */
		if (!has_file && !dir_has(&folder, "kernel"))
			continue;
		/* The newest comes last, and boot loaders take it unless told otherwise. */
		if (has_file || !default_has_file)
			set_text(image->default_release, *release);
		default_has_file |= has_file;
		kernel = image_add_kernel(source, image, *release);
		if (kernel)
			read_configuration(root, &folder, kernel);
	}
}
