/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the checks found, and the verdict that follows from it. */
#pragma once

#include "policy/roles/layout.h"

/* The worst last. */
enum status {
	STATUS_PASS,
	STATUS_SKIP,
	STATUS_WARN,
	STATUS_UNKNOWN,
	STATUS_FAIL
};
enum verdict {
	VERDICT_READY,
	VERDICT_DEGRADED,
	VERDICT_REBOOT_REQUIRED,
	VERDICT_NOT_READY
};

/* Why a check was skipped, for code that must tell: no code reads a finding's message. */
enum why {
	WHY_NOT_APPLICABLE,
	WHY_NOT_IN_SOURCE,
	WHY_NOT_ASKED, /* this run did not or could not put the question to the fabric */
	WHY_TURNED_OFF,
	WHY_TOLD_ELSEWHERE, /* another check has the finding that matters */
};

extern const char *const status_names[], *const verdict_names[];

struct check;

struct finding {
	const struct check *check;
	enum status status;
	enum why why;
	const struct function *subject; /* NULL for the whole node */
	const char *kernel;		/* the release, where it is about one kernel of an image */
	bool blocks;			/* the node is not ready because of it */
	bool awaits_reboot;		/* and a reboot should mend it */
	bool awaits_driver;		/* it is unknown until a container has loaded the driver */
	bool is_settled;		/* no waiting mends it, unlike others of its check */
	bool tells_loss;		/* it says why a read did not end */
	bool follows_loss;		/* it is unknown for want of such a read */
	bool is_a_hang;			/* a failure that rests on one read which has not ended */
	bool explains_port;		/* while it blocks, later checks leave its port alone */
	bool could_only_warn;		/* it is unknown, and blocks only where a warning would */
	bool own_trouble;	    /* it is unknown for want of memory, descriptors or a tool */
	bool dead;		    /* the device has fallen off the bus */
	bool is_local, is_hardware; /* as its check says, unless the finding knows better */
	bool fatal;		    /* the node stays drained until `railhead clear` */
	bool may_be_normal;	    /* a warning that sound hardware gives too */
	bool keeps_drain;	    /* a skip behind which an earlier failure may still be */
	struct str found, wanted;
	char message[640];
	size_t name_length; /* of the subject's name, with which the message starts */
	char *advice;	    /* allocated, as most have none and a few name a hundred bridges */
};

struct findings {
	struct finding *list;
	size_t count;
	enum verdict verdict;
	enum reboot reboot;
	const struct finding *cause; /* of the verdict, or NULL when ready */
	char reason[768];
};

#define for_each_finding(it, findings) for_each_entry(it, (findings)->list, (findings)->count)

void findings_free(struct findings *findings);

/* The status that a warning or a failure has under this weight. */
enum status status_weighed(enum status status, enum weight weight);
/* Gives it that status, and decides whether it blocks. */
void finding_weigh(struct finding *finding, enum weight weight);
/* Sets the verdict and its reason. */
void findings_conclude(struct findings *findings, struct str if_ready);

/* Whether an `apply` that is under way could be its cause. */
bool finding_may_follow_apply(const struct finding *finding);

/* The address, or "node". */
struct str subject_text(const struct function *subject);
