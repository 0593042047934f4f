/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings in a card's firmware that the policy pins. */
#pragma once

#include "probes/facts/fact.h"

#define NVCONFIG_NAME_SIZE 64

/* In place of a value. */
enum {
	NVCONFIG_NOT_OFFERED = -1, /* by this card */
	NVCONFIG_NO_SUCH_NAME = -2,
	NVCONFIG_NOT_READ = -3
};

/* clang-format off */
#define NVCONFIG_FACTS(X) \
	X(sentence, nvconfig)		/* "ATS_ENABLED=0 NUM_OF_VFS=8", as it runs */ \
	X(sentence, nvconfig_next)	/* those that the next boot will change */ \
	X(sentence, nvconfig_error, .runs_on = true) /* why they are unreadable */
/* clang-format on */

void nvconfig_add(struct sentence *settings, const char *name, int64_t value);
/* NVCONFIG_NOT_READ where the list lacks it. */
int64_t nvconfig_find(const struct sentence *settings, const char *name);
