// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Preloaded before ibsim's library, which gives a process one card, named ibsim0. railhead asks
 * each card from a worker of its own, so each worker is attached to the simulated card
 * "HOST-DEVICE". libibmad, libibumad and the packets are real.
 */
#include <dlfcn.h>
#include <infiniband/mad.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct ibv_device **ibv_get_device_list(int *count);

static int attached;

struct ibmad_port *mad_rpc_open_port(char *device, int port, int *classes, int count)
{
	__typeof__(mad_rpc_open_port) *real = dlsym(RTLD_NEXT, "mad_rpc_open_port");
	char host[64] = "", card[128];

	gethostname(host, sizeof(host) - 1);
	snprintf(card, sizeof(card), "%s-%s", host, device);
	setenv("SIM_HOST", card, 1);
	attached = 1;
	return real("ibsim0", port, classes, count);
}

/* ibsim has room for ten clients, and learns of a client's end from an atexit() handler. */
void _exit(int status)
{
	if (attached) {
		attached = 0;
		exit(status);
	}
	for (;;)
		syscall(SYS_exit_group, status);
}

/* Its look at /sys/class/infiniband* would attach a worker that never says goodbye. */
struct ibv_device **ibv_get_device_list(int *count)
{
	return NULL;
}
