/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the values in /etc/nccl.conf would do to a job on this node. */
#pragma once

#include "policy/findings/check.h"

struct nccl_variable {
	const char *name;
	/* Notes what is wrong with its value, or returns NULL. */
	struct finding *(*judge)(struct judge *judge);
};

/* Ends with an empty row. */
extern const struct nccl_variable nccl_variables[];
