// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/locality.h"

#include "probes/base/clock.h"
#include "probes/base/worker.h"

struct request {
	const struct machine *machine;
	struct node *node;
};

int locality_topology_init(hwloc_topology_t *ret_topology)
{
	/* Variables such as HWLOC_XMLFILE would redirect it, and its plugins start GPU drivers. */
	clearenv();
	setenv("HWLOC_PLUGINS_PATH", "", 1);
	return hwloc_topology_init(ret_topology) < 0 ? -ENOMEM : 0;
}

void locality_fill(hwloc_topology_t topology, struct node *node)
{
	for_each_function(function, node) {
		hwloc_obj_t numa = NULL, package;
		struct str cpus;

		if (known(function->numa) && function->numa.value >= 0)
			numa = hwloc_get_numanode_obj_by_os_index(topology, function->numa.value);
		if (!numa || function->kind.value == KIND_BRIDGE ||
		    hwloc_bitmap_iszero(numa->cpuset))
			continue;
		if (hwloc_bitmap_list_snprintf(cpus.s, sizeof(cpus.s), numa->cpuset) <
		    (int)sizeof(function->cpus.value))
			set_text(function->cpus, cpus.s);
		package = hwloc_get_next_obj_covering_cpuset_by_type(topology, numa->cpuset,
								     HWLOC_OBJ_PACKAGE, NULL);
		if (package && package->os_index <= NUMBER_MAX)
			function->package = number_of(package->os_index);
	}
}

static void load(void *context, size_t step)
{
	const struct request *request = context;
	hwloc_topology_t topology;

	if (locality_topology_init(&topology) < 0)
		return;
	/* Without "stop", a tree that hwloc cannot read is answered with this machine's CPU. */
	setenv("HWLOC_COMPONENTS", "linux,stop", 1);
	if (!request->machine->root.live)
		setenv("HWLOC_FSROOT", request->machine->root_path, 1);
	hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
	/* The machine's CPUs, not just those of the caller's cgroup. */
	hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
	if (hwloc_topology_load(topology) == 0)
		locality_fill(topology, request->node);
	hwloc_topology_destroy(topology);
}

/* The facts stay unseen, and no check needs them. */
static void lose(void *context, size_t step, int error, pid_t worker)
{
}

void locality_probe(const struct machine *machine, struct node *node)
{
	struct request request = { machine, node };
	struct job job = { 1,
			   &request,
			   load,
			   lose,
			   -1,
			   machine->timeout_ms,
			   clock_now_ms() + machine->timeout_ms };

	job_run_in_turn(&job);
}
