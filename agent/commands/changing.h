/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What apply and revert share: the lock, and the wait for links after a change. */
#pragma once

#include "agent/session/session.h"
#include "fixups/apply/apply.h"

#define CHANGING_OPTIONS \
	(OPTION(WAIT) | OPTION(FORCE) | OPTION(TOOL_TIMEOUT) | OPTION(LOCK_TIMEOUT))

/* Opens the session, and returns the descriptor that holds the lock. */
int changing_begin(struct session *session, const struct options *options,
		   struct workbench *ret_bench, struct error *err);
/* Without --wait there is something to wait for only at boot, or after a change. */
int64_t wait_deadline(const struct session *session, int64_t start_ms);
int await_links(struct session *session, int64_t start_ms, struct error *err);
/* A container's driver comes only after kubelet, which starts after the boot's apply. */
bool awaits_gpu_driver(const struct session *session);
