/* SPDX-License-Identifier: GPL-2.0-or-later */
/* /etc/nccl.conf as NCCL reads it: nothing is trimmed or unquoted, and the first line wins. */
#pragma once

#include "probes/facts/node.h"

#define NCCL_CONF "/etc/nccl.conf"
#define NCCL_CONF_LIMIT (1 << 20)
#define NCCL_BLOCK_BEGIN "# BEGIN railhead"
#define NCCL_BLOCK_END "# END railhead"
#define NCCL_TC_KEY "NCCL_IB_TC="

/* Fills the block `nccl` from the file's bytes. */
void nccl_conf_parse(const char *bytes, size_t size, struct host *host);
