// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/accept/trial.h"

#include <hwloc.h>
#include <sched.h>

#include "agent/cli/console.h"
#include "policy/findings/acceptance.h"
#include "policy/findings/check.h"
#include "policy/settings/gpudirect.h"
#include "policy/settings/qos.h"
#include "probes/base/clock.h"
#include "probes/fabric/traffic_counters.h"
#include "probes/facts/link.h"
#include "probes/facts/models.h"

/* For perftest to start, CUDA above all, whatever the limit for tools is. */
#define START_MS 10000
#define LONGEST_SLACK_MS 50000

/* As NCCL would. A perftest without DMA-BUF may still use peermem, and the report says so. */
void trial_choose_memory(struct trial *trial)
{
	const struct layout *layout = trial->session->layout;
	const struct perftest *perftest = &trial->perftest;

	if (layout->platform->traits & PLATFORM_NO_GPUDIRECT)
		return;
	for_each_sound_rail(rail, trial) {
		const struct fabric_port *port = layout_port(layout, rail->function);
		struct test_end *end = &rail->end;

		end->data_direct = port->dma != port->function;
		end->dmabuf = end->data_direct || layout->policy->gpudirect == GPUDIRECT_DMABUF ||
			      !peermem_is_loaded(layout->node) ||
			      (perftest->dmabuf && rail_prefers_dmabuf(layout, port));
		if (rail->gpu && rail->gpu->vendor.value == VENDOR_NVIDIA && perftest->cuda &&
		    (perftest->dmabuf || !end->dmabuf) &&
		    (perftest->data_direct || !end->data_direct))
			end->gpu = rail->gpu;
	}
}

static int traffic_class_of(const struct layout *layout, const struct nic *nic)
{
	if (nic->link_type.value != LINK_ETHERNET)
		return UNSET;
	if (layout->policy->roce.present)
		return qos_tos(layout->policy, USER_NCCL);
	return known(layout->node->host.nccl_tc) ? (int)layout->node->host.nccl_tc.value : UNSET;
}

/* NULL for a rail that a program on the host can send on. */
static const char *why_it_cannot_send(const struct layout *layout, const struct fabric_port *port)
{
	const struct nic *nic = &port->function->nic;

	if (function_is_lent(layout->node, port->function))
		return "it is lent to another network namespace";
	/* A second plane or bond member, and a card that libibverbs does not drive. */
	if (port_sender(layout, port) != port->function || !known(*nic_sender(nic).rdma))
		return "it has no RDMA device of its own";
	if (known(nic_sender(nic).gid_index))
		return NULL;
	if (is_true(nic->switchdev) || absent(nic->gid_index))
		return "it has no address on the host";
	return NULL;
}

void trial_plan(struct trial *trial)
{
	const struct session *session = trial->session;
	const struct layout *layout = session->layout;
	const struct fabric_port *ports[MAX_NICS];

	trial->count = rails_in_order(layout, ports);
	for (size_t i = 0; i < trial->count; i++) {
		struct function *function = node_find(session->node, ports[i]->function->address);
		struct trial_rail *rail = &trial->rails[i];

		*rail = (struct trial_rail){
			.function = function,
			.gpu = rail_gpu(layout, ports[i]),
			.end = { .rail = function,
				 .traffic_class = traffic_class_of(layout, &function->nic),
				 .seconds = trial->seconds,
				 .first_tcp_port = trial_tcp_port(trial, i) },
			.sound = !acceptance_obstacle(layout, &session->findings, ports[i]),
		};
		if (rail->sound && why_it_cannot_send(layout, ports[i])) {
			rail->sound = false;
			set_text(function->nic.traffic_failure,
				 why_it_cannot_send(layout, ports[i]));
		}
	}
}

int trial_tcp_port(const struct trial *trial, size_t rail)
{
	return trial->port + 1 + (int)rail * TEST_COUNT;
}

int64_t trial_test_ms(const struct trial *trial)
{
	return trial->seconds * MS_PER_SECOND + START_MS +
	       MIN(trial->limits->tool_ms, LONGEST_SLACK_MS);
}

