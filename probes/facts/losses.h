/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads that did not end. The facts that they were to give are unreadable, and marked as lost. */
#pragma once

/* clang-format off */
#define NODE_LOSS_FACTS(X) \
	X(number, unreached_reads, .runs_on = true) /* for which no time was left */ \
	X(flag, own_trouble)		/* a read was lost for a cause in railhead or its policy */ \
	/* of the node's own facts, each with its cause */ \
	X(sentence, lost_reads, .runs_on = true) \
	/* the same, of facts that cannot make it unfit */ \
	X(sentence, lost_optional_reads, .runs_on = true)

#define DEVICE_LOSS_FACTS(X) \
	X(sentence, lost_read, .runs_on = true) /* the first, with its cause */ \
	X(flag, card_stalled)		/* a read of one of its card's functions hangs */
/* clang-format on */
