// SPDX-License-Identifier: GPL-2.0-or-later
/* hwloc XML. It is loaded in a worker, as hwloc asserts on some damaged files. */
#include "probes/base/clock.h"
#include "probes/base/worker.h"
#include "probes/facts/models.h"
#include "probes/facts/strangers.h"
#include "probes/host/locality.h"
#include "probes/import/import.h"

#define MAX_NESTING 128
#define LOAD_TIMEOUT_MS 15000
#define WHAT_TO_RUN                                                                                \
	"run `lstopo --whole-io --of xml` on the node (with `--export-xml-flags v2` from hwloc 3 " \
	"on)"

/* Shared with the worker. */
struct load {
	const char *text;
	struct node *node;
	int result;
	struct error error;
};

static bool is_pci(hwloc_obj_t object)
{
	return object->type == HWLOC_OBJ_PCI_DEVICE ||
	       (object->type == HWLOC_OBJ_BRIDGE &&
		object->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_PCI);
}

/* A bridge's attributes begin with those of a device. */
static pci_address address_of(hwloc_obj_t object)
{
	const struct hwloc_pcidev_attr_s *pci = &object->attr->pcidev;

	return address_make(pci->domain, pci->bus, pci->dev & 0x1f, pci->func & 7);
}

static void copy_info(hwloc_obj_t object, const char *name, struct text *fact)
{
	const char *value = hwloc_obj_get_info_by_name(object, name);

	if (value)
		set_text(*fact, value);
}

static void read_ports(hwloc_obj_t device, struct nic *nic)
{
	for (nic->port_count = 0; nic->port_count < MAX_PORTS; nic->port_count++) {
		int64_t number = (int64_t)nic->port_count + 1;
		const char *state = hwloc_obj_get_info_by_name(
			device, str_format("Port%dState", (int)number).s);

		if (!state)
			return;
		nic->ports[nic->port_count] =
			(struct port){ .number = number_of(number),
				       .state = number_of(strtol(state, NULL, 10) & 0xf) };
	}
}

static void read_os_devices(hwloc_obj_t object, struct function *function)
{
	struct nic *nic = &function->nic;

	for (hwloc_obj_t child = object->io_first_child; child; child = child->next_sibling) {
		if (child->type != HWLOC_OBJ_OS_DEVICE || !child->name)
			continue;
		/* The type GPU is also that of a BMC's display, which has no render node. */
		function->computes |= child->attr->osdev.type == HWLOC_OBJ_OSDEV_COPROC ||
				      text_after(child->name, "renderD") ||
				      text_after(child->name, "rsmi");
		if (child->attr->osdev.type == HWLOC_OBJ_OSDEV_NETWORK && !known(nic->netdev)) {
			set_text(nic->netdev, child->name);
			if (function->class.value == CLASS_ETHERNET)
				copy_info(child, "Address", &nic->mac);
		}
		if (child->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS && !known(nic->rdma)) {
			set_text(nic->rdma, child->name);
			copy_info(child, "NodeGUID", &nic->guid);
			read_ports(child, nic);
		}
	}
}

static struct number numa_of(hwloc_topology_t topology, hwloc_obj_t object)
{
	hwloc_obj_t place = hwloc_get_non_io_ancestor_obj(topology, object);

	if (!place || !place->nodeset ||
	    (!place->parent && hwloc_bitmap_weight(place->nodeset) != 1))
		return number_of(-1);
	return number_of(hwloc_bitmap_first(place->nodeset));
}

static struct function describe(hwloc_topology_t topology, hwloc_obj_t object)
{
	const struct hwloc_pcidev_attr_s *pci = &object->attr->pcidev;
	struct function function = {
		.address = address_of(object),
		.vendor = number_of(pci->vendor_id),
		.device = number_of(pci->device_id),
		.subsystem = number_of(pci->subdevice_id),
		.class = number_of(object->type == HWLOC_OBJ_BRIDGE ? CLASS_PCI_BRIDGE
								    : pci->class_id),
		.numa = numa_of(topology, object),
	};

	set_absent(function.parent);
	if (is_pci(object->parent))
		function.parent = number_of(address_of(object->parent));
	if (pci->linkspeed > 0 && pci->linkspeed < 1000)
		function.bandwidth = number_of((int64_t)(pci->linkspeed * 1000));
	if (object->type == HWLOC_OBJ_BRIDGE)
		function.occupied = number_of(object->io_first_child != NULL);
	copy_info(object, "PCISlot", &function.slot);
	read_os_devices(object, &function);
	return function;
}

