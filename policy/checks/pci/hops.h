/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The speed of one PCIe link, from both its ends, for pcie.link and pcie.capability. */
#pragma once

#include "policy/findings/paths.h"

/* For a source that has only one figure for a link. */
#define ON_THE_NODE_ADVICE                                                                         \
	"Run railhead on the node itself. There it can tell whether the link came up too slow or " \
	"the slot can do no more."

/* Each is 0 where it is not known. */
struct link {
	int64_t gen, width;
};

struct link hop_running(const struct hop *hop);
struct link hop_possible(const struct hop *hop);
bool is_gpu_link(const struct path_hop *path);
/* Both are in MB/s. */
bool bandwidth_falls_short(int64_t bandwidth, int64_t wanted);

/* "Gen5 x16" */
struct str link_name(struct link link);
struct str bandwidth_text(int64_t bandwidth);
/* ", on its link to ...", to end a message with. */
struct str hop_context_text(const struct judge *judge, const struct path_hop *path);
