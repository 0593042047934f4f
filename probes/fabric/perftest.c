// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/fabric/perftest.h"

#define MOST_WORDS 32
#define MOST_COMPLAINTS 3
#define BITS_PER_MIB (INT64_C(8) << 20)
/* Counted from 0: "BW average" and "t_typical". */
#define BANDWIDTH_COLUMN 3
#define LATENCY_COLUMN 4
#define NO_SERVER_SIGN "Couldn't connect to"

/* clang-format off */
static const char *const complaint_signs[] = {
	"error", "fail", "couldn't", "unable", "cannot", "can't", "invalid", "unsupported",
	"not found", "mismatch", "no such", NULL
};
static const char *const tcp_signs[] = { NO_SERVER_SIGN, "Couldn't listen to port", NULL };
/* Old versions go on with the first GPU after the first of these. */
static const char *const cuda_signs[] = {
	"error from cuDeviceGetByPCIBusId", "cuDeviceGetByPCIBusId failed", "cuInit(0) returned",
	"init GPU", "no available device", "cuCtxCreate() error", "load CUDA library", NULL
};
/* clang-format on */

struct command_line {
	struct str words[MOST_WORDS];
	const char *argv[MOST_WORDS + 1];
	size_t count;
};

int perftest_find(struct perftest *ret_perftest, int64_t timeout_ms, struct error *err)
{
	struct program_result help;
	int r;

	if (!program_find("ib_write_bw", ret_perftest->bandwidth.s, sizeof(struct path)) ||
	    !program_find("ib_write_lat", ret_perftest->latency.s, sizeof(struct path)))
		return error_set(err, -ENOENT,
				 "perftest (ib_write_bw, ib_write_lat) is not installed");
	/* A rail's GPU is found by its address, whichever GPUs the caller was given. */
	unsetenv("CUDA_VISIBLE_DEVICES");
	/* It lists only the options that it was built with, and exits with 1 in some versions. */
	r = program_run((const char *[]){ ret_perftest->bandwidth.s, "--help", NULL }, timeout_ms,
			&help, err);
	ret_perftest->cuda = strstr(help.output, "--use_cuda_bus_id");
	ret_perftest->dmabuf = strstr(help.output, "--use_cuda_dmabuf");
	ret_perftest->data_direct = strstr(help.output, "--use_data_direct");
	ret_perftest->binds = strstr(help.output, "--bind_source_ip");
	return r;
}

static void add_word(struct command_line *line, struct str word)
{
	line->words[line->count] = word;
	line->argv[line->count] = line->words[line->count].s;
	line->count++;
}

#define add(line, ...) add_word(line, str_format(__VA_ARGS__))

static void add_bandwidth_options(struct command_line *line, const struct test_end *end)
{
	/*
	 * Several queue pairs, so that none is the limit. 4 MiB in flight cover 40 us at 800 Gb/s;
	 * with much more, a slow rail would still be filling its queues when the time is over.
	 */
	add(line, "--size=65536");
	add(line, "--qp=4");
	add(line, "--tx-depth=16");
	add(line, "--duration=%d", end->seconds);
	if (end->gpu)
		add(line, "--use_cuda_bus_id=%s", address_text(end->gpu->address).s);
	if (end->gpu && end->dmabuf)
		add(line, "--use_cuda_dmabuf");
	if (end->gpu && end->data_direct)
		add(line, "--use_data_direct");
}

int perftest_start(const struct perftest *perftest, const struct test_end *end, enum test test,
		   const char *server, struct program *ret_program, struct error *err)
{
	const struct nic *nic = &end->rail->nic;
	const struct port *port = nic_active_port(nic);
	struct sender sender = nic_sender(nic);
	struct command_line line = {
		.argv = { test == TEST_LATENCY ? perftest->latency.s : perftest->bandwidth.s },
		.count = 1,
	};

	add(&line, "--ib-dev=%s", sender.key);
	add(&line, "--ib-port=%d", port ? (int)port->number.value : 1);
	add(&line, "--port=%d", end->first_tcp_port + test);
	add(&line, "--CPU-freq");
	if (known(sender.gid_index))
		add(&line, "--gid-index=%d", (int)sender.gid_index.value);
	if (end->traffic_class >= 0)
		add(&line, "--tclass=%d", end->traffic_class);
	if (end->loopback && perftest->binds)
		add(&line, "--bind_source_ip=127.0.0.1");
	/* ib_write_lat polls its buffer with the CPU, and so cannot use a GPU's memory. */
	if (test != TEST_LATENCY)
		add_bandwidth_options(&line, end);
	if (test == TEST_RECEIVE)
		add(&line, "--reversed");
	if (server)
		add(&line, "%s", server);
	return program_start(line.argv, ret_program, err);
}

/* In thousandths; -1 unless the line is a row of numbers with that column. */
static int64_t column_of(char *line, int column)
{
	int64_t value = -1;
	char *rest;

	if (line[strspn(line, "0123456789. \t\r")])
		return -1;
	for (char *word = strtok_r(line, " \t\r", &rest); word;
	     word = strtok_r(NULL, " \t\r", &rest))
		if (column-- == 0)
			value = text_leading_thousandths(word);
	return value;
}

static bool holds_any(const char *text, const char *const *signs)
{
	while (*signs && !strcasestr(text, *signs))
		signs++;
	return *signs;
}

static int kind_of_failure(const char *output)
{
	if (holds_any(output, tcp_signs))
		return -ENOTCONN;
	return holds_any(output, cuda_signs) ? -ENODEV : -EIO;
}

static int explain(const struct program_result *result, struct error *err)
{
	AUTO_FREE char *copy = must(strdup(result->output));
	struct str complaints = { "" };
	size_t count = 0;

	for_each_line(line, copy)
		if (holds_any(line, complaint_signs) && count++ < MOST_COMPLAINTS)
			str_join(&complaints, "; ", "%s", text_trim(line));
	if (count)
		return error_set(err, kind_of_failure(result->output), "perftest says: %s",
				 complaints.s);
	if (result->exit_status)
		return error_set(err, kind_of_failure(result->output),
				 "perftest ended with status %d", result->exit_status);
	return error_set(err, -EBADMSG, "perftest printed no figure");
}

int perftest_figure(const struct program_result *result, enum test test, int64_t *ret_figure,
		    struct error *err)
{
	AUTO_FREE char *copy = must(strdup(result->output));
	char *table = strstr(copy, test == TEST_LATENCY ? "t_typical[usec]" : "BW average[");
	/* Its "MB" are MiB, as newer versions also print them. */
	bool in_mib = table && text_after(table, "BW average[M");
	int64_t figure = -1;

	if (!table || result->exit_status || holds_any(result->output, cuda_signs))
		return explain(result, err);
	for_each_line(line, table) {
		int64_t value =
			column_of(line, test == TEST_LATENCY ? LATENCY_COLUMN : BANDWIDTH_COLUMN);

		if (value >= 0 && value <= NUMBER_MAX)
			figure = value;
	}
	if (figure < 0)
		return explain(result, err);
	*ret_figure = in_mib ? figure * BITS_PER_MIB / 1000000000 : figure;
	return 0;
}

bool perftest_found_no_server(const struct program_result *result)
{
	return result->exit_status && strstr(result->output, NO_SERVER_SIGN);
}
