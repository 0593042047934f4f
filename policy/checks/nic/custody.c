// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/checks/nic/custody.h"

#define RELEASE_ADVICE                                                                           \
	"If no pod is using it, end what keeps that namespace alive (see `lsns -t net` and `ip " \
	"netns`), and the kernel gives it back."

static void note_stranded(struct judge *judge, const struct function *function)
{
	struct finding *finding = note(judge, STATUS_FAIL, function,
				       "has its interface %s here, and its RDMA device was left "
				       "in another network namespace",
				       function->nic.netdev.value);

	contrast(finding, str_format("in two namespaces"), str_format("in one namespace"));
	advise(finding,
	       RELEASE_ADVICE
	       " Or run `devlink dev reload pci/%s`, and bring the interface up again.",
	       address_text(function->address).s);
}

static void note_stranded_vf(struct judge *judge, const struct function *function,
			     const struct port_vfs *vfs)
{
	struct finding *finding = note(judge, vfs->usable ? STATUS_WARN : STATUS_FAIL, function,
				       "has a VF, %s, whose RDMA device was left in another "
				       "network namespace",
				       vfs->stranded);

	contrast(finding, str_format("in two namespaces"), str_format("in one namespace"));
	advise(finding, RELEASE_ADVICE " Or unbind the VF from its driver, and bind it again.");
}

/* The pod may want plain Ethernet, so this only warns. */
static void note_lone_netdev(struct judge *judge, const struct function *function)
{
	struct finding *finding = note(judge, STATUS_WARN, function,
				       "has its RDMA device here and its interface in another "
				       "network namespace, so in exclusive mode neither has RoCE");

	contrast(finding, str_format("in two namespaces"), str_format("in one namespace"));
	advise(finding, "A pod needs both: add the RDMA plugin to its network. " RELEASE_ADVICE);
}

/* Of a port whose RDMA device is here. */
static bool note_what_is_away(struct judge *judge, const struct fabric_port *port,
			      enum custody custody)
{
	const struct function *function = port->function;
	struct port_vfs vfs = port_vfs(judge->layout, port);

	if (custody == CUSTODY_NETDEV_LENT && is_true(judge->node->host.rdma_exclusive))
		note_lone_netdev(judge, function);
	else if (custody == CUSTODY_NETDEV_LENT)
		note(judge, STATUS_PASS, function,
		     "has its RDMA device; its interface is lent to another network namespace");
	else if (vfs.stranded)
		note_stranded_vf(judge, function, &vfs);
	else
		return false;
	return true;
}

bool note_custody(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	enum custody custody = function_custody(judge->node, function);

	if (custody == CUSTODY_STRANDED)
		note_stranded(judge, function);
	else if (custody == CUSTODY_ALL_LENT)
		note_skip(judge, WHY_NOT_IN_SOURCE, function,
			  "is lent to another network namespace, such as a pod's: only its PCIe "
			  "side can be checked from here");
	else
		return known(function->nic.rdma) && note_what_is_away(judge, port, custody);
	return true;
}