static int add_below(hwloc_topology_t topology, hwloc_obj_t object, struct load *load)
{
	hwloc_obj_t child = NULL;
	int r = 0;

	if (is_pci(object)) {
		struct function function = describe(topology, object);

		r = import_add(load->node, &function, &load->error);
	}
	while (r == 0 && (child = hwloc_get_next_child(topology, object, child)))
		r = add_below(topology, child, load);
	return r;
}

static int read_topology(hwloc_topology_t topology, struct load *load)
{
	struct host *host = &load->node->host;
	hwloc_obj_t root;
	int r;

	hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
	hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
	/* Loading after a failed set would describe the running machine. */
	if (hwloc_topology_set_xmlbuffer(topology, load->text, (int)strlen(load->text) + 1) < 0 ||
	    hwloc_topology_load(topology) < 0)
		return error_set(
			&load->error, -EBADMSG,
			"hwloc cannot read it: it is damaged or of a newer format; " WHAT_TO_RUN);
	if (!hwloc_get_next_pcidev(topology, NULL))
		return error_set(&load->error, -EBADMSG,
				 "this topology has no PCI devices; " WHAT_TO_RUN);
	root = hwloc_get_root_obj(topology);
	copy_info(root, "HostName", &host->name);
	copy_info(root, "OSRelease", &host->kernel);
	copy_info(root, "DMISysVendor", &host->vendor);
	copy_info(root, "DMIProductName", &host->product);
	copy_info(root, "DMIProductSerial", &host->serial);
	copy_info(root, "DMIChassisSerial", &host->chassis_serial);
	copy_info(root, "DMIBIOSVersion", &host->bios_version);
	r = add_below(topology, root, load);
	locality_fill(topology, load->node);
	return r;
}

static void run(void *context, size_t step)
{
	struct load *load = context;
	hwloc_topology_t topology;

	if (locality_topology_init(&topology) < 0) {
		load->result = error_set(&load->error, -ENOMEM, "cannot start hwloc");
		return;
	}
	load->result = read_topology(topology, load);
	hwloc_topology_destroy(topology);
}

static void lose(void *context, size_t step, int error, pid_t worker)
{
	struct load *load = context;

	if (error == STEP_CRASHED || error == STEP_STALLED)
		load->result = error_set(&load->error, -EBADMSG,
					 "hwloc gave up on it: it is damaged; " WHAT_TO_RUN);
	else
		load->result = error_set(&load->error, -error, "the worker that reads it %s",
					 step_loss_text(error).s);
}

/* hwloc's reader recurses without a limit. */
static bool nests_too_deep(const char *text)
{
	int depth = 0;

	for (; *text && depth <= MAX_NESTING; text++) {
		if (text[0] == '<' && text[1] != '!')
			depth += text[1] == '/' ? -1 : 1;
		else if (text[0] == '/' && text[1] == '>')
			depth--;
	}
	return depth > MAX_NESTING;
}

static int load_in_worker(const char *text, struct node *node, struct error *err)
{
	struct load *load = alloc_shared(sizeof(*load));
	struct job job = {
		.steps = 1,
		.context = load,
		.run = run,
		.lost = lose,
		.keep_fd = -1,
		.stall_ms = LOAD_TIMEOUT_MS,
		.deadline_ms = clock_now_ms() + LOAD_TIMEOUT_MS,
	};
	int r;

	load->text = text;
	load->node = node;
	node->host.origin = number_of(ORIGIN_HWLOC);
	job_run_in_turn(&job);
	r = load->result;
	if (r < 0)
		*err = load->error;
	free_shared(load, sizeof(*load));
	return r;
}

/* A file that lists one card's RDMA device would list another's. A bond has one for its card. */
static void note_missing_rdma(struct node *node)
{
	bool lists_rdma = false;

	for_each_function(function, node)
		lists_rdma |= known(function->nic.rdma);
	for_each_function(function, node)
		if (lists_rdma && known(function->nic.netdev) &&
		    !import_card_has_rdma(node, function))
			set_absent(function->nic.rdma);
}

int import_hwloc(const char *text, struct node *node, struct error *err)
{
	int r;

	if (nests_too_deep(text))
		return error_set(err, -E2BIG, "elements nest deeper than the limit of %d",
				 MAX_NESTING);
	r = load_in_worker(text, node, err);
	if (r == 0)
		r = node_build_tree(node, err);
	if (r == 0)
		r = strangers_identify(node, err);
	if (r < 0)
		return r;
	node_prune(node);
	note_missing_rdma(node);
	return 0;
}
