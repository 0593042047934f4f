// SPDX-License-Identifier: GPL-2.0-or-later
/* What Debian's static archives call, and the portable program has no library for. */
#include <stddef.h>
#include <stdlib.h>
#include <sys/random.h>

void arc4random_buf(void *buffer, size_t size);
void *udev_new(void);
void *udev_unref(void *udev);
void *udev_device_new_from_subsystem_sysname(void *udev, const char *subsystem, const char *name);
void *udev_device_unref(void *device);
const char *udev_device_get_property_value(void *device, const char *key);

/* expat's hash salt, which is a few bytes. glibc has this call since 2.36, and also aborts. */
void arc4random_buf(void *buffer, size_t size)
{
	if (getrandom(buffer, size, 0) != (ssize_t)size)
		abort();
}

/* hwloc asks libudev only for the models of disks, and goes on without an answer. */

void *udev_new(void)
{
	return NULL;
}

void *udev_unref(void *udev)
{
	return NULL;
}

void *udev_device_new_from_subsystem_sysname(void *udev, const char *subsystem, const char *name)
{
	return NULL;
}

void *udev_device_unref(void *device)
{
	return NULL;
}

const char *udev_device_get_property_value(void *device, const char *key)
{
	return NULL;
}
