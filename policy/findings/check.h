/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The row that describes a check, and what the checks' functions share. */
#pragma once

#include <stdarg.h>

#include "policy/findings/acceptance.h"
#include "policy/findings/findings.h"
#include "policy/roles/ports.h"
#include "policy/roles/shortage.h"

struct judge {
	const struct layout *layout;
	const struct node *node;
	const struct policy *policy;
	const struct check *check;
	struct findings *findings;
	const struct image *image; /* in place of the layout and the node */
	const struct image_kernel *kernel;
};

struct check {
	enum check_id id;
	void (*judge_node)(struct judge *judge);
	void (*judge_port)(struct judge *judge, const struct fabric_port *port);
	void (*judge_kernel)(struct judge *judge); /* for each kernel of an image */
	enum scope scope;
	bool can_fail;
	bool settles;	     /* worth waiting for after a boot or a change */
	bool rests_on_pairs; /* a wrong guess at the roles would make it blame a sound device */
	bool needs_traffic;  /* runs only in `accept` */
	int step;	     /* of `accept`, that it is shown under: IN_STEP() */
	bool stops_traffic;  /* its failure would make a rail's measured figures meaningless */
	bool asks_fabric;   /* so a job's prolog, which sends nothing, cannot find all its faults */
	bool follows_apply; /* it may fail for a while as `apply` works */
	bool is_local; /* its failure is surely this node's own, and passes the brake on drains */
	bool is_hardware; /* a failure that keeps coming back is held until `railhead clear` */
	const char *finds, *reads, *matters, *mend;
};

static inline const char *check_name(const struct check *check)
{
	return check_names[check->id];
}

/* The message is put after the subject's name. The result is valid until the next note. */
struct finding *note(struct judge *judge, enum status status, const struct function *subject,
		     const char *format, ...) PRINTF_LIKE(4);
struct finding *vnote(struct judge *judge, enum status status, const struct function *subject,
		      const char *format, va_list args) __attribute__((format(printf, 4, 0)));
void note_skip(struct judge *judge, enum why why, const struct function *subject,
	       const char *format, ...) PRINTF_LIKE(4);
void advise(struct finding *finding, const char *format, ...) PRINTF_LIKE(2);
void contrast(struct finding *finding, struct str found, struct str wanted);
/* Notes a fact that is unreadable or not in this source, and returns whether it was. */
bool note_if_unread(struct judge *judge, const struct function *subject, struct fact is,
		    const char *what);
/*
 * Notes that an earlier check has a finding on this device which weighs as much as one of `status`
 * would here, and returns whether it has.
 */
bool note_if_told(struct judge *judge, enum check_id id, const struct function *subject,
		  enum status status);
/* Notes a port that is lent to another network namespace, and returns whether it was. */
bool note_if_lent(struct judge *judge, const struct function *subject, const char *what);
/* Notes a device that is gone, or whose config space is unread, and returns whether it was. */
bool note_if_dead(struct judge *judge, const struct function *function);
/* Notes the PCI functions whose IDs could not be read, after `lead`. */
struct finding *note_unidentified(struct judge *judge, const char *lead);
/* Notes a read of the device that did not end. What was read of it is still to be judged. */
void note_lost_read(struct judge *judge, enum status status, const struct function *function);

/* `kib` is negative for no limit. */
void note_slurmd_memlock(struct judge *judge, int64_t kib, const char *holder);
