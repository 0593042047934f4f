/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "probes/facts/fact.h"

/* The kernel has powered the idle GPU down, and a question to its driver would power it up. */
static inline bool gpu_is_suspended(const struct dir *device)
{
	return text_equal(read_text(device, "power/runtime_status", FACT_UNSEEN).value,
			  "suspended");
}
