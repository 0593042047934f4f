/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The terms of an `accept`, and what it measured. */
#pragma once

enum traffic_memory {
	MEMORY_HOST,
	MEMORY_GPU
};

enum gpu_path {
	PATH_PEERMEM,
	PATH_DMABUF,
	PATH_DATA_DIRECT
};

extern const char *const traffic_memory_names[], *const gpu_path_names[];

/* clang-format off */
#define ACCEPTANCE_FACTS(X) \
	X(flag, acceptance)		/* the run was an `accept` */ \
	X(text, traffic_peer, .is_label = true) /* the other node; absent in loopback */ \
	X(flag, traffic_with_self)	/* that node is this one */ \
	X(sentence, traffic_failure)	/* why no rail could be measured */ \
	X(number, least_bandwidth)	/* Mb/s; the limit of an `accept`, or else ... */ \
	X(number, least_share)		/* ... thousandths of a port's rate */ \
	X(number, most_latency)		/* ns */

#define TRAFFIC_FACTS(X) \
	/* Mb/s. Absent: it failed. Unreadable: it could not start */ \
	X(number, traffic_sent, .runs_on = true) \
	X(number, traffic_received, .runs_on = true) /* only with a peer */ \
	X(number, traffic_latency, .runs_on = true) /* ns */ \
	X(word, traffic_memory, .words = traffic_memory_names) \
	X(word, traffic_path, .words = gpu_path_names) /* to the GPU's memory */ \
	X(text, traffic_cpus, .is_label = true) /* to which perftest was pinned */ \
	X(sentence, traffic_failure)	/* why a figure is missing */ \
	/* counters that rose meanwhile. Absent: none did */ \
	X(sentence, traffic_errors, .runs_on = true) \
	/* those of faults that were mended on the way */ \
	X(sentence, traffic_retries, .runs_on = true)
/* clang-format on */