static size_t read_counters(struct trial *trial, struct traffic_counters *counters)
{
	size_t count = 0;

	for_each_sound_rail(rail, trial) {
		counters[count].rail = rail->function;
		counters[count++].gpu = rail->gpu;
	}
	traffic_counters_read(&trial->session->machine, counters, count);
	return count;
}

void trial_begin(struct trial *trial)
{
	trial->counters = alloc_shared(2 * trial->count * sizeof(*trial->counters));
	read_counters(trial, trial->counters);
}

void trial_end(struct trial *trial)
{
	struct traffic_counters *before = trial->counters, *after;
	size_t count;

	if (!before)
		return;
	after = before + trial->count;
	count = read_counters(trial, after);
	for (size_t i = 0; i < count; i++)
		traffic_counters_compare(&before[i], &after[i]);
	free_shared(before, 2 * trial->count * sizeof(*before));
	trial->counters = NULL;
}

/* Memory follows the CPUs that first touch it. A job's cpuset may hold none of the rail's. */
static void move_to_cpus_of(const struct dir *root, struct function *rail)
{
	struct dir dir = function_dir(root, rail->address);
	hwloc_bitmap_t near = must(hwloc_bitmap_alloc());
	char list[4096];
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	if (dir_read_text(&dir, "local_cpulist", list, sizeof(list)) > 0 &&
	    hwloc_bitmap_list_sscanf(near, list) == 0)
		for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
			if (hwloc_bitmap_isset(near, cpu))
				CPU_SET(cpu, &cpus);
	hwloc_bitmap_free(near);
	if (CPU_COUNT(&cpus) && sched_setaffinity(0, sizeof(cpus), &cpus) == 0)
		set_text(rail->nic.traffic_cpus, list);
	else
		set_absent(rail->nic.traffic_cpus);
}

int trial_start(const struct trial *trial, struct trial_rail *rail, enum test test,
		const char *server, struct program *ret_program, struct error *err)
{
	cpu_set_t own;
	bool can_return = sched_getaffinity(0, sizeof(own), &own) == 0;
	int r;

	move_to_cpus_of(&trial->session->machine.root, rail->function);
	r = perftest_start(&trial->perftest, &rail->end, test, server, ret_program, err);
	if (can_return)
		sched_setaffinity(0, sizeof(own), &own);
	return r;
}

static enum gpu_path path_of(const struct test_end *end)
{
	if (end->data_direct)
		return PATH_DATA_DIRECT;
	return end->dmabuf ? PATH_DMABUF : PATH_PEERMEM;
}

static struct number *figure_of(struct trial_rail *rail, enum test test)
{
	struct nic *nic = &rail->function->nic;

	nic->traffic_memory = number_of(rail->end.gpu ? MEMORY_GPU : MEMORY_HOST);
	if (rail->end.gpu)
		nic->traffic_path = number_of(path_of(&rail->end));
	if (test == TEST_LATENCY)
		return &nic->traffic_latency;
	return test == TEST_SEND ? &nic->traffic_sent : &nic->traffic_received;
}

bool trial_record_failure(struct trial_rail *rail, enum test test, int error, const char *why)
{
	struct number *figure = figure_of(rail, test);

	if (error == -ENOTCONN || error == -ENODEV)
		set_unreadable(*figure, error);
	else
		set_absent(*figure);
	set_text(rail->function->nic.traffic_failure, why);
	console_log("%s: %s", rail->function->nic.rdma.value, why);
	return false;
}

bool trial_record(struct trial_rail *rail, enum test test, const struct program_result *result)
{
	static const char *const verbs[] = { "sent", "received", "has a latency of" };
	struct error cause;
	int64_t figure;
	int r = perftest_figure(result, test, &figure, &cause);

	if (r < 0)
		return trial_record_failure(rail, test, r, cause.message);
	*figure_of(rail, test) = number_of(figure);
	console_log("%s %s %s", rail->function->nic.rdma.value, verbs[test],
		    test == TEST_LATENCY ? latency_text(figure).s : rate_text(figure).s);
	return true;
}
