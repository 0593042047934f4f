/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The DSCP map, ETS and PFC of a port that has none of them yet, as at each boot. They share one
 * message, since after every message the kernel reads all of the card's QoS again. The kernel does
 * not say which of them the card refused, but on such a port its state does.
 */
#pragma once

#include "fixups/writers/writers.h"

/*
 * How many of a card's `count` changes, from the first on, are these parts; or 0. A change of
 * global pause may be among them, which the caller must write first.
 */
size_t first_qos_length(const struct function *function, const struct change *changes,
			size_t count);
/* Its `change` is the first of those. */
write_function first_qos_write;
/* After that, by its result: marks each part as written or failed, or leaves it as not tried. */
void first_qos_conclude(const struct function *function, struct change *changes, int r,
			struct error *err);
