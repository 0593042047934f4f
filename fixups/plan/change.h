/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One setting of one device going from one value to another, and what became of it. */
#pragma once

#include "policy/settings/settings.h"

enum result {
	RESULT_PLANNED,
	RESULT_APPLIED,
	RESULT_PENDING_REBOOT,
	RESULT_REFUSED,
	RESULT_FAILED
};

extern const char *const result_names[];

/* Takes the device's address. */
#define RELOAD_ADVICE                                                                           \
	"the driver has lost track of its DSCP entries, so reboot the node; where the receive " \
	"buffers were never set by hand, `devlink dev reload pci/%s` is enough"

struct change {
	const struct setting *setting;
	pci_address address; /* UNSET for the whole node */
	struct value from, to;
	enum result result;
	bool written;	    /* by this run */
	bool abandoned;	    /* its write never returned, and may still take effect */
	bool held_up;	    /* not made, or taken back, only because another change was not made */
	bool moot;	    /* its device or its setting is gone, so it holds nothing up */
	bool puts_back;	    /* an old value */
	bool only_headroom; /* PFC is right, and is sent again for the sake of its buffers */
	bool dropped_live_link;
	struct byte_list old_priority_buffer; /* the port's, from before the write */
	enum reboot reboot;		      /* what the firmware asked for */
	char detail[512];		      /* the cause, and the way on */
};

struct changes {
	struct change *list;
	size_t count;
};

#define for_each_change(it, changes) for_each_entry(it, (changes)->list, (changes)->count)

/* A planned change. The result is valid until the next one is added. */
struct change *changes_add(struct changes *changes, const struct setting *setting,
			   pci_address address, const struct value *from, const struct value *to);
void changes_free(struct changes *changes);
void change_end(struct change *change, enum result result, const char *format, ...) PRINTF_LIKE(3);

struct change *changes_find(const struct changes *changes, const struct setting *setting,
			    pci_address address);
size_t changes_count_planned(const struct changes *changes);

/* Reads the setting of a change that was written. Where it cannot, the change has failed. */
bool change_read_back(struct change *change, const struct node *node, struct value *ret_found);

/* Also after a failure, which may have come when the link was down already. */
bool change_may_have_dropped_link(const struct change *change);

/* NULL for a setting of the whole node, and for a device that is not there. */
const struct function *change_function(const struct change *change, const struct node *node);
/* The address, or "node". */
struct str change_subject(const struct change *change);
