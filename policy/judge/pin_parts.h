/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The steps of pinning a node, and what they share. A figure that looks degraded is never pinned:
 * the healthy devices' takes its place, or the key is left out and its check goes on warning.
 */
#pragma once

#include <stdio.h>

#include "policy/file/keys.h"
#include "policy/judge/pin.h"

#define NOT_PINNED " So it is not pinned."

void pin_gpus(struct pin *pin);
void pin_pcie(struct pin *pin);
void pin_rails(struct pin *pin);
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

/* What the site asks already is never lowered. A version that the key cannot hold is left out. */
void raise_to(int *key, int64_t value);
void raise_version_to(char *key, size_t size, const char *version);

/* By a path such as "rails.rate", which must exist. */
const struct key *pin_key(const char *path);
bool pin_is_in_range(const char *path, int64_t value);
