/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The steps of pinning a node, and what they share. */
#pragma once

#include <stdio.h>

#include "policy/file/keys.h"
#include "policy/judge/pin.h"

void pin_figures(struct pin *pin);
void pin_gpus(struct pin *pin);
void pin_ports(struct pin *pin);
/* Comment lines on the QoS that the rails run, for a policy that has no `roce` section. */
void pin_write_unenforced_qos(const struct pin *pin, FILE *out);
/* The caller frees it. */
char *pin_text(const struct pin *pin);

void pin_warn(struct pin *pin, const char *path, size_t entry, const char *format, ...)
	PRINTF_LIKE(4);
const struct pin_warning *pin_warning_of(const struct pin *pin, const char *path, size_t entry);
/* The first warning or failure of a check, on `subject` unless that is NULL; or NULL. */
const struct finding *pin_fault(const struct pin *pin, enum check_id id,
				const struct function *subject);

/* By a path such as "rails.rate", which must exist. */
const struct key *pin_key(const char *path);
bool pin_is_in_range(const char *path, int64_t value);
