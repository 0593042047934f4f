// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/gid_family.h"

#include <arpa/inet.h>

#include "probes/extra.h"
#include "probes/rdma.h"

static void read_family(const struct dir *root, struct function *function)
{
	struct dir dir = rdma_dir(root, function);

	for_each_entry(port, function->nic.ports, function->nic.port_count) {
		struct str name = str_format("ports/%d/gids/%d", (int)port->number.value,
					     (int)function->nic.gid_index.value);
		struct in6_addr gid;

		if (port->state.value != STATE_ACTIVE ||
		    inet_pton(AF_INET6, read_text(&dir, name.s, FACT_UNSEEN).value, &gid) != 1 ||
		    IN6_IS_ADDR_UNSPECIFIED(&gid))
			continue;
		function->gid_is_ipv6 = number_of(!IN6_IS_ADDR_V4MAPPED(&gid));
		return;
	}
}

static void read_families(const struct machine *machine, struct node *node)
{
	for_each_function(function, node)
		if (known(function->nic.gid_index) && function_answers(function))
			read_family(&machine->root, function);
}

void gid_family_probe(const struct machine *machine, struct node *node)
{
	probe_extra(machine, node, read_families);
}
