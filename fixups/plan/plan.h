/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The changes that would make a node fit its policy. Pure. */
#pragma once

#include "fixups/plan/change.h"

/* A change is tried once a run: what fails, or is undone, is reported and not fought over. */
bool plan_may_change(const struct layout *layout, const struct changes *changes,
		     const struct setting *setting, pci_address address);
/* All but link types. Appends in address order, so that each card's changes lie together. */
void plan_settings(const struct layout *layout, enum stage stage, bool force,
		   struct changes *changes);
/*
 * Where buffers are set by hand, mlx5 reckons their headroom while PFC has the link down, and so
 * for the slowest speed. Sent the same PFC, it reckons again and writes only on difference. This
 * plans that for each lossless port whose link is up, unless the changes that are `done` have
 * shown that its buffers are the firmware's.
 */
void plan_headroom(const struct layout *layout, const struct changes *done,
		   struct changes *changes);
