/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The DSCP map, ETS and PFC of a port that has none of them yet, as at each boot. They share one
 * message, since after every message the kernel reads all of the card's QoS again. The kernel does
 * not say which of them the card refused, but on such a port its state does.
 */
#pragma once

#include "fixups/writers/writers.h"

/* The changes, as they follow each other in the list of settings. */
enum first_qos_part {
	FIRST_MAP,
	FIRST_ETS,
	FIRST_PFC,
	FIRST_QOS_PARTS
};

/* Whether the `count` changes of a card begin with the parts. */
bool first_qos_begins(const struct function *function, const struct change *changes, size_t count);
/* Its `change` is the first of the parts. */
write_function first_qos_write;
/* After that, by its result: marks each part as written or failed, or leaves it as not tried. */
void first_qos_conclude(const struct function *function, struct change *parts, int r,
			struct error *err);
