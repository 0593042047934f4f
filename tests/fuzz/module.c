// SPDX-License-Identifier: GPL-2.0-or-later
/* A cable module's memory: the lower half, and then the upper half of each page that matters. */
#include "policy/findings/optics.h"
#include "probes/nic/module_memory.h"
#include "tests/fuzz/fuzz.h"

#define HALF 128
#define LANES_PAGE 0x11

struct input {
	const uint8_t *data;
	size_t size;
};

static int read_input(const void *context, int page, int offset, size_t size, uint8_t *ret_bytes)
{
	const struct input *input = context;
	size_t start = (size_t)(page == LANES_PAGE ? 4 : page) * HALF + offset;

	/* The kernel refuses both. */
	if (offset / HALF != (offset + (int)size - 1) / HALF || (page && offset < HALF))
		abort();
	if (start + size > input->size)
		return -EIO;
	memcpy(ret_bytes, input->data + start, size);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { .data = data, .size = size };
	struct module_bus bus = { .read = read_input, .context = &input };
	AUTO_FREE struct nic *nic = alloc_zeroed(sizeof(*nic));

	if (module_memory_read(&bus, nic) < 0)
		return 0;
	module_find_fault(nic);
	module_name(nic);
	return 0;
}
