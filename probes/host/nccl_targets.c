// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether the interface and the file that /etc/nccl.conf names are there. */
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/stat.h>

#include "probes/machine/reader.h"

static bool can_carry_sockets(const struct ifaddrs *interface)
{
	const struct sockaddr *address = interface->ifa_addr;

	return address && (address->sa_family == AF_INET || address->sa_family == AF_INET6) &&
	       interface->ifa_flags & IFF_RUNNING;
}

static void read_socket_interface(const struct reading *reading)
{
	struct host *host = &reading->node->host;
	struct ifaddrs *interfaces;
	bool found = false;

	if (getifaddrs(&interfaces) < 0) {
		set_unreadable(host->nccl_socket_found, errno);
		return;
	}
	for (const struct ifaddrs *each = interfaces; each && !found; each = each->ifa_next)
		found = can_carry_sockets(each) &&
			nccl_list_selects(host->nccl_socket_ifname.value, NCCL_MOST_INTERFACES,
					  each->ifa_name, NCCL_ANY_PORT);
	freeifaddrs(interfaces);
	host->nccl_socket_found = number_of(found);
}

static bool names_an_interface(const struct reading *reading)
{
	return known(reading->node->host.nccl_socket_ifname);
}

const struct reader nccl_socket_reader = {
	.name = "nccl_socket",
	.what = "the interfaces for NCCL's sockets",
	.facts = &nccl_socket_block,
	.pass = PASS_NETWORK,
	.subject = THE_NODE,
	.needs = WANT_HEALTH,
	.flags = LIVE_ONLY | TAKES_NETWORK_LOCK | OPTIONAL,
	.applies = names_an_interface,
	.read = read_socket_interface,
};

/* The units' sandbox puts an empty folder of mode 0 over /home, and root can enter even that. */
static bool is_hidden(const char *path)
{
	AUTO_FREE char *folder = must(strdup(path));
	struct stat info;

	for (char *end; (end = strrchr(folder, '/'));) {
		*end = '\0';
		if (stat(folder, &info) == 0)
			return !(info.st_mode & ACCESSPERMS);
	}
	return false;
}

static void read_topology_file(const struct reading *reading)
{
	struct host *host = &reading->node->host;
	int r = access(host->nccl_topo_file.value, F_OK) < 0 ? -errno : 0;

	/* A folder that this process may not enter says nothing of what a job would find. */
	if (r == 0 || r == -ENOTDIR || (r == -ENOENT && !is_hidden(host->nccl_topo_file.value)))
		host->nccl_topo_file_found = number_of(r == 0);
}

/* A relative path depends on the job, and a "?" may stand for a byte that was cleaned away. */
static bool names_a_topology_file(const struct reading *reading)
{
	const char *path = reading->node->host.nccl_topo_file.value;

	return *path == '/' && !strchr(path, '?');
}

const struct reader nccl_topology_reader = {
	.name = "nccl_topology",
	.what = "NCCL's topology file",
	.facts = &nccl_topology_block,
	.pass = PASS_DETAILS,
	.subject = THE_NODE,
	.needs = WANT_HEALTH,
	.flags = LIVE_ONLY | OPTIONAL,
	.applies = names_a_topology_file,
	.read = read_topology_file,
};
