// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/settings/gpudirect.h"

#include "probes/base/version.h"
#include "probes/facts/makers.h"
#include "probes/facts/models.h"

bool gpu_driver_is_awaited(const struct layout *layout)
{
	bool unbound = false;

	if (layout->policy->drivers != DRIVERS_CONTAINER)
		return false;
	for_each_gpu(gpu, layout) {
		const char *module = gpu_driver_of(gpu->function);

		if (module && text_equal(gpu->function->driver.value, module))
			return false;
		unbound |= absent(gpu->function->driver);
	}
	return unbound;
}

bool gpudirect_applies(const struct layout *layout)
{
	bool nvidia_gpu = false, nvidia_rail = false;

	if (layout->platform->traits & PLATFORM_NO_GPUDIRECT)
		return false;
	for_each_gpu(gpu, layout)
		nvidia_gpu |= gpu->function->vendor.value == VENDOR_NVIDIA;
	for_each_rail(rail, layout)
		nvidia_rail |= rail->function->vendor.value == VENDOR_MELLANOX;
	return nvidia_gpu && (nvidia_rail || layout->policy->gpudirect != GPUDIRECT_ANY);
}

bool peermem_is_loaded(const struct node *node)
{
	return is_true(node->modules.nvidia_peermem) || is_true(node->modules.nv_peer_mem);
}

const struct function *rail_without_dmabuf(const struct layout *layout)
{
	for_each_rail(rail, layout)
		if (is_false(rail->function->nic.takes_dmabuf))
			return rail->function;
	return NULL;
}

/* Unseen where none was asked. */
static struct number rails_take_dmabuf(const struct layout *layout)
{
	struct number answer = { 0 };

	if (rail_without_dmabuf(layout))
		return number_of(false);
	for_each_rail(rail, layout)
		if (!known(answer) && !unseen(rail->function->nic.takes_dmabuf))
			answer = rail->function->nic.takes_dmabuf;
	return answer;
}

static struct number kernel_has_dmabuf(const struct text *release)
{
	if (!known(*release))
		return (struct number){ .is = release->is };
	if (version_compare(release->value, DMABUF_FIRST_KERNEL) >= 0)
		return number_of(true);
	/* Red Hat takes new RDMA code into its kernels and keeps their number. */
	return strstr(release->value, ".el8") ? (struct number){ 0 } : number_of(false);
}

struct number dmabuf_is_usable(const struct layout *layout)
{
	const struct host *host = &layout->node->host;
	struct number rails = rails_take_dmabuf(layout);

	if (unseen(rails))
		rails = kernel_has_dmabuf(&host->kernel);
	if (absent(host->nvidia_open) || is_false(host->nvidia_open))
		return number_of(false);
	return is_true(rails) ? host->nvidia_open : rails;
}

bool rail_prefers_dmabuf(const struct layout *layout, const struct fabric_port *rail)
{
	struct number own = rail->function->nic.takes_dmabuf;

	if (layout->policy->gpudirect == GPUDIRECT_PEERMEM)
		return false;
	return known(own) ? own.value : is_true(dmabuf_is_usable(layout));
}

bool gpudirect_needs_peermem(const struct layout *layout)
{
	int wanted = layout->policy->gpudirect;

	/* The old module and the new must not be loaded together. */
	if (!gpudirect_applies(layout) || is_true(layout->node->modules.nv_peer_mem))
		return false;
	/* A driver that does not tell its version may not need the module, and may hang. */
	if (wanted == GPUDIRECT_ANY && unreadable(dmabuf_is_usable(layout)))
		return false;
	return wanted == GPUDIRECT_PEERMEM ||
	       (wanted == GPUDIRECT_ANY && !is_true(dmabuf_is_usable(layout)));
}
