/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds a run's news to the history. No verdict rests on it, so a failure is not told. */
#pragma once

#include "agent/session/session.h"

/* What the run has changed; and if its report is the published one, what it has found. */
void history_record(const struct session *session, bool is_published);
/* For a Slurm hook that has drained or undrained the node: that, after what it has found. */
void history_record_drain(const struct session *session, bool drained, const char *reason,
			  const char *outlook);
/* `address` is UNSET for the node. */
void history_record_clear(const struct session *session, pci_address address, const char *name);
